#include "bench/doctor/experiment_plan.h"

#include <algorithm>
#include <numeric>

#include "bench/doctor/causes.h"
#include "model/phases.h"

namespace graphbench::doctor {
namespace {

/// Starts up to this long are repeated, so that one unlucky start decides nothing.
constexpr Nanoseconds kCheapStart = 3 * kSecond;
constexpr int kRepeats = 3;

class ExperimentPlan {
 public:
  ExperimentPlan(ExperimentRunner& runner, Evidence& evidence)
      : runner_(runner), evidence_(evidence) {}

  void run(bool once) {
    evidence_.starts.push_back(runner_.start(Experiment::first, {}));
    evidence_.machine = runner_.survey();
    if (is_command()) attempt(Experiment::control);
    const Start& first = evidence_.starts.front();
    const bool has_failed = !first.is_timed();
    // A user's program is run again only if there is something to find out.
    if (once || (is_command() && has_failed)) return;
    if (is_command() && !is_suspicious()) {
      // A second run shows how much of a long start is owed to cold files and empty caches.
      if (first.time_in(kBeforeDriverPhase).wall > evidence_.slow ||
          first.audit.start.find(StartPart::compiling).time > static_cast<double>(evidence_.slow) ||
          find_straggler(evidence_, first))
        attempt(Experiment::again);
      return;
    }
    // What a setting points to is tested first, in case the budget has room for little else.
    const bool has_sign = is_eager() || has_extra_connections(evidence_);
    has_sign ? static_cast<void>(attempt(Experiment::again)) : repeat(Experiment::again);
    if (has_failed || timed_starts(evidence_, Experiment::again).empty()) return;
    if (is_eager() && is_loading_suspect()) test(Experiment::lazy, loading_time);
    if (has_extra_connections(evidence_)) test(Experiment::connections, in_phase(kContextPhase));

    const bool compiles_first = is_loading_suspect() && !is_constant({kCuInitPhase});
    if (compiles_first) test_loading();
    if (is_constant({kCuInitPhase, kContextPhase})) test_opening();
    if (!compiles_first && is_loading_suspect()) test_loading();
    if (is_constant({kContextPhase}) && !has_extra_connections(evidence_))
      repeat(Experiment::connections);
    attempt(Experiment::concurrent);
  }

 private:
  [[nodiscard]] bool is_command() const { return !evidence_.command.empty(); }

  [[nodiscard]] bool runs_program(Experiment experiment) const {
    return is_command() && experiment != Experiment::control &&
           experiment != Experiment::concurrent;
  }

  [[nodiscard]] bool is_eager() const { return setting(evidence_, kLoadingKey) == "EAGER"; }

  [[nodiscard]] bool is_constant(PhaseNames phases) const {
    const SlowPhases slow_phases{evidence_, find_stalls(evidence_)};
    const Stall* stall = slow_phases.stall_in(phases);
    return stall != nullptr && stall->pattern == Stall::Pattern::constant;
  }

  [[nodiscard]] bool is_loading_suspect() const {
    const SlowPhases slow_phases{evidence_, find_stalls(evidence_)};
    const Start& first = evidence_.starts.front();
    const bool may_compile_unseen =
        is_command() && evidence_.machine.fact(kJitCacheKey) != "usable";
    return slow_phases.stall_in({kContextPhase, kModulePhase}) != nullptr ||
           (loading_time(first) >= least_saving(evidence_) &&
            (has_compiled({&first}) || may_compile_unseen || is_eager()));
  }

  [[nodiscard]] bool is_suspicious() const {
    return !find_stalls(evidence_).empty() || is_loading_suspect() ||
           has_extra_connections(evidence_);
  }

  /// A start takes at worst as long as the latest plain one. Some experiments start more processes.
  [[nodiscard]] Nanoseconds expected_cost(Experiment experiment) const {
    const Start& latest = *plain_starts(evidence_).back();
    // graphbench's own start has none of the program's imports and work.
    const Nanoseconds plain = is_command() && !runs_program(experiment)
                                  ? std::min(latest.lasted, total_time(latest) + kSecond)
                                  : latest.lasted;
    if (experiment == Experiment::held) return 2 * plain;
    return experiment == Experiment::concurrent ? kConcurrentStarts * plain : plain;
  }

