#include "analysis/report/findings.h"

#include <algorithm>

#include "analysis/compare/harm.h"
#include "analysis/report/program_lines.h"
#include "analysis/report/run_text.h"
#include "analysis/report/state_table.h"
#include "model/phases.h"
#include "model/profiler_meaning.h"
#include "model/program.h"
#include "model/replay.h"
#include "support/clock.h"
#include "support/display.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::report {
namespace {

using Findings = std::vector<RunFinding>;
using Line = StateTable::Line;

/// Adds a finding for each distinct message of this outcome, up to a limit.
void add_outcomes(const Run& run, Outcome outcome, const std::string& label, Findings& findings) {
  constexpr std::size_t kMost = 5;
  std::map<std::string, std::vector<std::string_view>> rows_by_message;
  for (const Series& series : run.series) {
    if (series.count(outcome) > 0)
      rows_by_message[series.first_message(outcome)].push_back(series.name);
  }
  for (std::size_t shown = 0; const auto& [message, rows] : rows_by_message) {
    const bool is_last = ++shown > kMost;
    findings.push_back(
        {label,
         is_last
             ? fmt::format("And {}.", counted(rows_by_message.size() - kMost, "other reason"))
             : fmt::format("{} ({}, first {})", message, counted(rows.size(), "row"), rows.front()),
         outcome == Outcome::failed});
    if (is_last) return;
  }
}

Findings stalls(const Run& run) {
  Findings found;
  for (const Series& series : run.series) {
    const std::vector<double> times = series.real_times();
    if (times.empty() || series.metric.gating == Gating::none || series.metric.unit != Unit::time)
      continue;
    const auto [fastest, slowest] = std::ranges::minmax(times);
    if (!is_stall(slowest, fastest)) continue;
    found.push_back(
        {"Stall.",
         fmt::format("{} took up to {}, against {} at best. graphbench doctor looks for "
                     "the cause of a slow start.",
                     series.name, duration_text(slowest), duration_text(fastest)),
         true});
  }
  return found;
}

/// The line's median time with no profiler.
std::optional<double> plain_time(const Line* line) {
  const Series* series = line != nullptr ? line->find(kNoProfiler) : nullptr;
  return series != nullptr ? series->median_time() : std::nullopt;
}

/// The lines of a graph's launch call, and of the whole that contains the call. The whole is a
/// program's step, or else a round trip.
struct Launches {
  const Line* call = nullptr;
  const Line* whole = nullptr;

