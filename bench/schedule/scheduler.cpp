#include "bench/schedule/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "bench/machine/host_facts.h"
#include "bench/machine/kernel_log.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

using protocol::Isolation;
using protocol::Row;

constexpr const char* kNoDriverAdvice =
    "no NVIDIA driver library ({}). Install the driver, start the container with GPU access "
    "(docker run --gpus all), or give --driver=DIR, a folder that holds libcuda.so.1";
constexpr const char* kNoGpuAdvice =
    "no GPU ({}). Check that nvidia-smi lists one, that CUDA_VISIBLE_DEVICES does not hide it, "
    "and that this job or container was given one";

/// Gives the failure those of the `xids` that name its process or its GPU.
void add_xids(const std::vector<Xid>& xids, JobResult& result) {
  constexpr std::size_t kMostBytes = 4096;
  std::string& lines = result.failure->xids;
  for (const Xid& xid : xids) {
    // In a container the log has the host's pids, so an Xid is also matched by the GPU's address.
    const bool is_ours =
        xid.pid == result.pid ||
        is_same_pci_device(xid.pci_address, value_in(result.facts, kGpuAddressKey));
    if (is_ours && lines.size() < kMostBytes) lines += xid.text + "\n";
  }
  for (auto& [name, sample] : result.samples) {
    if (sample.outcome == Outcome::failed) sample.failure.xids = lines;
  }
}

bool is_before_rounds(const Row& row) {
  return row.isolation == Isolation::first_start || row.isolation == Isolation::first_run;
}

/// The driver is too old for the toolkit, does not match the kernel module, needs a data-centre
/// GPU, or cannot be opened.
bool is_unloadable(const JobResult& result, const Setup& setup) {
  constexpr std::array kErrors = {35, 803, 804};
  return result.has_failed() &&
         (std::ranges::count(kErrors, result.failure->cuda_error) > 0 ||
          (result.failed_by(Failure::Kind::no_driver) && !setup.driver.empty()));
}

std::string slowest_startup_phase(std::map<std::string, Clocks> times) {
  times.erase(kTotalPhase);
  times.erase(kExitPhase);
  const auto slowest =
      std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second.wall; });
  return slowest != times.end() ? slowest->first : kProcessPhase;
}

}  // namespace

std::optional<Abort> find_obstacle(const JobResult& result) {
  if (result.failed_by(Failure::Kind::no_driver))
    return Abort{Abort::Kind::no_gpu, fmt::format(kNoDriverAdvice, result.failure->detail)};
  if (result.failed_by(Failure::Kind::no_gpu))
    return Abort{Abort::Kind::no_gpu, fmt::format(kNoGpuAdvice, result.failure->detail)};
  if (!result.failed_by(Failure::Kind::bad_request)) return std::nullopt;
  return Abort{Abort::Kind::bad_request, result.failure->detail};
}

Scheduler::Scheduler(std::vector<Variant>& variants, Schedule schedule, RoundLimit& limit,
                     Progress& progress)
    : variants_(variants),
      schedule_(schedule),
      limit_(limit),
      progress_(progress),
      random_(schedule.seed),
      turns_(schedule.takes_turns) {}

void Scheduler::run() {
  guarded([&] {
    begin_variants();
    for (int round = 1; !abort_ && run_round(round);) ++round;
  });
}

bool Scheduler::run_step(int step) {
  step_ = step;
  begin_variants();
  run_tasks(plan_round(step), step);
  return !abort_;
}

void Scheduler::begin_variants() {
  for (Variant& variant : variants_) {
    if (!variant.rules.empty()) continue;
    variant.rules = variant_rules(schedule_.phase_timeout);
    variant.recorder.add_facts({{kSeedKey, std::to_string(schedule_.seed)},
                                {"graphbench_rounds", std::to_string(schedule_.rounds)}});
    variant.recorder.checkpoint();
  }
  release_files();
  for (Variant& variant : variants_) {
    if (variant.rows.empty() || std::exchange(variant.has_run_first_rows, true)) continue;
    for (const Row& row : variant.rows) {
      if (is_before_rounds(row)) run_job(variant, {{row}});
    }
  }
}

