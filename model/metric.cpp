#include "model/metric.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/phases.h"
#include "model/program.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {

std::string Metric::size_axis() const {
  for (const char* axis : {"trips", "nodes", "count"}) {
    if (axes.contains(axis)) return axis;
  }
  return "";
}

double Metric::size() const {
  return std::strtod(value_in(axes, size_axis()).c_str(), nullptr);
}

bool Metric::is_of_program() const {
  return !profiler.empty() && case_name.starts_with(kProgramFamily);
}

bool Metric::is_program_case(std::string_view which) const {
  return is_of_program() &&
         std::string_view(case_name).substr(std::string_view(kProgramFamily).size()) == which;
}

bool Metric::is_whole_program() const {
  return is_program_case(kTotalPhase) || is_program_case(kFirstRunCase);
}

Metric Metric::in_state(std::string_view state) const {
  // Below this size, or under a profiler, the host's share of a launch sets the pace.
  constexpr double kLeastDevicePacedSize = 100;
  Metric row = *this;
  row.profiler = state;
  if (is_survival_state(state)) row.gating = Gating::none;
  if (pace == Pace::device && (size() < kLeastDevicePacedSize || state != kNoProfiler))
    row.pace = Pace::host;
  return row;
}

std::string value_text(Unit unit, double value) {
  if (unit != Unit::count) return unit == Unit::bytes ? bytes_text(value) : duration_text(value);
  if (value >= 100 && value < 1e18) return fmt::to_string(fmt::group_digits(std::llround(value)));
  if (value < 0.02) return fmt::format("{:.2g}", value);
  const double scale = value < 10 ? 100 : 10;
  return fmt::format("{:g}", std::round(scale * value) / scale);
}

std::string change_text(double ratio, Unit unit) {
  if (unit == Unit::bytes) return short_number(ratio) + " times the memory";
  if (unit == Unit::count) return short_number(ratio) + " times as many";
  if (ratio >= 2) return short_number(ratio) + " times as slow";
  return fmt::format("{:.1f}% {}", 100 * std::abs(ratio - 1), ratio >= 1 ? "slower" : "faster");
}

std::string without_state(std::string_view name) {
  return std::string(name.substr(0, name.rfind("/profiler:")));
}

Metric plain_metric(std::string_view name) {
  Metric metric{.case_name = std::string(name.substr(0, name.find('/', name.find('/') + 1)))};
  for (const std::string& part : split(name, '/')) {
    const std::size_t colon = part.find(':');
    if (colon < part.size()) metric.axes[part.substr(0, colon)] = part.substr(colon + 1);
  }
  return metric;
}

void set_drift_and_control_case(Metric& metric) {
  // In these the GPU waits for fresh commands from the host's memory. That path can be a fifth
  // slower in one run than in the next, and no control shows it.
  constexpr std::array kFedByHost = {"Conditional/HostLoop", "Graph/FirstLaunch",
                                     "Graph/UploadDeviceTime", "Replay/FirstLaunch",
                                     "Stream/RoundTrip"};
  if (std::ranges::count(kFedByHost, metric.case_name) > 0) metric.drift = 0.05;
  // Starting the worker and loading the driver are both mostly the kernel's work of mapping a large
  // file. A busy host slows that work several times as much as it slows `control_us`.
  if (metric.case_name == "Init/Process") metric.control_case = "Init/LoadDriver";
  if (metric.case_name == "Init/LoadDriver") metric.control_case = "Init/Process";
}

Metric release_one_metric(std::string_view name) {
  Metric metric = plain_metric(name);
  set_drift_and_control_case(metric);
  const auto is_one_of = [&](std::initializer_list<std::string_view> cases) {
    return std::ranges::count(cases, metric.case_name) > 0;
  };
  if (name.starts_with("Init/")) {
    metric.stage = Stage::startup;
    metric.threshold = 0.10;
    if (metric.case_name == "Init/FirstStart") metric.gating = Gating::stalls;
  } else if (is_one_of({"Lifecycle/ConditionalAfterProfile", "Lifecycle/EventFlood",
                        "Lifecycle/LateAttach", "Lifecycle/QueuedConditional",
                        "Lifecycle/SharedGpu"})) {
    metric.stage = Stage::lifecycle;
    metric.gating = Gating::stalls;
  } else if (is_one_of({"Graph/HostBytes", "Graph/DeviceBytes"})) {
    metric.unit = Unit::bytes;
    metric.pace = Pace::memory;
  } else if (is_one_of({"Graph/RoundTrip", "Graph/DeviceTime", "Conditional/While",
                        "Conditional/Unrolled"})) {
    metric.pace = Pace::device;
  } else if (metric.case_name == "Worker/Exit") {
    metric.stage = Stage::exit;
  }
  const std::string state = value_in(metric.axes, "profiler");
  metric.axes.erase("profiler");
  return metric.in_state(state);
}

}  // namespace graphbench
