#include "bench/worker/fixture.h"

#include <benchmark/benchmark.h>

#include "bench/control/control.h"

namespace graphbench::worker {
namespace {

/// Google Benchmark sees one iteration, whose time is the median of the trial's: its own loop
/// would give a mean, and has no bound on wall time under manual timing.
class RowFixture : public benchmark::Fixture {
 public:
  RowFixture(const Entry& entry, Session& session) : entry_(entry), session_(session) {}

 protected:
  void BenchmarkCase(benchmark::State& state) override {
    protocol::Measured sample;
    const std::optional<Failure> failure = session_.attempt({entry_.row.name}, [&] {
      if (!entry_.row.phase.empty()) {
        sample = look_up_phase();
      } else {
        sample = entry_.definition->scenario ? run_scenario() : run_case();
      }
    });
    // The iteration runs even after a failure, because Google Benchmark aborts if repetitions
    // differ in their number of iterations.
    while (state.KeepRunning()) state.SetIterationTime(sample.real_ns / kSecond);
    if (failure) {
      // SkipWithMessage would suit a skip, but needs Google Benchmark 1.8.
      const bool is_skip = failure->kind == Failure::Kind::unsupported;
      return state.SkipWithError(((is_skip ? "skipped: " : "") + failure->detail).c_str());
    }
    for (const auto& [name, value] : sample.counters) state.counters[name] = value;
  }

 private:
  protocol::Measured run_case() {
    session_.start_steady();
    Phases& phases = session_.phases();
    phases.begin_row(entry_.row.name);
    phases.enter("Prepare");
    session_.turns().begin_row();
    Trial trial = session_.make_trial(entry_.point);
    const Metric& metric = entry_.row.metric;
    if (metric.pace == Pace::host && metric.gating == Gating::threshold)
      trial.add_controls(metric.is_large());
    entry_.definition->body(trial);
    throw_deferred_error();
    synchronize_device();

    return deliver(trial.sample(), [&] { return session_.profiler().prove(trial.traced_work()); });
  }

  protocol::Measured run_scenario() {
    if (entry_.row.copies > 1 && !session_.sender().has_runner()) {
      throw Unsupported("only graphbench itself can start several processes");
    }
    session_.start_bare();
    session_.phases().begin_row(entry_.row.name);
    Scenario scenario = session_.make_scenario(entry_.point);
    const Clocks took =
        session_.phases().time("Prepare", [&] { entry_.definition->scenario(scenario); });
    session_.phases().enter("Check");
    throw_deferred_error();
    synchronize_device();
    if (!scenario.sample) scenario.report(took);
    return deliver(*scenario.sample, [&] { return scenario.profile.prove(); });
  }

  protocol::Measured deliver(protocol::Measured sample, const std::function<Counters()>& prove) {
    sample.row = entry_.row.name;
    sample.counters[kControlCounter] = time_control_us();
    sample.counters.merge(prove());
    session_.sender().send(sample);
    return sample;
  }

  /// Used only when the worker runs by itself. The runner reads phases as they finish, so that a
  /// crash in a later one does not lose them.
  protocol::Measured look_up_phase() {
    if (!entry_.row.group.empty())
      throw Unsupported("only graphbench itself can set this start up");
    session_.start_cold({kRuntimePhase});
    const auto& recorded = session_.phases().recorded();
    const auto found = recorded.find(entry_.row.phase);
    if (found == recorded.end()) throw Unsupported("only graphbench itself can time this phase");
    const Clocks& took = found->second;
    return {.real_ns = static_cast<double>(took.wall),
            .counters = {{kUserCounter, static_cast<double>(took.user) / kMicrosecond},
                         {kSystemCounter, static_cast<double>(took.system) / kMicrosecond}}};
  }

  const Entry& entry_;
  Session& session_;
};

}  // namespace

void register_fixture(const Entry& entry, Session& session) {
  const auto run = [&](benchmark::State& state) { RowFixture(entry, session).Run(state); };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers
  auto* registered = benchmark::RegisterBenchmark(entry.row.name.c_str(), run);
  registered->UseManualTime()->Iterations(1)->Unit(benchmark::kMicrosecond);
  // A process starts once, however many repetitions are asked for.
  if (!entry.row.phase.empty()) registered->Repetitions(1);
}

}  // namespace graphbench::worker