// The files of one command belong together, so they are replaced together.
void Scheduler::release_files() {
  has_results_ = has_results_ || std::ranges::any_of(variants_, [](const Variant& variant) {
                   return variant.recorder.run().has_results();
                 });
  for (Variant& variant : variants_) {
    if (!has_results_ || std::exchange(variant.has_released_file, true)) continue;
    variant.recorder.release_file();
    variant.recorder.checkpoint();
  }
}

int Scheduler::rounds_that_fit(Nanoseconds round_took) const {
  constexpr Nanoseconds kCountless = 1'000'000'000;
  if (schedule_.budget == 0 || round_took == 0) return kCountless;
  const Nanoseconds left = began_ + schedule_.budget - monotonic_now();
  return static_cast<int>(std::clamp<Nanoseconds>(left / round_took, 0, kCountless));
}

void Scheduler::forecast(Nanoseconds run_took) {
  if (std::exchange(has_forecast_, true) || schedule_.soak > 0 || step_) return;
  std::size_t runs = 0;
  for (const Variant& variant : variants_)
    runs += variant.rows.size() - std::ranges::count_if(variant.rows, is_before_rounds);
  const Nanoseconds round = run_took * static_cast<Nanoseconds>(runs);
  const int rounds =
      std::min(schedule_.rounds, std::max(schedule_.least_rounds, rounds_that_fit(round)));
  progress_.say(fmt::format("one run took {}, so {} of {} will take about {}",
                            duration_text(static_cast<double>(run_took)), counted(rounds, "round"),
                            counted(runs, "run"),
                            duration_text(static_cast<double>(round * rounds))));
}

std::vector<Scheduler::Task> Scheduler::plan_round(int round) {
  limit_.begin_round(round);
  std::vector<std::vector<Row>> rows;
  for (Variant& variant : variants_) {
    for (const auto& rule : variant.rules) rule->begin_round(round);
    std::erase_if(rows.emplace_back(variant.rows), is_before_rounds);
    drop_stopped_rows(variant, rows.back());
  }
  std::vector<Task> tasks;
  for (TurnTaking::Pair& pair : turns_.plan(variants_, rows, round))
    tasks.push_back(std::move(pair));
  for (std::size_t index = 0; index < variants_.size(); ++index) {
    for (Job& job : make_jobs(rows[index])) tasks.push_back({{&variants_[index]}, std::move(job)});
  }
  // One seed gives one order with every standard library, which std::shuffle does not promise.
  for (std::size_t left = tasks.size(); left > 1; --left)
    std::swap(tasks[left - 1], tasks[random_() % left]);
  return tasks;
}

bool Scheduler::run_round(int round) {
  const Nanoseconds began = monotonic_now();
  const int last = std::max(schedule_.least_rounds, round - 1 + rounds_that_fit(last_round_took_));
  std::vector<Task> tasks = plan_round(round);
  if (tasks.empty()) return false;
  if (round > last) {
    for (Variant& variant : variants_) {
      if (round <= schedule_.rounds)
        note(variant, fmt::format("--budget had room for {} of {} rounds", last, schedule_.rounds));
    }
    return false;
  }
  progress_.begin_round(round, std::min(last, schedule_.rounds), tasks.size());
  run_tasks(std::move(tasks), round);
  last_round_took_ = monotonic_now() - began;
  return true;
}

void Scheduler::run_tasks(std::vector<Task> tasks, int round) {
  for (Task& task : tasks) {
    task.job.is_in_soak = limit_.is_in_soak();
    task.sides[1] != nullptr ? run_pair(task, round) : run_job(*task.sides[0], task.job);
    progress_.end_job();
  }
}

