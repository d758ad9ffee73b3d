#include "analysis/date.h"

#include <chrono>
#include <regex>

namespace graphbench {

std::optional<std::time_t> parse_date(const std::string& text) {
  using namespace std::chrono;
  static const std::regex pattern(
      R"((\d{4})[-/](\d\d)[-/](\d\d))"
      R"((?:[-T ](\d\d):(\d\d):(\d\d)(?:\.\d{1,9})?(?:Z|([-+])(\d\d):?(\d\d))?)?)");
  std::smatch match;
  if (!std::regex_match(text, match, pattern)) return std::nullopt;
  const auto part = [&](int index) { return std::atoi(match.str(index).c_str()); };
  const year_month_day date = year(part(1)) / part(2) / part(3);
  if (!date.ok()) return std::nullopt;
  const minutes offset = (hours(part(8)) + minutes(part(9))) * (match.str(7) == "-" ? -1 : 1);
  return (sys_days(date) + hours(part(4)) + minutes(part(5)) + seconds(part(6)) - offset)
      .time_since_epoch()
      .count();
}

}  // namespace graphbench
