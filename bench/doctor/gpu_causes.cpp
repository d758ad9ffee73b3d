// The causes that lie in the GPUs and their driver.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/doctor/causes.h"
#include "model/phases.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

bool is_always_persistent(const Machine& machine) {
  return !machine.gpus.empty() &&
         machine.count_gpus(kPersistenceKey, "enabled") == machine.gpus.size();
}

std::optional<Effect> effect_of_holding(const Evidence& evidence) {
  return effect_of(evidence, timed_starts(evidence, Experiment::held), opening_time);
}

/// An experiment says nothing of a stall that plain starts do not always have.
bool is_clear(const SlowPhases& slow_phases, const std::optional<Effect>& effect) {
  return effect && effect->kind != Effect::Kind::unclear &&
         slow_phases.opening_stall()->pattern == Stall::Pattern::constant;
}

Finding shown_finding(const Effect& effect, std::string summary, std::vector<std::string> evidence,
                      std::string fix) {
  return {.basis = Basis::shown,
          .summary = std::move(summary),
          .lost = effect.before - effect.after,
          .evidence = std::move(evidence),
          .fix = std::move(fix),
          .phases = {kCuInitPhase, kContextPhase}};
}

std::string holding_text(const Effect& effect) {
  return fmt::format(
      "cuInit and the context took {} alone, and {} while another process held the GPU",
      time_text(effect.before), time_text(effect.after));
}

bool always_follows_suspension(const Stall& stall) {
  return std::ranges::none_of(stall.slow,
                              [](const Start* start) { return start->suspended_gpus.empty(); });
}

std::string alone_text(const std::map<int, Nanoseconds>& alone) {
  std::vector<std::string> parts;
  parts.reserve(alone.size());
  for (const auto& [gpu, time] : alone)
    parts.push_back(fmt::format("GPU {} {}", gpu, time_text(time)));
  return fmt::format("cuInit and the context with one GPU visible: {}", fmt::join(parts, ", "));
}

std::string gpu_text(const Evidence& evidence, int gpu) {
  for (const Start* start : timed_starts(evidence, Experiment::gpus)) {
    const std::string address = value_in(start->facts, kGpuAddressKey);
    if (start->gpus == std::vector{gpu} && !address.empty())
      return fmt::format("GPU {} ({})", gpu, address);
  }
  return fmt::format("GPU {}", gpu);
}

Starts starts_alone(const Evidence& evidence, const std::vector<int>& left_out) {
  Starts starts = timed_starts(evidence, Experiment::gpus);
  std::erase_if(starts, [&](const Start* start) {
    return start->gpus.size() != 1 || std::ranges::count(left_out, start->gpus.front()) > 0;
  });
  return starts;
}

bool is_gsp_timeout(const Xid& xid) {
  return xid.code == 119 || xid.code == 120;
}

}  // namespace

Conclusion check_persistence(const SlowPhases& slow_phases) {
  const Stall* stall = slow_phases.opening_stall();
  const Machine& machine = slow_phases.evidence.machine;
  if (is_always_persistent(machine)) return RuledOut{"persistence mode is on for every GPU"};
  if (stall == nullptr) return RuledOut{"cuInit and the context are not slow"};
  const std::size_t off = machine.count_gpus(kPersistenceKey, "disabled");
  const std::string mode = off > 0 ? "persistence mode is off for " + counted(off, "GPU")
                                   : "the persistence mode could not be read";
  const std::optional<Effect> effect = effect_of_holding(slow_phases.evidence);
  if (!is_clear(slow_phases, effect)) {
    return NotRuledOut{mode + ", and " + slow_phases.unsettled(Experiment::held).why};
  }
  if (effect->kind == Effect::Kind::none) return RuledOut{mode + ", but " + holding_text(*effect)};
  if (off == 0) return NotRuledOut{mode};
  return shown_finding(*effect, "Persistence mode is off, so each start initialises the GPU anew",
                       {mode, holding_text(*effect)},
                       "Run nvidia-persistenced, or as root: nvidia-smi -pm 1");
}