  /// How often the experiments that the starts so far call for could run the program. The budget
  /// is no guide to that, since later runs are often much faster than the first.
  [[nodiscard]] int most_runs() const {
    if (!is_suspicious()) return 1;
    constexpr int kTest = kRepeats + 1;
    int runs = kRepeats + (has_extra_connections(evidence_) ? kTest : 0);
    if (is_loading_suspect()) runs += 2 * kTest + 3;
    if (SlowPhases{evidence_, find_stalls(evidence_)}.opening_stall() != nullptr) {
      const auto gpus = static_cast<int>(visible_gpus(evidence_));
      runs += kTest + kRepeats + (gpus > 1 ? 2 * gpus : 0);
    }
    return runs;
  }

  static bool is_cheap(const Start& start) {
    return total_time(start) <= kCheapStart && start.lasted <= 3 * kCheapStart;
  }

  /// Returns whether it ran to a good end.
  bool attempt(Experiment experiment, const std::vector<int>& gpus = {}) {
    if (runner_.time_left() <= expected_cost(experiment)) {
      if (std::ranges::count(evidence_.not_tried, experiment) == 0)
        evidence_.not_tried.push_back(experiment);
      return false;
    }
    if (runs_program(experiment)) {
      if (announced_runs_ == 0) {
        announced_runs_ = most_runs();
        runner_.announce_runs(announced_runs_, plain_starts(evidence_).back()->lasted);
      }
      --announced_runs_;
    }
    evidence_.starts.push_back(runner_.start(experiment, gpus));
    return !evidence_.starts.back().failure;
  }

  void repeat(Experiment experiment) {
    for (int round = 0; round < kRepeats && attempt(experiment); ++round) {
      if (!is_cheap(evidence_.starts.back())) break;
    }
  }

  /// A delay may also have passed by itself, so a success is followed by another plain start.
  void test(Experiment experiment, const Measure& measure) {
    repeat(experiment);
    const auto effect = effect_of(evidence_, timed_starts(evidence_, experiment), measure);
    if (effect && effect->kind == Effect::Kind::removes_delay) attempt(Experiment::again);
  }

  void test_loading() {
    attempt(Experiment::jit_cold);
    if (has_compiled(timed_starts(evidence_, Experiment::jit_cold)))
      test(Experiment::jit_warm, loading_time);
    attempt(Experiment::jit_off);
    if (is_eager() || !is_constant({kContextPhase, kModulePhase})) return;
    test(Experiment::lazy, loading_time);
    attempt(Experiment::eager);
  }

  /// Starts with a single GPU come first, since they may take a fraction of the time. If they are
  /// no faster, each further GPU may cost a whole stall, so the rest wait until `held` has been
  /// tried.
  void test_opening() {
    const auto count = static_cast<int>(visible_gpus(evidence_));
    const Nanoseconds with_all =
        median_time(timed_starts(evidence_, Experiment::again), opening_time);
    int next = 0;
    int helped = 0;
    for (; count > 1 && next < count && next - helped < 2; ++next) {
      if (attempt(Experiment::gpus, {next}) && 2 * opening_time(evidence_.starts.back()) < with_all)
        ++helped;
    }
    if (helped > 0) follow_up_gpus(count);
    test(Experiment::held, opening_time);
    if (count == 1 || next == count) return;
    for (; next < count; ++next) attempt(Experiment::gpus, {next});
    if (!slow_gpus(evidence_).empty()) follow_up_gpus(count);
  }

  void follow_up_gpus(int count) {
    const std::vector<int> slow = slow_gpus(evidence_);
    for (const int gpu : slow) attempt(Experiment::gpus, {gpu});
    for (int size = 2; slow.empty() && size < count; size *= 2) {
      std::vector<int> gpus(size);
      std::iota(gpus.begin(), gpus.end(), 0);
      attempt(Experiment::gpus, gpus);
    }
    attempt(Experiment::again);
  }

  ExperimentRunner& runner_;
  Evidence& evidence_;
  /// How many of the announced runs are yet to come.
  int announced_runs_ = 0;
};

}  // namespace

void run_experiments(ExperimentRunner& runner, Evidence& evidence, bool once) {
  ExperimentPlan(runner, evidence).run(once);
}

}  // namespace graphbench::doctor
