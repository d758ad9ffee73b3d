#include "analysis/report/start_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/display.h"

namespace graphbench::report {
namespace {

constexpr double kLeastShownShare = 0.01;

std::string details_text(const PartOfStart& part) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> texts;
  for (const StartDetail& each : part.details) {
    if (texts.size() == kMostNamed || each.time < part.time / 20) break;
    const bool has_place = each.has_other_place() && texts.empty();
    texts.push_back(fmt::format("{} {}{}", each.name, duration_text(each.time),
                                has_place ? " at " + each.where : ""));
  }
  return fmt::to_string(fmt::join(texts, ", "));
}

std::vector<StartPartName> names_of_parts(const StartAccount& account) {
  if (account.has_known_parts()) return {kStartParts.begin(), kStartParts.end()};
  std::vector<StartPartName> names;
  names.reserve(account.parts.size());
  for (const PartOfStart& part : account.parts) names.push_back({part.name, part.name});
  return names;
}

}  // namespace

std::string start_sentence(const ShownStart& start) {
  const std::string& until = start.account.until;
  const std::string second =
      start.second != nullptr
          ? fmt::format(" ({}) and {} ({})", start.title, duration_text(start.second->total()),
                        start.second_title)
          : "";
  return fmt::format("The start takes {}{}, until {}.", duration_text(start.account.total()),
                     second,
                     until == kUntilReady       ? "the program is ready"
                     : until == kUntilFirstStep ? "the first step"
                                                : "the program ends");
}

std::vector<StartLine> start_lines(const ShownStart& start) {
  const StartAccount& second = start.second != nullptr ? *start.second : start.account;
  std::vector<StartLine> lines;
  StartLine rest{"smaller parts"};
  for (const auto& [key, words] : names_of_parts(start.account)) {
    const PartOfStart part = start.account.find(key);
    const StartLine line{std::string(words), part.time, second.find(key).time, details_text(part)};
    if (line.time > kLeastShownShare * start.account.total() ||
        line.second_time > kLeastShownShare * second.total()) {
      lines.push_back(line);
    } else {
      rest.time += line.time;
      rest.second_time += line.second_time;
    }
  }
  if (rest.time > 0) lines.push_back(rest);
  return lines;
}

std::string start_text(const ShownStart& start, std::size_t width) {
  const double total = start.account.total();
  if (total <= 0) return "";
  const bool has_second = start.second != nullptr;
  const auto time_cell = [](double time) { return time > 0 ? duration_text(time) : "-"; };
  std::vector<Cells> rows = {has_second ? Cells{"", start.title, start.second_title, ""}
                                        : Cells(4)};
  for (const StartLine& line : start_lines(start)) {
    rows.push_back(
        {line.words, time_cell(line.time),
         has_second ? time_cell(line.second_time) : fmt::format("{:.0f}%", 100 * line.time / total),
         line.details});
  }
  return wrapped("", start_sentence(start), width) + fitted_table(rows, "lrrl", width);
}

std::string cache_sentence(const CacheSaving& cache, const StartAccount& cold) {
  if (cache.bytes == 0)
    return fmt::format("No cache kept what {} compiled, so there is none to ship.", cache.compiler);
  const bool is_worth = cache.saved >= kLeastShownShare * cold.total();
  return fmt::format("The cache of {} is {}worth shipping: its {} in {} save {}.", cache.compiler,
                     is_worth ? "" : "not ", bytes_text(cache.bytes), cache.variables,
                     duration_text(cache.saved));
}

}  // namespace graphbench::report
