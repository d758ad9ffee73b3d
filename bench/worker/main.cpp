// graphbench-worker: a Google Benchmark program that runs under graphbench, or by itself.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>

#include "bench/protocol/external_profiler.h"
#include "bench/protocol/node_check.h"
#include "bench/protocol/sender.h"
#include "bench/worker/fixture.h"
#include "bench/worker/node_check.h"
#include "model/failure.h"
#include "support/errors.h"

namespace graphbench::worker {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitUsage = 2;

/// The runner gets samples as events, and writes the reports itself.
class SilentReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

ProfilerState parse_state(const std::string& name) {
  const auto* found = std::ranges::find(kProfilerStates, name);
  if (found == kProfilerStates.end()) throw UsageError("unknown profiler state: " + name);
  return *found;
}

std::vector<Entry> requested_entries(const protocol::Request& request) {
  std::vector<Entry> entries = list_entries(request.replay, {parse_state(request.state)});
  std::erase_if(entries, [&](const Entry& entry) {
    return request.supervised && std::ranges::count(request.rows, entry.row.name) == 0;
  });
  return entries;
}

void print_help() {
  fmt::print(
      "graphbench-worker [--profiler=STATE] [--device=N] [--driver=DIR] [--cupti=FILE] "
      "[--replay=FILE]\n");
  benchmark::PrintDefaultHelp();
}

/// Under the runner, a silent reporter stands in for the console.
void run_fixtures(const protocol::Request& request, Session& session,
                  std::vector<std::string>& arguments) {
  const std::vector<Entry> entries = requested_entries(request);
  for (const Entry& entry : entries) register_fixture(entry, session);

  std::vector<char*> pointers;
  pointers.reserve(arguments.size());
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data(), print_help);
  if (count > 1) throw UsageError(fmt::format("unknown flag: {}", pointers[1]));

  SilentReporter silent;
  if (benchmark::RunSpecifiedBenchmarks(request.supervised ? &silent : nullptr) == 0) {
    throw UsageError("no benchmark matches");
  }
}

/// CUDA starts before Google Benchmark does, so that the library's start-up is not part of
/// Init/Total.
void run_supervised(const protocol::Request& request, Session& session,
                    std::vector<std::string>& arguments) {
  if (request.phases == std::vector<std::string>{protocol::kNodeCheckPhase}) {
    session.attempt(request.rows, [&] { check_node(request, session.phases(), session.sender()); });
    return;
  }
  if (!request.phases.empty()) {
    session.attempt(request.rows, [&] { session.start_cold(request.phases); });
    return;
  }
  const std::vector<Entry> entries = requested_entries(request);
  // A scenario makes its own start.
  const bool needs_start = entries.empty() || !entries.front().definition->scenario;
  const bool needs_second_context =
      entries.empty() || std::ranges::any_of(entries, &Entry::needs_second_context);
  if (needs_start &&
      session.attempt(request.rows, [&] { session.start_steady(needs_second_context); }))
    return;
  run_fixtures(request, session, arguments);
  if (!session.has_failed()) session.turns().finish();
}

/// Opens CUPTI without touching a GPU, and reports which library it is.
void send_cupti_facts(const protocol::Request& request, const protocol::Sender& sender) {
  sender.send(protocol::Facts{CuptiTracer(open_cupti(request.cupti), Tracing::kernels).facts()});
}

/// Under a profiler that is not ours, only the state `external` is listed, because no other would
/// be true to its name.
void send_catalogue(const protocol::Request& request, const protocol::Sender& sender) {
  const std::vector<ProfilerState> states = protocol::find_external_profiler(own_environment())
                                                ? std::vector{kExternalProfiler}
                                                : all_states_but({kExternalProfiler});
  protocol::Catalogue catalogue;
  for (Entry& entry : list_entries(request.replay, states))
    catalogue.rows.push_back(std::move(entry.row));
  sender.send(catalogue);
}

/// With no runner, the worker itself must check that it is in the state that was asked for.
void settle_own_state(protocol::Request& request) {
  const std::optional<std::string> profiler = protocol::find_external_profiler(own_environment());
  if (is_tool_state(parse_state(request.state))) {
    throw UsageError("only graphbench itself can set up the state " + request.state);
  }
  if (!profiler) return;
  if (is_cupti_state(request.state)) {
    throw UsageError(fmt::format("the state {} cannot be had under {}", request.state, *profiler));
  }
  fmt::print(stderr, "graphbench-worker: running under {}\n", *profiler);
  request.state = kExternalProfiler;
}

int run(std::vector<std::string> arguments, const Clocks& main_entered) {
  protocol::Request request = protocol::take_request(arguments);
  if (!request.supervised) settle_own_state(request);
  const ProfilerState state = parse_state(request.state);
  const protocol::Sender sender(request.supervised ? protocol::kEventDescriptor : -1);
  if (is_tool_state(state)) protocol::report_crashes();
  Session session(request, state, sender);
  session.phases().record_milestone(kProcessPhase, main_entered);

  if (request.catalogue) {
    const auto answer = is_cupti_state(state) ? send_cupti_facts : send_catalogue;
    const auto failure = session.attempt({}, [&] { answer(request, sender); });
    if (failure && !session.has_failed())
      sender.send(Failure{Failure::Kind::bad_request, failure->detail});
  } else if (request.supervised) {
    run_supervised(request, session, arguments);
  } else {
    run_fixtures(request, session, arguments);
  }
  if (session.has_failed()) return kExitFailed;
  session.phases().end_row();
  sender.send(protocol::Done{Clocks::now()});
  return 0;
}

}  // namespace
}  // namespace graphbench::worker

int main(int argc, char** argv) {
  try {
    const auto main_entered = graphbench::Clocks::now();
    return graphbench::worker::run({argv, argv + argc}, main_entered);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "graphbench-worker: %s\n", error.what());
    return graphbench::worker::kExitUsage;
  }
}
