#include "analysis/audit/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/trace/graph_content.h"
#include "support/credentials.h"

namespace graphbench::audit {
namespace {

/// This limit applies once to the start, and once more to the steps.
constexpr std::ptrdiff_t kMostTimelineCalls = 50'000;
/// The track of the steps uses this in place of a thread's id.
constexpr int kStepTrack = 0;

struct StepWindow {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Chooses the steps to show, around the slowest step whose calls were kept. If the process ended
/// inside one of its last calls, they are the last steps.
StepWindow choose_window(const trace::ProcessSummary& process,
                         const std::vector<Nanoseconds>& bounds) {
  constexpr std::size_t kMostSteps = 100;
  const std::size_t steps = bounds.size() - 1;
  const auto earliest = static_cast<std::size_t>(
      std::ranges::lower_bound(bounds, process.log.whole_from()) - bounds.begin());
  if (earliest >= steps) return {};
  std::size_t slowest = earliest;
  for (std::size_t step = earliest; step < steps; ++step) {
    if (bounds[step + 1] - bounds[step] > bounds[slowest + 1] - bounds[slowest]) slowest = step;
  }
  for (const trace::CallInFlight& each : process.in_flight) {
    if (each.event.began >= bounds[steps - 1]) slowest = steps - 1;
  }
  const auto calls = static_cast<std::size_t>(std::ranges::count_if(
      process.log.calls(), [&](const TraceEvent& call) { return call.began >= bounds[earliest]; }));
  const std::size_t size =
      std::clamp<std::size_t>(kMostTimelineCalls * (steps - earliest) / (calls + 1), 1,
                              std::min(kMostSteps, steps - earliest));
  const std::size_t first =
      std::clamp(slowest - std::min(slowest, size / 2), earliest, steps - size);
  return {first, first + size};
}

class TimelineWriter {
 public:
  explicit TimelineWriter(Nanoseconds origin) : origin_(origin) {}

  void add_rank(const trace::Rank& rank, Nanoseconds command_ended) {
    process_ = rank.process;
    add({{"ph", "M"},
         {"name", "process_name"},
         {"args", {{"name", fmt::format("rank {}", rank.number)}}}},
        kStepTrack);
    add({{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", "steps"}}}}, kStepTrack);
    std::vector<Nanoseconds> bounds =
        process_->steps ? process_->steps->starts : std::vector<Nanoseconds>();
    bounds.push_back(process_->steps ? process_->steps->ended : command_ended);
    const Nanoseconds started = process_->steps ? process_->steps->began : command_ended;
    add_span("start", "start", origin_, started, kStepTrack);
    const auto [first, end] = choose_window(*process_, bounds);
    const std::size_t dropped =
        process_->steps
            ? process_->steps->count - std::min(process_->steps->count, bounds.size() - 1)
            : 0;
    for (std::size_t step = first; step < end; ++step)
      add_span(fmt::format("step {}", dropped + step + 1), "step", bounds[step], bounds[step + 1],
               kStepTrack);
    add_calls(origin_, started);
    add_calls(bounds[first], end > 0 && end + 1 == bounds.size() ? command_ended : bounds[end]);
    for (const trace::CallInFlight& each : process_->in_flight) {
      add_span(fmt::format("{} (did not return)", each.event.info().name), "cuda", each.event.began,
               std::max(command_ended, each.event.began), each.event.thread);
    }
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{{\"displayTimeUnit\": \"ns\", \"traceEvents\": [{}\n]}}\n", events_);
  }

 private:
  void add(nlohmann::json event, int thread) {
    event["pid"] = process_->pid;
    event["tid"] = thread;
    events_ += (events_.empty() ? "\n" : ",\n") +
               event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  void add_span(const std::string& name, const char* category, Nanoseconds began, Nanoseconds ended,
                int thread, nlohmann::json arguments = nlohmann::json::object()) {
    add({{"ph", "X"},
         {"name", name},
         {"cat", category},
         {"ts", microseconds(began - origin_)},
         {"dur", microseconds(ended - began)},
         {"args", std::move(arguments)}},
        thread);
  }

  static double microseconds(Nanoseconds time) { return static_cast<double>(time) / kMicrosecond; }

  /// If there are too many calls, only the longest are added.
  void add_calls(Nanoseconds from, Nanoseconds until) {
    std::vector<const trace::LoggedCall*> calls;
    for (const trace::LoggedCall& call : process_->log.calls()) {
      if (call.began >= from && call.began < until &&
          (call.call() < Call::add_node || call.call() == Call::range))
        calls.push_back(&call);
    }
    if (std::ssize(calls) > kMostTimelineCalls) {
      std::ranges::nth_element(calls, calls.begin() + kMostTimelineCalls, std::greater(),
                               &TraceEvent::took);
      calls.resize(kMostTimelineCalls);
      std::ranges::sort(calls);
    }
    for (const trace::LoggedCall* call : calls)
      call->call() == Call::range ? add_range(*call) : add_call(*call);
  }

  // A range need not nest in the calls of its thread, so it has a track of its own.
  void add_range(const trace::LoggedCall& range) {
    const auto place = process_->range_places.find(range.subject);
    const std::string name = place != process_->range_places.end()
                                 ? credentials_.masked(process_->ranges[place->second].first)
                                 : fmt::format("a range past the first {} names", kMostRangeNames);
    ++ranges_;
    for (const auto& [phase, time] : {std::pair{"b", range.began}, {"e", range.ended}})
      add({{"ph", phase},
           {"name", name},
           {"cat", "nvtx"},
           {"id", ranges_},
           {"ts", microseconds(time - origin_)}},
          range.thread);
  }

  void add_call(const trace::LoggedCall& call) {
    std::string name(call.info().name);
    nlohmann::json arguments = {{"function", name}};
    if (call.result != 0) arguments["error"] = call.result;
    if (call.info().places.bytes >= 0) arguments["bytes"] = call.amount;
    if (call.info().places.stream != ArgumentPlaces::kNone)
      arguments["stream"] = fmt::format("{:#x}", call.object);
    if (call.has(TraceEvent::kCaptured)) arguments["captured"] = true;
    if (const auto graph = process_->contents.find(call.content);
        graph != process_->contents.end()) {
      name += ": " + graph->second.identity.name;
      arguments["fingerprint"] = graph->second.identity.fingerprint;
    } else if (const auto* kernel =
                   call.call() == Call::kernel ? process_->log.kernel(call.subject) : nullptr) {
      name = trace::short_kernel_name(kernel->symbol);
    }
    add_span(name, is_graph_call(call.call()) ? "graph" : "cuda", call.began, call.ended,
             call.thread, std::move(arguments));
  }

  Nanoseconds origin_;
  const trace::ProcessSummary* process_ = nullptr;
  Credentials credentials_;
  std::uint64_t ranges_ = 0;
  std::string events_;
};

}  // namespace

std::string timeline_json(const Evidence& evidence) {
  TimelineWriter writer(evidence.run().command.began.wall);
  for (const trace::Rank& rank : evidence.ranks())
    writer.add_rank(rank, evidence.run().command.ended.wall);
  return writer.text();
}

}  // namespace graphbench::audit