void Scheduler::drop_stopped_rows(Variant& variant, std::vector<Row>& rows) {
  if (variant.recorder.run().context.contains(kUnloadableKey)) rows.clear();
  if (variant.recorder.is_full() && !rows.empty()) {
    rows.clear();
    variant.given_up =
        "the results have reached the largest size that can be read; choose fewer rows with "
        "--benchmark_filter";
  }
  std::erase_if(rows, [&](const Row& row) {
    std::optional<Stop> stop = limit_.stops(row);
    for (const auto& rule : variant.rules) stop = stop ? stop : rule->stops(row);
    if (stop && stop->kind == Stop::Kind::noted) note(variant, stop->reason);
    if (stop && stop->kind == Stop::Kind::given_up &&
        std::exchange(variant.given_up, stop->reason) != stop->reason)
      progress_.say(variant.label + stop->reason);
    return stop.has_value();
  });
}

void Scheduler::run_job(Variant& variant, Job job) {
  if (abort_) return;
  drop_stopped_rows(variant, job.rows);
  if (job.rows.empty()) return;
  KernelLog log(KernelLog::From::now);
  JobResult result = variant.target->run(job, supervision());
  in_targets_ += result.lasted;
  if (job.rows.front().metric.is_of_program() && !result.failure) forecast(result.lasted);
  const std::vector<Xid> xids = result.has_failed() ? log.take_xids() : std::vector<Xid>();
  for (Job& rest : take(variant, job, std::move(result), xids)) run_job(variant, std::move(rest));
}

void Scheduler::run_pair(const Task& task, int round) {
  for (Variant* side : task.sides) {
    std::vector<Row> rows = task.job.rows;
    drop_stopped_rows(*side, rows);
    if (!abort_ && rows.size() == task.job.rows.size()) continue;
    for (Variant* each : task.sides) run_job(*each, task.job);
    return;
  }
  KernelLog log(KernelLog::From::now);
  auto [results, needs_room, remark] = turns_.run(task, round, supervision());
  in_targets_ += std::max(results[0].lasted, results[1].lasted);
  for (Variant& variant : variants_) {
    if (!remark.empty()) note(variant, remark);
  }

  const bool has_failed = std::ranges::any_of(results, &JobResult::has_failed);
  const std::vector<Xid> xids = has_failed ? log.take_xids() : std::vector<Xid>();
  std::array<std::vector<Job>, 2> rest;
  for (std::size_t side = 0; side < 2; ++side) {
    rest.at(side) = needs_room.at(side)
                        ? std::vector{task.job}
                        : take(*task.sides.at(side), task.job, std::move(results.at(side)), xids);
  }
  for (std::size_t side = 0; side < 2; ++side) {
    for (Job& job : rest.at(side)) run_job(*task.sides.at(side), std::move(job));
  }
}

Supervision Scheduler::supervision() {
  return {schedule_.phase_timeout, [this](const PhaseStatus& status) {
            progress_.show_stall(status);
            // A user may kill a stalled run, and must not then mistake an earlier file for its
            // results.
            for (Variant& variant : variants_) {
              guarded([&] {
                variant.recorder.checkpoint();
                variant.recorder.write_attempt();
              });
            }
          }};
}

std::vector<Job> Scheduler::take(Variant& variant, const Job& job, JobResult result,
                                 const std::vector<Xid>& xids) {
  if (schedule_.passes_over_unloadable && is_unloadable(result, variant.target->setup())) {
    variant.given_up = result.failure->detail;
    variant.recorder.set_fact(kUnloadableKey, variant.given_up);
  } else if (const std::optional<Abort> obstacle = find_obstacle(result);
             obstacle && !variant.has_started) {
    // Only a variant's first start can abort the run. A GPU that goes missing later is a failure
    // like any other.
    abort(obstacle->kind, variant.label + obstacle->message);
    return {};
  }
  if (result.has_failed()) add_xids(xids, result);
  // This row chose its own GPUs, so the process's facts may not be true of the run's GPU.
  if (!job.rows.front().gpus.empty()) result.facts.clear();

  for (auto& [name, sample] : result.samples) {
    if (step_) sample.counters[kStepCounter] = *step_;
  }
  record(variant, result);
  for (const auto& rule : variant.rules) rule->observe(job, result);
  if (result.failed_by(Failure::Kind::interrupted)) abort(Abort::Kind::interrupted, "interrupted");
  if (result.survivor != 0) {
    abort(
        Abort::Kind::unkillable,
        fmt::format("worker {} cannot be killed; it is probably stuck in the driver, so see dmesg",
                    result.survivor));
  }
  release_files();
  if (!abort_) variant.recorder.checkpoint_if_cheap();
  if (!abort_ && result.facts.contains(kGpuAddressKey)) probe(variant, "");
  return {{std::move(result.lost), job.is_in_soak}, {std::move(result.unreached), job.is_in_soak}};
}

