// A worker with no CUDA. Its script's places are "hello" (return:N is added to the protocol's
// version), "catalogue" (return:1 adds rows with metrics of their own,
// and return:2 lets rows take turns), "start" and "turn" (return:N is a CUDA error), "slice",
// "soak", "exit", and each row's name without its state (for a lifecycle row, its state
// alone), where return:N picks a Fate. A row takes 10 us, or 20 us under a profiler, with up to 1%
// of noise.
#include <unistd.h>

#include <algorithm>

#include "bench/protocol/request.h"
#include "bench/protocol/sender.h"
#include "bench/protocol/turns.h"
#include "model/profiler_state.h"
#include "support/posix.h"
#include "tests/fakes/script.h"

namespace {

using namespace graphbench;
using namespace graphbench::protocol;

/// From 100 up, N is the row's time in per cent.
enum Fate { cuda_error = 1, wrong_count, skip, garbage, forget, gpu_fault, first_percentage = 100 };

Catalogue catalogue() {
  Catalogue all{{{"Init/FirstStart/profiler:none",
                  "none",
                  true,
                  {"standard"},
                  Isolation::first_start,
                  kTotalPhase}}};
  const auto add = [&](const std::string& name, Isolation isolation, const char* phase = "",
                       const char* suite = "standard") {
    for (const std::string state : {"none", "cupti-kernel", "rare"}) {
      const std::string row = std::string(name).append("/profiler:").append(state);
      all.rows.push_back({row, state, state != "rare", {suite}, isolation, phase});
    }
  };
  add("Init/cuInit", Isolation::cold_start, "cuInit");
  for (const char* name : {"Graph/A", "Graph/B", "Graph/C"}) add(name, Isolation::shared);
  add("Graph/Alone", Isolation::own_process, "", "full");
  for (const char* state : {"nsys-graph", "nsys-node", "ncu", "sanitizer"}) {
    for (const std::string name : {"Traced/A", "Traced/B"}) {
      all.rows.push_back({name + "/profiler:" + state,
                          state,
                          false,
                          {"standard", "full"},
                          is_survival_state(state) ? Isolation::own_process : Isolation::shared});
    }
  }
  all.rows.push_back(
      {"Traced/C/profiler:nsys-node", "nsys-node", false, {"full"}, Isolation::shared});
  for (const char* state : {"none", "cupti-late"}) {
    all.rows.push_back({std::string("Lifecycle/LateAttach/profiler:") + state,
                        state,
                        true,
                        {"lifecycle"},
                        Isolation::own_process});
  }
  const int extras = fake::arrive("catalogue");
  for (Row& row : all.rows) {
    row.takes_turns = extras == 2 && row.state == "none" && row.isolation == Isolation::shared;
    row.metric = release_one_metric(row.name);
  }
  if (extras != 1) return all;
  const auto declare = [&](const std::string& name, Metric metric) {
    metric.case_name = name;
    all.rows.push_back({.name = name + "/profiler:none",
                        .state = "none",
                        .suites = {"standard"},
                        .metric = metric.in_state("none")});
  };
  declare("Mine/CopyBytes", {});
  declare("Mine/Footprint", {.unit = Unit::bytes, .pace = Pace::memory});
  declare("Mine/Loose", {.threshold = 0.5});
  declare("Lifecycle/Create", {});
  return all;
}

/// Returns whether the worker may go on.
bool run_row(const Sender& sender, const std::string& row, const std::string& state, Turns& turns) {
  sender.send(PhaseEntered{"Measure", row});
  turns.begin_row();
  for (int slice = 0; slice < 2 && turns.has_partner(); ++slice) {
    turns.begin_slice();
    fake::arrive("slice");
  }
  const int fate =
      fake::arrive(row.starts_with("Lifecycle/") ? state : row.substr(0, row.rfind('/')));
  if (fate == gpu_fault)
    sender.send(Failure{Failure::Kind::error, "cudaStreamSynchronize returned 700", 700});
  if (fate == cuda_error)
    sender.send(Failure{Failure::Kind::error, "cudaGraphLaunch returned 700"});
  if (fate == wrong_count)
    sender.send(Failure{Failure::Kind::wrong_result, "counted 3 runs, not 4"});
  if (fate == skip) sender.send(Skip{row, "needs CUDA 99"});
  if (fate == garbage) write_all(kEventDescriptor, "{not json\n");
  if (fate == 0 || fate >= first_percentage) {
    const double time = (state == "none" ? 100.0 : 200.0) * std::max<int>(fate, first_percentage) *
                        (1 + static_cast<double>(monotonic_now() / 1000 % 100) / 10'000);
    Measured sample{row, time, time / 2, 100, {{"control_us", 50}}};
    if (is_nsys_state(state)) sample.counters["expected_kernel_records"] = 5;
    sender.send(sample);
  }
  return fate != cuda_error && fate != wrong_count && fate != gpu_fault;
}

bool run_rows(const Sender& sender, const Request& request) {
  if (const int error = request.turn.empty() ? 0 : fake::arrive("turn")) {
    sender.send(Failure{Failure::Kind::error, "cuCtxCreate failed", error});
    return false;
  }
  std::string current;
  const auto restart_deadline = [&] { sender.send(PhaseEntered{"Measure", current}); };
  Turns turns = request.turn.empty()
                    ? Turns()
                    : Turns(kPartnerDescriptor, request.turn == "first", restart_deadline);
  for (const std::string& row : request.rows) {
    current = row;
    if (!run_row(sender, row, request.state, turns)) return false;
  }
  turns.finish();
  return true;
}

int run(std::vector<std::string> arguments) {
  const Request request = take_request(arguments);
  if (const int later = fake::arrive("hello")) {
    write_all(kEventDescriptor, encode(Hello{kVersion + later, getpid()}));
  }
  const Sender sender(kEventDescriptor);
  if (is_survival_state(request.state)) report_crashes();
  if (request.soak) fake::arrive("soak");
  if (request.catalogue) {
    sender.send(catalogue());
  } else {
    sender.send(PhaseEntered{"cuInit"});
    if (const int error = fake::arrive("start")) {
      sender.send(Failure{error == 100 ? Failure::Kind::no_gpu : Failure::Kind::error,
                          "cuInit returned " + std::to_string(error), error});
      return 1;
    }
    sender.send(Span{"cuInit", {kMillisecond, 0, kMillisecond}});
    sender.send(Milestone{kTotalPhase, Clocks::now()});
    sender.send(Facts{{{"gpu_name", "Scripted GPU"}, {"gpu_uuid", "GPU-" + request.device}}});
    if (request.phases.empty() && !run_rows(sender, request)) return 1;
  }
  sender.send(Done{Clocks::now()});
  return request.catalogue ? 0 : fake::arrive("exit");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv, argv + argc});
  } catch (const std::exception&) {
    return 2;
  }
}
