#include "bench/runner/job_runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/text.h"
#include "bench/runner/tools/traced_run.h"
#include "support/temporary_folder.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVisibleDevices = "CUDA_VISIBLE_DEVICES";

/// Orders copies: one left alive, then an interrupted one, then the first to fail, which may have
/// brought the others down, and then the last to be ready.
auto badness(const Transcript& transcript) {
  Nanoseconds ready = 0;
  for (const protocol::Event& event : transcript.events) {
    const auto* milestone = std::get_if<protocol::Milestone>(&event);
    if (milestone != nullptr && milestone->phase == kTotalPhase) ready = milestone->at.wall;
  }
  const bool has_failed = find_fault(transcript).has_value();
  return std::tuple(transcript.survived, transcript.ending.kind == Ending::Kind::interrupted,
                    has_failed, has_failed ? -transcript.ending.at.wall : ready);
}

std::ptrdiff_t count_files(const fs::path& folder) {
  return std::ranges::count_if(
      fs::recursive_directory_iterator(folder),
      [](const fs::directory_entry& entry) { return entry.is_regular_file(); });
}

/// The cache's files prove that the driver compiled when it was cold, and not when it was warm.
Transcript run_with_private_cache(Command command, bool primed,
                                  const std::function<Transcript(const Command&)>& run) {
  const TemporaryFolder cache("graphbench-jit");
  command.environment["CUDA_CACHE_PATH"] = cache.path();
  command.environment["CUDA_CACHE_DISABLE"] = "0";
  command.scratch.push_back(cache.path());
  Transcript transcript = run(command);
  if (!ended_well(transcript) || transcript.find<protocol::Skip>() != nullptr) {
    // A start that was only to fill the cache must not leave its time in the warm row.
    if (primed) transcript.drop<protocol::Span>();
    return transcript;
  }

  const std::ptrdiff_t cached = count_files(cache.path());
  const char* doubt = cached == 0 ? "the driver put nothing in its JIT cache" : nullptr;
  if (primed && doubt == nullptr) {
    transcript = run(command);
    if (count_files(cache.path()) != cached)
      doubt = "the driver compiled again despite its JIT cache";
  }
  if (doubt != nullptr)
    transcript.events.emplace_back(protocol::Failure{protocol::Cause::unproven, doubt});
  return transcript;
}

}  // namespace

std::string visible_devices(const Environment& environment, const std::vector<int>& gpus) {
  const auto limit = environment.find(kVisibleDevices);
  if (limit == environment.end()) return fmt::to_string(fmt::join(gpus, ","));
  const std::vector<std::string> allowed = split(limit->second, ',');
  std::vector<std::string> chosen;
  for (const int gpu : gpus) {
    if (static_cast<std::size_t>(gpu) < allowed.size()) chosen.push_back(allowed[gpu]);
  }
  return fmt::to_string(fmt::join(chosen, ","));
}

Setup seeing_only(Setup setup, const std::vector<int>& gpus) {
  if (gpus.empty()) return setup;
  const std::string visible = visible_devices(worker_environment(setup), gpus);
  setup.environment[kVisibleDevices] = visible;
  setup.device = "0";
  return setup;
}

Transcript run_worker(const Job& job, Setup setup, Supervision supervision,
                      const Executor& execute) {
  const protocol::Row& needs = job.rows.front();
  for (const auto& [name, value] : needs.environment) setup.environment[name] = value;
  setup = seeing_only(std::move(setup), needs.gpus);
  supervision.copies = needs.copies;

  protocol::Request request = job.request();
  std::optional<TemporaryFolder> meeting;
  if (needs.copies_meet) request.meeting = meeting.emplace("graphbench-meeting").path();
  Command command = worker_command(setup, request);
  if (meeting) command.scratch.push_back(meeting->path());

  const Tool* tool = tool_for_state(needs.state);
  const auto run_copies = [&](const Command& each) { return execute(each, supervision); };
  const auto run = [&](const Command& each) {
    return std::ranges::max(
        tool != nullptr ? run_under(*tool, setup, job.rows, each, run_copies) : run_copies(each),
        {}, badness);
  };
  Transcript transcript =
      needs.jit_cache == protocol::JitCache::usual
          ? run(command)
          : run_with_private_cache(command, needs.jit_cache == protocol::JitCache::primed, run);
  // What it says of its GPU need not be true of the run's.
  if (!needs.gpus.empty()) transcript.drop<protocol::Facts>();
  return transcript;
}

}  // namespace graphbench::runner
