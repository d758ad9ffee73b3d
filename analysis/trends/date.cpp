#include <fmt/format.h>

#include <chrono>

#include "analysis/trends/history.h"
#include "support/pattern.h"

namespace graphbench {

std::optional<std::time_t> parse_date(const std::string& text) {
  using namespace std::chrono;
  // Versions before 2018 wrote the month, the day and two digits of the year.
  static const Pattern short_form("^([0-9]{2})/([0-9]{2})/([0-9]{2})( .*)$");
  if (const Pattern::Match old = short_form.find(text); !old.empty())
    return parse_date(fmt::format("20{}-{}-{}{}", old[3], old[1], old[2], old[4]));
  static const Pattern pattern(
      "^([0-9]{4})[-/]([0-9]{2})[-/]([0-9]{2})"
      R"(([-T ]([0-9]{2}):([0-9]{2}):([0-9]{2})(\.[0-9]{1,9})?(Z|([-+])([0-9]{2}):?([0-9]{2}))?)?$)");
  const Pattern::Match match = pattern.find(text);
  if (match.empty()) return std::nullopt;
  const auto part = [&](int index) { return std::atoi(std::string(match[index]).c_str()); };
  const year_month_day date = year(part(1)) / part(2) / part(3);
  if (!date.ok()) return std::nullopt;
  const minutes offset = (hours(part(11)) + minutes(part(12))) * (match[10] == "-" ? -1 : 1);
  return (sys_days(date) + hours(part(5)) + minutes(part(6)) + seconds(part(7)) - offset)
      .time_since_epoch()
      .count();
}

}  // namespace graphbench