void Scheduler::record(Variant& variant, const JobResult& result) {
  variant.has_started |= result.startup_time() > 0 || result.facts.contains(kGpuUuidKey);
  variant.recorder.add_facts(result.facts);
  if (!result.lacking.empty()) variant.given_up = result.lacking;
  if (result.has_failed()) {
    progress_.say(fmt::format("{}{} {}", variant.label,
                              result.failed_row.empty() ? "a worker" : result.failed_row,
                              result.failure->message()));
  }
  for (const Series& row : result.unlisted_rows) variant.recorder.add_series(row);
  for (const std::string& text : result.notes) note(variant, text);
  for (const auto& [name, sample] : result.samples) variant.recorder.add(name, sample);

  if (result.startup_time() > kSlowStart && !result.failed_in_startup()) {
    note(variant, fmt::format("a start took {}, most of it in {}",
                              duration_text(static_cast<double>(result.startup_time())),
                              slowest_startup_phase(result.phase_times)));
  }
  if (result.facts.contains(kNoSecondContextKey))
    note(variant,
         "the GPU admits no second context, so some rows may be slowed by those before them");
  if (variant.recorder.run().fact(kKernelCodeKey) == kPtxCode)
    note(variant, "the driver compiled the kernels from PTX, so ModuleLoad and Total include JIT");
}

// The first cause is kept, except that an error replaces any other, because it decides the exit
// status.
void Scheduler::abort(Abort::Kind kind, const std::string& message) {
  if (!abort_ || (kind == Abort::Kind::error && abort_->kind != kind)) {
    abort_ = {kind, message};
  } else if (kind == Abort::Kind::unkillable) {
    progress_.say(message);
  }
}

void Scheduler::guarded(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    abort(Abort::Kind::error, error.what());
  }
}

void Scheduler::probe(Variant& variant, const std::string& suffix) {
  if (std::exchange(variant.has_been_probed, true) && suffix.empty()) return;
  for (const std::string& warning : record_gpu_state(variant, suffix, schedule_.phase_timeout))
    note(variant, warning);
}

std::optional<Abort> Scheduler::finish(int signal) {
  if (signal != 0 && (!abort_ || abort_->kind == Abort::Kind::interrupted))
    abort_ = {Abort::Kind::interrupted, "interrupted by " + signal_name(signal)};
  // Ctrl-C comes from a person. Any other signal is taken to come from a job scheduler whose time
  // limit has run out.
  const bool is_machines_fault =
      abort_ && (abort_->kind == Abort::Kind::no_gpu || (signal != 0 && signal != SIGINT));
  for (Variant& variant : variants_) {
    Recorder& recorder = variant.recorder;
    guarded([&] {
      if (!abort_) probe(variant, "");
      if (!abort_ && variant.given_up.empty() && has_gpu_state(recorder.run()))
        probe(variant, kAtEndSuffix);
      recorder.add_facts(describe_cost(monotonic_now() - began_, in_targets_));
    });
    recorder.close(abort_ ? abort_->message : variant.given_up);
    guarded([&] {
      if (is_machines_fault) recorder.write_attempt();
      recorder.finish();
    });
  }
  progress_.clear();
  return abort_;
}

void Scheduler::note(Variant& variant, const std::string& text) {
  if (variant.recorder.add_note(text)) progress_.say(variant.label + text);
}

}  // namespace graphbench::runner
