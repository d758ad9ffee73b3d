#include "bench/doctor/quick_output.h"

#include <algorithm>
#include <ctime>

#include "analysis/formats/json_output.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

using GpuState = QuickCheck::GpuState;

struct StatusWords {
  const char* name;
  const char* for_nagios;
  int own_exit;
  int npd_exit;
  int nagios_exit;
};

// Indexed by QuickCheck::Status. Slurm and Kubernetes take a node out of use on a problem, so a
// slow start, which a busy job can cause, is not reported to them as one.
constexpr std::array<StatusWords, 4> kStatusWords = {{{"healthy", "OK", 0, 0, 0},
                                                      {"slow", "WARNING", 1, 0, 1},
                                                      {"failed", "CRITICAL", 1, 1, 2},
                                                      {"unknown", "UNKNOWN", 3, 2, 3}}};
constexpr std::array kGpuStateNames = {"healthy", "busy", "failed", "left_out"};

const StatusWords& words_of(const QuickCheck& check) {
  return kStatusWords.at(static_cast<std::size_t>(check.status));
}

double as_seconds(Nanoseconds time) {
  return static_cast<double>(time) / kSecond;
}

std::vector<int> gpus_in(const QuickCheck& check, GpuState state) {
  std::vector<int> numbers;
  for (const auto& [number, gpu] : check.gpus) {
    if (gpu.state == state) numbers.push_back(number);
  }
  return numbers;
}

/// Sums up the check in one line.
std::string summary_of(const QuickCheck& check) {
  std::string text = check.problem;
  if (text.empty()) {
    text = fmt::format("CUDA starts, and {} of {} ran a graph",
                       gpus_in(check, GpuState::healthy).size(), counted(check.gpus.size(), "GPU"));
  }
  for (const auto& [state, words] :
       {std::pair{GpuState::left_out, "left out"}, {GpuState::busy, "busy"}}) {
    if (const std::vector<int> numbers = gpus_in(check, state); !numbers.empty())
      text += fmt::format("; {}: {}", words, fmt::join(numbers, ","));
  }
  return printable(text);
}

std::string quick_text(const QuickCheck& check) {
  std::vector<Cells> rows;
  for (const auto& [phase, took] : check.phases)
    rows.push_back({phase, duration_text(static_cast<double>(took))});
  std::string text = fmt::format("{}: {}\n{}", words_of(check).name, summary_of(check),
                                 rows.empty() ? "" : indented_table(rows, "l"));
  for (const auto& [number, gpu] : check.gpus) {
    if (gpu.state == GpuState::busy)
      text += fmt::format("GPU {} is busy: {}.\n", number, printable(gpu.reason));
  }
  return check.problem.empty() ? text : text + "graphbench doctor looks for the cause.\n";
}

std::string quick_json(const QuickCheck& check) {
  OutputJson json = {{"verdict", words_of(check).name},
                     {"summary", summary_of(check)},
                     {"phase", check.phase.empty() ? OutputJson() : OutputJson(check.phase)},
                     {"seconds", as_seconds(check.took)},
                     {"phases", OutputJson::array()},
                     {"gpus", OutputJson::array()}};
  for (const auto& [phase, took] : check.phases)
    json["phases"].push_back({{"name", phase}, {"seconds", as_seconds(took)}});
  for (const auto& [number, gpu] : check.gpus) {
    json["gpus"].push_back({{"number", number},
                            {"state", kGpuStateNames.at(static_cast<std::size_t>(gpu.state))},
                            {"reason", gpu.reason}});
  }
  return json_document(json);
}

/// Node Problem Detector keeps only 80 bytes of a plugin's output.
std::string npd_line(const QuickCheck& check) {
  constexpr std::size_t kMostBytes = 79;
  std::string line = summary_of(check);
  std::ranges::replace_if(
      line, [](char byte) { return (byte & 0x80) != 0; }, '?');
  return line.substr(0, kMostBytes) + "\n";
}

std::string nagios_line(const QuickCheck& check) {
  std::string summary = summary_of(check);
  std::ranges::replace(summary, '|', '/');
  // Some versions of Nagios take a semicolon for the end of the text.
  std::ranges::replace(summary, ';', ',');
  std::string line = fmt::format("CUDA {} - {} | time={:.3f}s", words_of(check).for_nagios, summary,
                                 as_seconds(check.took));
  for (const auto& [phase, took] : check.phases)
    line += fmt::format(" {}={:.3f}s", phase, as_seconds(took));
  for (std::size_t state = 0; state < kGpuStateNames.size(); ++state)
    line += fmt::format(" gpus_{}={}", kGpuStateNames.at(state),
                        gpus_in(check, static_cast<GpuState>(state)).size());
  return line + "\n";
}

std::string prometheus_text(const QuickCheck& check) {
  std::string text;
  std::string name;
  const auto begin = [&](const char* metric, const char* help) {
    name = fmt::format("graphbench_check_{}", metric);
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
  };
  const auto add = [&](const std::string& labels, auto value) {
    text += fmt::format("{}{} {}\n", name, labels, value);
  };
  const auto label = [](const char* key, std::string_view value) {
    return fmt::format(R"({{{}="{}"}})", key, value);
  };

  begin("status", "1 for the outcome of the last check, and 0 for the others.");
  for (const StatusWords& each : kStatusWords)
    add(label("status", each.name), &each == &words_of(check) ? 1 : 0);
  begin("problem", "1 for the phase that was slow or failed.");
  if (!check.phase.empty()) add(label("phase", check.phase), 1);
  begin("phase_seconds", "The longest time that each phase of CUDA's start took.");
  for (const auto& [phase, took] : check.phases) add(label("phase", phase), as_seconds(took));
  begin("gpus", "The number of GPUs in each state.");
  for (std::size_t state = 0; state < kGpuStateNames.size(); ++state)
    add(label("state", kGpuStateNames.at(state)),
        gpus_in(check, static_cast<GpuState>(state)).size());
  begin("duration_seconds", "How long the check took.");
  add("", as_seconds(check.took));
  begin("timestamp_seconds", "When the check ended.");
  add("", std::time(nullptr));
  return text;
}

}  // namespace

QuickReport quick_report(const QuickCheck& check, const std::string& format) {
  constexpr int kNoGpuExit = 4;
  const StatusWords& words = words_of(check);
  if (format == "npd") return {npd_line(check), words.npd_exit};
  if (format == "nagios") return {nagios_line(check), words.nagios_exit};
  // The outcome is in the metrics. The status is always 0, so that a script goes on to publish
  // them.
  if (format == "prometheus") return {prometheus_text(check), 0};
  return {format == "json" ? quick_json(check) : quick_text(check),
          check.has_no_gpu ? kNoGpuExit : words.own_exit};
}

}  // namespace graphbench::doctor