/// This cause remains if holding the GPU helps, and neither persistence mode nor runtime suspend is
/// known to explain that.
Conclusion check_idle_gpu(const SlowPhases& slow_phases) {
  const Stall* stall = slow_phases.opening_stall();
  const Machine& machine = slow_phases.evidence.machine;
  const std::optional<Effect> effect = effect_of_holding(slow_phases.evidence);
  if (stall == nullptr || !is_clear(slow_phases, effect) ||
      effect->kind != Effect::Kind::removes_delay ||
      machine.count_gpus(kPersistenceKey, "disabled") > 0 || always_follows_suspension(*stall)) {
    return {};
  }
  return shown_finding(
      *effect, "Starts are slow unless another process holds the GPU", {holding_text(*effect)},
      is_always_persistent(machine)
          ? "Keep an idle process with a CUDA context running, and send --bundle=FILE to the vendor"
          : "See whether nvidia-smi -q shows persistence mode as disabled. If not, keep an idle "
            "process with a CUDA context running");
}

Conclusion check_runtime_suspend(const SlowPhases& slow_phases) {
  const Stall* stall = slow_phases.opening_stall();
  if (stall == nullptr) return {};
  if (slow_phases.evidence.machine.unread.contains(kPowerKey))
    return NotRuledOut{"the GPUs' power state could not be read"};
  if (!always_follows_suspension(*stall))
    return RuledOut{"a start was slow with no GPU suspended before it"};
  const std::optional<Effect> effect = effect_of_holding(slow_phases.evidence);
  if (effect && effect->kind == Effect::Kind::none) return RuledOut{holding_text(*effect)};
  const std::string address = stall->slow.front()->suspended_gpus.front();
  return suspicion(slow_phases, {stall}, "The GPU has to wake from runtime suspend",
                   fmt::format("GPU {} was suspended before each slow start", address),
                   fmt::format("As root, write 'on' to /sys/bus/pci/devices/{}/power/control; the "
                               "idle GPU then uses more power",
                               address));
}

Conclusion check_slow_gpu(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  const std::size_t count = visible_gpus(evidence);
  if (slow_phases.opening_stall() == nullptr || count == 1) return {};
  const std::map<int, Nanoseconds> alone = times_alone(evidence);
  const std::vector<int> slow = slow_gpus(evidence);
  const std::optional<Effect> effect =
      effect_of(evidence, starts_alone(evidence, slow), opening_time);
  if (!is_clear(slow_phases, effect) || alone.size() < 2)
    return slow_phases.unsettled(Experiment::gpus);
  if (slow.empty() || effect->kind == Effect::Kind::none) {
    if (alone.size() == count) return RuledOut{"none stands out. " + alone_text(alone)};
    // The driver may open GPUs that are hidden from the process.
    return NotRuledOut{fmt::format("only {} of {} GPUs were tried alone. {}", alone.size(), count,
                                   alone_text(alone))};
  }
  std::vector<std::string> names;
  names.reserve(slow.size());
  for (const int gpu : slow) names.push_back(gpu_text(evidence, gpu));
  return shown_finding(
      *effect,
      fmt::format("{} {} slow to start, and others are not", fmt::join(names, ", "),
                  slow.size() == 1 ? "is" : "are"),
      {alone_text(alone), fmt::format("with all {} visible: {}", count, time_text(effect->before))},
      "Leave it out of CUDA_VISIBLE_DEVICES, and have it checked: Xid lines, nvidia-smi -q, dcgmi "
      "diag");
}

