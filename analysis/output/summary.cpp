#include "analysis/output/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/names.h"
#include "analysis/output/answers_text.h"
#include "analysis/output/table.h"
#include "analysis/text.h"
#include "support/clock.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

/// The series that differ only in profiler state.
struct Line {
  std::string_view name;
  std::map<std::string_view, const Series*> by_state;

  [[nodiscard]] std::optional<double> median_in(std::string_view state) const {
    const auto found = by_state.find(state);
    return found != by_state.end() ? found->second->median_time() : std::nullopt;
  }
};

struct Sheet {
  std::vector<Line> lines;
  std::vector<std::string_view> states;
};

/// The Init series or all the others, in the run's order, without those that were skipped or not
/// reached.
Sheet make_sheet(const Run& run, bool init) {
  Sheet sheet;
  for (const Series& series : run.series) {
    if (is_init(series.name) != init || series.count(Outcome::skipped) == series.samples.size() ||
        case_of(series.name) == kWorkerExitCase) {
      continue;
    }
    const std::string_view name = without_state(series.name);
    const std::string_view state = profiler_state(series.name);
    if (sheet.lines.empty() || sheet.lines.back().name != name) sheet.lines.push_back({name});
    sheet.lines.back().by_state[state] = &series;
    if (std::ranges::count(sheet.states, state) == 0) sheet.states.push_back(state);
  }
  return sheet;
}

std::string cell(const Line& line, std::string_view state) {
  const auto found = line.by_state.find(state);
  if (found == line.by_state.end()) return "";
  const std::optional<double> time = line.median_in(state);
  if (!time) return "failed";
  const std::optional<double> unprofiled = line.median_in(kNoProfiler);
  if (state == kNoProfiler || !unprofiled || *unprofiled <= 0)
    return value_text(found->second->name, *time);
  return short_number(*time / *unprofiled) + "x";
}

/// The slowest sample is here because a median hides a start that stalls now and then.
Cells startup_details(const Line& line) {
  const Series& series = *(line.by_state.contains(kNoProfiler) ? line.by_state.at(kNoProfiler)
                                                               : line.by_state.begin()->second);
  if (series.count(Outcome::measured) == 0) return {};
  Cells cells = {duration_text(std::ranges::max(series.real_times()))};
  for (const char* counter : {kUserCounter, kSystemCounter}) {
    const std::vector<double> values = series.counter(counter);
    cells.push_back(values.empty() ? "" : duration_text(median(values) * kMicrosecond));
  }
  return cells;
}

std::string render(const Sheet& sheet, std::string_view title, bool with_details) {
  if (sheet.lines.empty()) return "";
  std::vector<Cells> rows = {{""}};
  rows.front().insert(rows.front().end(), sheet.states.begin(), sheet.states.end());
  if (with_details) rows.front().insert(rows.front().end(), {"slowest", "user", "system"});
  for (const Line& line : sheet.lines) {
    Cells& row = rows.emplace_back(Cells{std::string(line.name)});
    for (const std::string_view state : sheet.states) row.push_back(cell(line, state));
    if (with_details) std::ranges::move(startup_details(line), std::back_inserter(row));
  }
  return fmt::format("\n{}\n{}", title, indented_table(rows, "l"));
}

/// Keeps one line for each case: the first whose size is nearest to 100 nodes or trips.
Sheet one_line_a_case(Sheet sheet) {
  const auto distance = [](const Line& line) {
    return std::abs(std::log((1 + size_of(line.name).value_or(Size{}).value) / 101));
  };
  std::vector<Line> kept;
  for (const Line& line : sheet.lines) {
    if (kept.empty() || case_of(kept.back().name) != case_of(line.name)) {
      kept.push_back(line);
    } else if (distance(line) < distance(kept.back())) {
      kept.back() = line;
    }
  }
  sheet.lines = std::move(kept);
  return sheet;
}

std::string last_lines(const std::string& text) {
  constexpr std::size_t kShown = 3;
  const std::vector<std::string> lines = split(trimmed(text), '\n');
  std::string shown;
  for (std::size_t i = lines.size() - std::min(lines.size(), kShown); i < lines.size(); ++i) {
    shown += fmt::format("    stderr: {}\n", printable(lines[i]));
  }
  return shown;
}

/// Samples with this outcome, grouped by message.
std::string list_outcome(const Run& run, Outcome outcome, std::string_view title) {
  struct Group {
    std::string first_row;
    std::string first_stderr;
    std::size_t samples = 0;
  };
  std::map<std::string, Group> groups;
  for (const Series& series : run.series) {
    for (const Sample& sample : series.samples) {
      if (sample.outcome != outcome) continue;
      ++groups.try_emplace(sample.message, Group{series.name, sample.error_stderr})
            .first->second.samples;
    }
  }
  if (groups.empty()) return "";
  std::string text = fmt::format("\n{}\n", title);
  for (const auto& [message, group] : groups) {
    text += fmt::format("  {}\n    {}, first in {}\n{}", printable(message),
                        counted(group.samples, "sample"), printable(group.first_row),
                        last_lines(group.first_stderr));
  }
  return text;
}

}  // namespace

std::string run_problems(const Run& run) {
  std::string text;
  for (const std::string& note : split(run.fact(kNotesKey), '\n')) {
    text += fmt::format("{}  {}\n", text.empty() ? "\nNotes\n" : "", printable(note));
  }
  text += list_outcome(run, Outcome::skipped, "Skipped");
  text += list_outcome(run, Outcome::failed, "FAILED");
  if (!run.is_complete()) {
    text += fmt::format("\nThe run is incomplete: {}\n", printable(run.fact(kIncompleteReasonKey)));
  }
  return text;
}

std::string run_summary(const Run& run) {
  return render(make_sheet(run, true), "Start-up (medians; profilers as multiples of none)", true) +
         render(one_line_a_case(make_sheet(run, false)),
                "Steady state (medians; profilers as multiples of none)", false) +
         answers_text(run) + run_problems(run);
}

}  // namespace graphbench
