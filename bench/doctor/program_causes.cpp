// The causes that lie in a program's code and settings.
#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/causes.h"
#include "model/phases.h"

namespace graphbench::doctor {
namespace {

/// How to spare the driver its compiling, in the words of the framework that the program uses.
std::string rebuild_advice(const Evidence& evidence) {
  const Context by_framework = {
      {"PyTorch",
       "Install a PyTorch with code for this GPU (see torch.cuda.get_arch_list()), and "
       "build extensions with it in TORCH_CUDA_ARCH_LIST"},
      {"JAX",
       "Install a JAX CUDA plugin and a ptxas that know this GPU, and set "
       "JAX_COMPILATION_CACHE_DIR"},
      {"TensorFlow",
       "Install a TensorFlow with code for this GPU (see tf.sysconfig.get_build_info())"},
      {"CuPy", "Install a CuPy and an NVRTC that know this GPU, and unset CUPY_COMPILE_WITH_PTX"}};
  const std::string advice = value_in(by_framework, evidence.starts.front().process().framework);
  return advice.empty() ? "Build the program with SASS for this GPU (nvcc -arch=native)" : advice;
}

const Context& cache_remedies() {
  static const Context remedies = {
      {"disabled", "Unset CUDA_CACHE_DISABLE"},
      {"unwritable", "Set CUDA_CACHE_PATH to a folder that can be written"},
      {"full", "Raise CUDA_CACHE_MAXSIZE"}};
  return remedies;
}

Finding saving(Nanoseconds lost, std::string summary, std::vector<std::string> evidence,
               std::string fix) {
  return {.basis = Basis::shown,
          .summary = std::move(summary),
          .lost = lost,
          .evidence = std::move(evidence),
          .fix = std::move(fix),
          .phases = {kModulePhase, kContextPhase}};
}

Nanoseconds loading_user_time(const Start& start) {
  return start.time_in(kContextPhase).user + start.time_in(kModulePhase).user;
}

/// Describes the compiling that the starts with a private cache showed, if they showed any.
std::optional<std::string> private_cache_text(const Evidence& evidence) {
  const Starts cold = timed_starts(evidence, Experiment::jit_cold);
  const Starts warm = timed_starts(evidence, Experiment::jit_warm);
  if (!has_compiled(cold) || warm.empty()) return std::nullopt;
  return fmt::format(
      "the context and the modules took {} with an empty private JIT cache, which the driver "
      "filled, and {} "
      "with the full one",
      time_text(median_time(cold, loading_time)), time_text(median_time(warm, loading_time)));
}

/// Whether a working cache would spare every start its compiling.
std::optional<Effect> saving_by_cache(const Evidence& evidence) {
  const auto effect =
      effect_of(evidence, timed_starts(evidence, Experiment::jit_warm), loading_time);
  return private_cache_text(evidence) && effect && effect->kind == Effect::Kind::removes_delay
             ? effect
             : std::nullopt;
}

void add_jit_off_text(const Evidence& evidence, std::vector<std::string>& lines) {
  const auto start = std::ranges::find(evidence.starts, Experiment::jit_off, &Start::experiment);
  if (start != evidence.starts.end() && start->failure && !start->failure->was_stopped()) {
    lines.emplace_back("with CUDA_DISABLE_PTX_JIT=1 it fails");
  }
}

Conclusion absence_of_jit(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  if (evidence.command.empty() &&
      value_in(evidence.starts.front().facts, kKernelCodeKey) == kSassCode) {
    return RuledOut{
        "graphbench's kernels needed no compiling. To check a program of yours: doctor -- COMMAND"};
  }
  const Starts cold = timed_starts(evidence, Experiment::jit_cold);
  if (!cold.empty() && !cold.front()->failure && cold.front()->cache_growth_bytes == 0) {
    return RuledOut{"given an empty JIT cache, the driver put nothing in it"};
  }
  if (slow_phases.stall_in({kModulePhase, kContextPhase}) == nullptr)
    return RuledOut{"the time is lost before any module is loaded"};
  const auto off = effect_of(evidence, timed_starts(evidence, Experiment::jit_off), loading_time);
  if (off && off->kind == Effect::Kind::none)
    return RuledOut{"it is as slow with CUDA_DISABLE_PTX_JIT=1"};
  return slow_phases.unsettled(Experiment::jit_cold);
}

}  // namespace

Conclusion check_jit(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  if (saving_by_cache(evidence)) return {};
  const Start& first = evidence.starts.front();
  const Starts later = timed_starts(evidence, Experiment::again);
  const Starts cold = timed_starts(evidence, Experiment::jit_cold);
  if (!has_compiled({&first}) || later.empty()) return absence_of_jit(slow_phases);
  const Nanoseconds warm = median_time(later, loading_time);
  const Nanoseconds lost = loading_time(first) - warm;
  if (lost < least_saving(evidence)) return absence_of_jit(slow_phases);

  // Others may write to the same cache, and a first start has more reasons to be slow.
  const Nanoseconds lost_when_cold =
      has_compiled(cold) ? median_time(cold, loading_time) - warm : 0;
  const bool is_repeated = lost_when_cold > 0 && 2 * lost_when_cold >= least_saving(evidence);
  if (!cold.empty() && !is_repeated)
    return RuledOut{"an empty private JIT cache did not bring the first start's delay back"};
  // With no experiment to go by, only user CPU can be compiling. Cold files cost none.
  const Nanoseconds compiling =
      is_repeated ? lost_when_cold
                  : loading_user_time(first) - median_time(later, loading_user_time);
  if (!is_repeated && compiling < least_saving(evidence))
    return RuledOut{"the first start's extra time was not user CPU, which compiling needs"};
  Finding finding = saving(
      std::min(lost, compiling), "The driver compiled PTX in the first start, and cached it",
      {fmt::format("in the first start the context and the modules took {}, and added {} bytes to "
                   "the JIT cache; "
                   "later they took {}",
                   time_text(loading_time(first)), *first.cache_growth_bytes, time_text(warm))},
      fmt::format("{}. Otherwise every new cache pays again, as in a fresh container or after a "
                  "driver upgrade; CUDA_CACHE_PATH can keep it",
                  rebuild_advice(evidence)));
  if (!is_repeated) finding.basis = Basis::suspected;
  if (const auto text = private_cache_text(evidence)) finding.evidence.push_back(*text);
  add_jit_off_text(evidence, finding.evidence);
  return finding;
}

Conclusion check_jit_cache(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  const std::optional<Effect> effect = saving_by_cache(evidence);
  const std::string state = evidence.machine.fact(kJitCacheKey);
  const Context& remedies = cache_remedies();
  const bool is_known = remedies.contains(state);
  const Stall* stall = slow_phases.stall_in({kModulePhase});
  if (is_known && stall != nullptr && is_mostly_user_cpu(stall->took) &&
      timed_starts(evidence, Experiment::jit_cold).empty()) {
    return slow_phases.suspect({kModulePhase}, Experiment::jit_cold,
                               "The driver compiles PTX in every start",
                               "the JIT cache is " + state, remedies.at(state));
  }
  if (!effect) return {};
  Finding finding = saving(
      effect->before - effect->after,
      "The driver compiles PTX in every start, " + (is_known
                                                        ? "because its JIT cache is " + state
                                                        : "although a new JIT cache would keep it"),
      {fmt::format("in later starts the context and the modules took {}",
                   time_text(effect->before)),
       *private_cache_text(evidence)},
      fmt::format(
          "{}. Or: {}",
          is_known
              ? remedies.at(state)
              : "Set CUDA_CACHE_PATH to a new local folder, and CUDA_CACHE_MAXSIZE to 4294967296",
          rebuild_advice(evidence)));
  add_jit_off_text(evidence, finding.evidence);
  return finding;
}

Conclusion check_eager_loading(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  constexpr const char* kSummary = "Modules are loaded eagerly, with every kernel in them";
  constexpr const char* kFix =
      "Set CUDA_MODULE_LOADING=LAZY. Each kernel then pays at its first launch";
  // A context loads every module that the program has registered by then.
  const PhaseNames phases = {kModulePhase, kContextPhase};
  const auto stalls = slow_phases.stalls_in(phases);
  const Starts lazy = timed_starts(evidence, Experiment::lazy);
  if (!lazy.empty() && value_in(lazy.front()->facts, kLoadingKey) == "EAGER") {
    const std::string sign = "the program sets CUDA_MODULE_LOADING=EAGER itself";
    if (stalls.empty()) return NotRuledOut{sign};
    return suspicion(slow_phases, stalls, kSummary, sign, "Have the program leave it unset");
  }
  const std::optional<Effect> effect = effect_of(evidence, lazy, loading_time);
  if (!effect || effect->kind == Effect::Kind::unclear) {
    if (stalls.empty()) return RuledOut{"the context and module loading are not slow"};
    if (setting(evidence, kLoadingKey) == "EAGER") {
      return slow_phases.suspect(phases, Experiment::lazy, kSummary, "CUDA_MODULE_LOADING is EAGER",
                                 kFix);
    }
    return slow_phases.unsettled(Experiment::lazy);
  }
  std::string times = fmt::format(
      "the context and the modules took {} as it is, and {} with CUDA_MODULE_LOADING=LAZY",
      time_text(effect->before), time_text(effect->after));
  if (const Starts eager = timed_starts(evidence, Experiment::eager); !eager.empty()) {
    times += fmt::format(" ({} with EAGER)", time_text(median_time(eager, loading_time)));
  }
  if (effect->kind == Effect::Kind::none) return RuledOut{times};
  return saving(effect->before - effect->after, kSummary, {times}, kFix);
}

Conclusion check_connections(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  if (!has_extra_connections(evidence))
    return RuledOut{"CUDA_DEVICE_MAX_CONNECTIONS is not above its default of 8"};
  const std::string set = "CUDA_DEVICE_MAX_CONNECTIONS=" + setting(evidence, kConnectionsKey);
  const Starts unset = timed_starts(evidence, Experiment::connections);
  if (!unset.empty() && unset.front()->facts.contains(kConnectionsKey))
    return NotRuledOut{"the program sets " + set + " itself"};
  const std::optional<Effect> effect = effect_of(evidence, unset, in_phase(kContextPhase));
  const std::string summary = set + " slows the creation of each context";
  constexpr const char* kFix =
      "Unset it, unless the program needs that many streams to run at once";
  if (!effect || effect->kind == Effect::Kind::unclear)
    return slow_phases.suspect({kContextPhase}, Experiment::connections, summary, set + " is set",
                               kFix);
  const std::string times = fmt::format("the context took {} with {}, and {} without it",
                                        time_text(effect->before), set, time_text(effect->after));
  if (effect->kind == Effect::Kind::none) return RuledOut{times};
  Finding finding = saving(effect->before - effect->after, summary, {times}, kFix);
  finding.phases = {kContextPhase};
  return finding;
}

}  // namespace graphbench::doctor