Conclusion check_gpu_count(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  const std::size_t count = visible_gpus(evidence);
  if (slow_phases.opening_stall() == nullptr || count == 1) return {};
  const std::map<int, Nanoseconds> alone = times_alone(evidence);
  const std::optional<Effect> effect =
      effect_of(evidence, starts_alone(evidence, slow_gpus(evidence)), opening_time);
  if (!is_clear(slow_phases, effect)) return slow_phases.unsettled(Experiment::gpus);
  if (effect->kind == Effect::Kind::none) {
    return RuledOut{fmt::format("one visible GPU took {}, and all {} took {}",
                                time_text(effect->after), count, time_text(effect->before))};
  }
  const bool adds_up = 2 * effect->after * static_cast<Nanoseconds>(count) >= effect->before;
  if (!slow_gpus(evidence).empty() && !adds_up) return RuledOut{"the other GPUs add little"};
  if (alone.size() < count && !adds_up)
    return NotRuledOut{
        "the GPUs that were tried alone are fast, and one of the others may be slow"};

  std::map<std::size_t, Starts> by_size;
  for (const Start* start : timed_starts(evidence, Experiment::gpus))
    by_size[start->gpus.size()].push_back(start);
  std::string growth = "by the number of visible GPUs:";
  for (const auto& [size, starts] : by_size)
    growth += fmt::format(" {} with {},", time_text(median_time(starts, opening_time)), size);
  growth += fmt::format(" {} with {}", time_text(effect->before), count);
  return shown_finding(*effect, "The time grows with the number of visible GPUs",
                       {growth, alone_text(alone)},
                       "Set CUDA_VISIBLE_DEVICES to the GPUs that each process uses");
}

Conclusion check_lost_gpu(const SlowPhases& slow_phases) {
  Finding finding{
      .basis = Basis::shown,
      .summary = "The driver counts a GPU that it cannot reach",
      .fix = "Look for Xid 79 in the kernel log. The node needs a restart, or a repair"};
  for (const auto& [key, error] : slow_phases.evidence.machine.facts) {
    if (key.starts_with(kLostGpuPrefix))
      finding.evidence.push_back(
          fmt::format("NVML cannot open GPU {}: {}", key.substr(key.rfind('_') + 1), error));
  }
  if (finding.evidence.empty()) return {};
  return finding;
}

Conclusion check_gsp(const SlowPhases& slow_phases) {
  if (slow_phases.stalls.empty()) return {};
  const Machine& machine = slow_phases.evidence.machine;
  for (const Stall& stall : slow_phases.stalls) {
    for (const Start* start : stall.slow) {
      const auto xid = std::ranges::find_if(start->xids, is_gsp_timeout);
      if (xid == start->xids.end()) continue;
      Finding finding =
          suspicion(slow_phases, {&stall},
                    fmt::format("The GSP firmware of GPU {} failed to answer", xid->pci_address),
                    "logged during a slow start: " + xid->text,
                    "Have the GPU reset or the node restarted. If it comes back, try another "
                    "driver and send --bundle=FILE to the vendor");
      // Another GPU's time-out can hold up the whole driver, but may be chance.
      if (is_same_pci_device(xid->pci_address, value_in(start->facts, kGpuAddressKey)))
        finding.basis = Basis::shown;
      return finding;
    }
  }
  if (!machine.gpus.empty() && machine.count_gpus(kGspKey, "disabled") == machine.gpus.size())
    return RuledOut{"no GPU uses GSP firmware"};
  if (machine.unread.contains(kKernelLogKey))
    return NotRuledOut{"the kernel log could not be read"};
  if (std::ranges::any_of(machine.old_xids, is_gsp_timeout, &OldXid::xid)) {
    return NotRuledOut{
        "no Xid came during the starts, but there are earlier time-outs, and the driver may not "
        "log every one"};
  }
  return RuledOut{"the kernel log has no Xid 119 or 120 from a slow start or from before"};
}

Conclusion check_confidential_computing(const SlowPhases& slow_phases) {
  const auto stalls = slow_phases.stalls_in({kCuInitPhase, kContextPhase});
  if (stalls.empty()) return {};
  const std::string mode = slow_phases.evidence.machine.fact(kConfidentialKey);
  if (mode.empty()) return NotRuledOut{"its state could not be read"};
  if (mode != "enabled") return RuledOut{"it is off"};
  return suspicion(slow_phases, stalls, "Confidential computing adds to each start",
                   "NVML says that confidential computing is on",
                   "Compare with a node that has it off. If it is needed, start fewer and "
                   "longer-lived processes");
}

}  // namespace graphbench::doctor