  [[nodiscard]] const Series& series() const { return *call->by_state.begin()->second; }
  [[nodiscard]] const char* whole_name() const {
    return call->metric->is_of_program() ? "step" : "round trip";
  }
  [[nodiscard]] bool is_real() const {
    return call->metric->is_of_program() || call->metric->case_name.starts_with(kReplayFamily);
  }
  [[nodiscard]] std::string name() const {
    const auto& axes = call->metric->axes;
    if (call->metric->is_of_program()) return "graph " + value_in(axes, kGraphAxis);
    if (is_real())
      return fmt::format("{} (graph {})", value_in(axes, kFromAxis), value_in(axes, kGraphAxis));
    return fmt::format("a graph of {:.0f} empty kernels", call->metric->size());
  }
};

/// Real graphs come first, and among them those on which most time is spent.
std::vector<Launches> find_launches(const StateTable& steady) {
  std::map<std::string_view, const Line*> by_name;
  for (const Line& line : steady.lines) by_name[line.name] = &line;
  std::vector<Launches> all;
  for (const Line& line : steady.lines) {
    const Metric& metric = *line.metric;
    const std::string family = metric.case_name.substr(0, metric.case_name.find('/') + 1);
    if (metric.case_name != family + kLaunchCallCase || !line.name.starts_with(metric.case_name) ||
        metric.axes.contains(kWithoutAxis) || metric.axes.contains(kRankAxis) ||
        value_in(metric.axes, kGraphAxis) == kAllGraphs)
      continue;
    const auto whole = by_name.find(
        metric.is_of_program() ? family + kStepCase
                               : family + "RoundTrip" + line.name.substr(metric.case_name.size()));
    const Launches found{&line, whole != by_name.end() ? whole->second : nullptr};
    if (plain_time(found.call) && (found.is_real() || family == "Graph/")) all.push_back(found);
  }
  std::ranges::stable_sort(all, std::greater(), [](const Launches& each) {
    return std::tuple(each.is_real(), plain_time(each.whole), time_spent(each.series()));
  });
  return all;
}

std::string share_text(double time, const Launches& graph) {
  const std::optional<double> whole = plain_time(graph.whole);
  if (!(whole > 0)) return "";
  const double percent = 100 * time / *whole;
  return fmt::format(", which is {}% of its {} {}",
                     percent < 1 ? "under 1" : fmt::format("{:.0f}", percent),
                     duration_text(*whole), graph.whole_name());
}

void add_steps(const Run& run, Findings& findings) {
  if (!run.context.contains(kCommandKey)) return;
  const ProgramLines lines(run);
  const Series* step = lines.series(kStepCase, {});
  // If the run has an audit, that already gives the step's time.
  if (step != nullptr && !run.context.contains(kAuditKey))
    findings.push_back(
        {"Step.", fmt::format("A step takes {}, over {}.", duration_text(*step->median_time()),
                              counted(step->samples.front().iterations, "step"))});
  if (const std::string tracer = run.fact(kInjectedTracerKey); !tracer.empty())
    findings.push_back(
        {"Tracer.", "The program injects " + tracer + ", and every figure has its cost."});
}

void add_graphs(const std::vector<Launches>& all, Findings& findings) {
  constexpr std::size_t kMost = 3;
  for (std::size_t index = 0; index < std::min(kMost, all.size()); ++index) {
    const Launches& graph = all[index];
    if (!graph.is_real() && index > 0) return;
    const double call = *plain_time(graph.call);
    const std::string& content = graph.series().graph.name;
    const auto launches =
        static_cast<std::size_t>(graph.series().median_counter(kLaunchesCounter).value_or(0));
    findings.push_back(
        {graph.is_real() ? "Real graph." : "Graph.",
         fmt::format("Launching {}{} takes the CPU {}{}.{}", graph.name(),
                     content.empty() ? "" : " (" + content + ")", duration_text(call),
                     share_text(call, graph),
                     graph.call->metric->is_of_program()
                         ? fmt::format(" It is launched {}.", counted(launches, "time"))
                         : "")});
  }
}

/// The GPU works during the launch call, so a step can lose much less time than the call does.
std::string step_loss_text(const Launches& graph, std::string_view state, double added_to_call) {
  const std::optional<double> step = plain_time(graph.whole);
  const std::optional<double> multiple = step ? graph.whole->overhead(state) : std::nullopt;
  if (!multiple) return share_text(added_to_call, graph);
  const std::string loss = *multiple <= 1
                               ? "nothing"
                               : fmt::format("{} ({:.0f}%)", duration_text(*step * (*multiple - 1)),
                                             100 * (*multiple - 1));
  return fmt::format(", and {}{} to its {} {}", graph.whole->sure_overhead(state) ? "" : "perhaps ",
                     loss, duration_text(*step), graph.whole_name());
}

void add_profilers(const StateTable& steady, const Launches& graph, Findings& findings) {
  for (const std::string_view state : steady.states) {
    const ProfilerMeaning meaning = meaning_of_state(state);
    const std::optional<double> multiple = graph.call->overhead(state);
    if (!multiple || meaning.title.empty()) continue;
    const std::string label = fmt::format("{} ({}).", meaning.title, state);
    if (!graph.call->sure_overhead(state)) {
      findings.push_back({label, fmt::format("No sure cost to the launch of {}.", graph.name())});
      continue;
    }
    const double added = *plain_time(graph.call) * (*multiple - 1);
    findings.push_back(
        {label,
         fmt::format("It adds {} to the launch of {}{}. The call is {} times as slow.{}{}",
                     duration_text(added), graph.name(), step_loss_text(graph, state, added),
                     short_number(*multiple), meaning.remedy.empty() ? "" : " ", meaning.remedy)});
  }
}

void add_startup(const Run& run, Findings& findings) {
  std::map<std::string, double> times;
  for (const Series& series : run.series) {
    const std::optional<double> time = series.median_time();
    const Metric& metric = series.metric;
    if (time && metric.stage == Stage::startup && metric.axes.empty() &&
        metric.profiler == kNoProfiler)
      times[metric.case_name.substr(metric.case_name.find('/') + 1)] = *time;
  }
  if (!times.contains("Total")) return;
  const bool is_program = run.context.contains(kCommandKey);
  std::string text =
      fmt::format(is_program ? fmt::runtime("The program runs for {}.")
                             : fmt::runtime("A new process has run its first kernel after {}."),
                  duration_text(times["Total"]));
  if (times.contains(kBeforeDriverPhase)) {
    text += fmt::format(" It reaches CUDA after {}.", duration_text(times[kBeforeDriverPhase]));
  }
  if (times.contains("cuInit") && times.contains("Context")) {
    text += fmt::format(" cuInit takes {}, and the context {}.", duration_text(times["cuInit"]),
                        duration_text(times["Context"]));
  }
  const bool is_slow =
      (is_program ? times["cuInit"] + times["Context"] : times["Total"]) > 5.0 * kSecond;
  findings.push_back({is_slow ? "Slow start." : "Start-up.",
                      text + (is_slow ? " graphbench doctor looks for the cause." : ""), is_slow});
}

}  // namespace

