#include "analysis/doctor/evidence.h"

#include <algorithm>
#include <array>

namespace graphbench::doctor {

std::string_view experiment_name(Experiment experiment) {
  constexpr std::array<std::string_view, 12> kNames = {
      "first", "again",   "control",  "held",     "gpus",        "lazy",
      "eager", "jit_off", "jit_cold", "jit_warm", "connections", "concurrent"};
  return kNames.at(static_cast<std::size_t>(experiment));
}

Clocks Start::time_in(std::string_view phase) const {
  const auto found = std::ranges::find(phases, phase, &PhaseTime::phase);
  return found != phases.end() ? found->took : Clocks{};
}

bool Start::has_phase(std::string_view phase) const {
  return std::ranges::find(phases, phase, &PhaseTime::phase) != phases.end();
}

bool Start::is_timed() const {
  return !mishap || mishap->kind == Mishap::Kind::timed_out;
}

std::string Machine::fact(const std::string& key) const {
  return value_in(facts, key);
}

std::size_t Machine::count_gpus(const std::string& key, std::string_view value) const {
  return std::ranges::count_if(gpus,
                               [&](const Context& gpu) { return value_in(gpu, key) == value; });
}

}  // namespace graphbench::doctor