std::string run_title(const Run& run) {
  // The library's version is preferred, because it may be newer than the kernel module's.
  static const Pattern version(R"(libcuda\.so\.([0-9]{3}[.0-9]*)$)");
  const std::string library = run.fact(kDriverLibraryKey);
  const Pattern::Match match = version.find(library);
  const std::string driver = match.empty() ? run.fact(kKernelModuleKey) : std::string(match[1]);
  std::string gpu = run.fact(kGpuNameKey);
  if (driver.empty() || driver == kUnknownFact) return gpu;
  return fmt::format("{}{}driver {}", gpu, gpu.empty() ? "" : ", ", driver);
}

RunFinding run_verdict(const Run& run) {
  const std::size_t good = run.count(Outcome::measured);
  if (const std::size_t failed = run.count(Outcome::failed)) {
    return {"FAILED:",
            fmt::format("{} of {} crashed, hung or went wrong.", failed,
                        counted(failed + good, "sample")),
            true};
  }
  if (!run.is_complete()) return {"INCOMPLETE:", run.fact(kIncompleteReasonKey), true};
  if (good == 0) return {"SKIPPED:", "Nothing was measured.", true};
  if (!stalls(run).empty())
    return {"STALLED:", "No failure, but some samples took far too long.", true};
  return {"OK:", fmt::format("No failure in {}.", counted(good, "sample"))};
}

Findings run_findings(const Run& run) {
  constexpr std::size_t kMostStalls = 3;
  Findings findings = stalls(run);
  findings.resize(std::min(findings.size(), kMostStalls));
  add_outcomes(run, Outcome::failed, "Failed.", findings);
  if (!run.is_complete() && run.count(Outcome::failed) > 0)
    findings.push_back({"Incomplete.", run.fact(kIncompleteReasonKey), true});
  for (const std::string& fault : known_failures(run)) findings.push_back({"Known.", fault});
  for (const std::string& note : split(run.fact(kNotesKey), '\n'))
    findings.push_back({"Note.", note});
  for (const std::string& caveat : run.caveats) findings.push_back({"Note.", caveat});

  const StateTable steady = make_state_table(run, {Stage::steady});
  const std::vector<Launches> launches = find_launches(steady);
  add_steps(run, findings);
  add_graphs(launches, findings);
  add_startup(run, findings);
  if (const std::string straggler = straggler_text(run); !straggler.empty())
    findings.push_back({"Ranks.", straggler});
  if (!launches.empty()) add_profilers(steady, launches.front(), findings);
  if (const std::string advice = own_profiler_advice(run); !advice.empty())
    findings.push_back({"Profiler.", advice});
  add_outcomes(run, Outcome::skipped, "Skipped.", findings);
  return findings;
}

}  // namespace graphbench::report
