#include "analysis/trace/graph_builds.h"

#include <algorithm>
#include <utility>

namespace graphbench::trace {
namespace {

/// This bounds the memory used if a program never destroys its graphs. The bodies of conditional
/// nodes need the bound too: the driver owns them, so no call shows when they are gone.
constexpr std::size_t kMostLive = 8 * kMostGraphs;

}  // namespace

void GraphBuilds::add_content(std::uint64_t hash, GraphContent content) {
  contents_[hash] = std::move(content);
}

void GraphBuilds::add(const TraceEvent& event, bool has_own_profiler) {
  const Call call = event.call();
  if (is_graph_call(call)) {
    last_call_ = event;
    last_number_ =
        call >= Call::upload && call != Call::destroy_graph ? number_of(event.subject) : 0;
  }
  if (call == Call::end_capture) return end_capture(event);
  if (call == Call::update) return update(event);
  if (event.result != 0) return;
  if (call == Call::begin_capture && open_captures_.size() < kMostLive)
    open_captures_[event.object] = event.began;
  if (call == Call::instantiate) instantiate(event);
  if (call == Call::launch && !event.has(TraceEvent::kCaptured)) launch(event, has_own_profiler);
  if (call == Call::destroy_graph) captured_.erase(event.subject);
  if (call == Call::destroy_executable) destroy(event.subject, event.began);
  if (call == Call::memory) add_memory(event);
  if (call == Call::device_time)
    build(event.detail).figures.device_time.add(static_cast<Nanoseconds>(event.amount));
  if (call == Call::repeated_instantiation)
    build(event.detail).figures.repeated_instantiation.add(event.took());
}

const GraphContent& GraphBuilds::graph_of(std::uint64_t executable) const {
  static const GraphContent unknown;
  const auto found = builds_.find(number_of(executable));
  return found != builds_.end() ? contents_.at(found->second.content) : unknown;
}

std::uint64_t GraphBuilds::content_of(const TraceEvent& event) const {
  const Call call = event.call();
  if (call == Call::instantiate) return event.amount;
  if (!is_graph_call(call) && call != Call::device_time) return 0;
  const auto found =
      builds_.find(call == Call::device_time ? event.detail : number_of(event.subject));
  return found != builds_.end() ? found->second.content : 0;
}

bool GraphBuilds::was_launched(std::uint64_t executable) const {
  const auto found = builds_.find(number_of(executable));
  return found == builds_.end() || found->second.figures.launches > 0;
}

std::uint32_t GraphBuilds::number_of(std::uint64_t executable) const {
  const auto found = numbers_by_executable_.find(executable);
  return found != numbers_by_executable_.end() ? found->second : 0;
}

GraphBuilds::Build& GraphBuilds::build(std::uint32_t number) {
  const auto found = builds_.find(number);
  return found != builds_.end() ? found->second : pool_;
}

void GraphBuilds::end_capture(const TraceEvent& event) {
  const auto open = open_captures_.extract(event.object);
  if (!open || event.subject == 0) return;
  const Nanoseconds took = std::max<Nanoseconds>(event.ended - open.mapped(), 0);
  captures_.add(took);
  if (captured_.size() == kMostLive) captured_.erase(captured_.begin());
  // Several captures may add to one graph.
  captured_[event.subject].time += took;
}

void GraphBuilds::take_capture(std::uint64_t graph, GraphSummary& figures) {
  if (const auto capture = captured_.extract(graph)) {
    figures.capture.add(capture.mapped().time);
    figures.add(capture.mapped().figures);
  }
}

void GraphBuilds::instantiate(const TraceEvent& event) {
  destroy(event.subject, event.ended);
  if (builds_.size() >= merges_at_) {
    merge_rebuilds(/*is_final=*/false);
    pool_past_limit(/*is_final=*/false);
    merges_at_ = builds_.size() + 2 * kMostGraphs;
  }
  if (contents_.contains(event.amount) && numbers_by_executable_.size() < kMostLive &&
      event.detail != 0) {
    builds_[event.detail] = {
        .content = event.amount, .built = event.ended, .last_used = event.ended};
    numbers_by_executable_[event.subject] = event.detail;
  }
  last_number_ = number_of(event.subject);
  GraphSummary& figures = build(last_number_).figures;
  take_capture(event.object, figures);
  figures.instantiate.add(event.took());
}

void GraphBuilds::launch(const TraceEvent& event, bool has_own_profiler) {
  Build& graph = build(number_of(event.subject));
  GraphSummary& figures = graph.figures;
  graph.last_used = event.began;
  if (graph.in_updates > 0) figures.updates_of_a_launch.add(std::exchange(graph.in_updates, 0));
  // The pool cannot tell its graphs apart. So a launch counts as a first launch for as long as
  // there have been fewer of those than instantiations.
  if (++figures.launches; figures.first_launch.count() < figures.instantiate.count())
    return figures.first_launch.add(event.took());
  const Nanoseconds last = std::exchange(graph.last_launch, event.began);
  if (last != 0 && &graph != &pool_) figures.interval.add(event.began - last);
  if (event.has(TraceEvent::kSampled)) return;
  figures.launch_call.add(event.took());
  std::vector<double>& latest =
      has_own_profiler ? figures.calls_after_profiler : figures.calls_before_profiler;
  if (latest.size() == GraphSummary::kLatestCalls) latest.erase(latest.begin());
  latest.push_back(static_cast<double>(event.took()));
}

// For cuGraphExecUpdate, the event's object is a graph, which may come from a capture. For the
// other updates it is a node, which matches no capture.
void GraphBuilds::update(const TraceEvent& event) {
  Build& graph = build(number_of(event.subject));
  if (event.result != 0) {
    ++graph.figures.failed_updates;
    return;
  }
  take_capture(event.object, graph.figures);
  graph.figures.update.add(event.took());
  graph.in_updates += event.took();
}

// The handle may have gone to a newer graph before the call that destroyed this one was seen.
void GraphBuilds::destroy(std::uint64_t executable, Nanoseconds moment) {
  Build& graph = build(number_of(executable));
  if (graph.built > moment) return;
  graph.is_destroyed = true;
  numbers_by_executable_.erase(executable);
}

void GraphBuilds::add_memory(const TraceEvent& event) {
  const auto capture = captured_.find(event.subject);
  GraphSummary& figures = capture != captured_.end() ? capture->second.figures
                                                     : build(number_of(event.subject)).figures;
  figures.has_memory = true;
  figures.device_bytes += static_cast<double>(static_cast<std::int64_t>(event.object));
  figures.host_bytes += static_cast<double>(static_cast<std::int64_t>(event.amount));
}

void GraphBuilds::merge_rebuilds(bool is_final) {
  if (keeps_builds_apart_) return;
  // The graphs that a later build may replace, by content and then by their last use.
  std::unordered_map<std::uint64_t, std::multimap<Nanoseconds, std::uint32_t>> finished;
  for (auto entry = builds_.begin(); entry != builds_.end();) {
    auto& [number, later] = *entry;
    if (!is_final && !later.is_destroyed) {
      ++entry;
      continue;
    }
    auto& candidates = finished[later.content];
    const bool may_be_replaced = later.is_destroyed || later.figures.launches > 0;
    const auto after = candidates.lower_bound(later.built);
    if (after == candidates.begin()) {
      if (may_be_replaced) candidates.emplace(later.last_used, number);
      ++entry;
      continue;
    }
    const std::uint32_t first = candidates.extract(std::prev(after)).mapped();
    Build& earlier = builds_.at(first);
    earlier.figures.add(later.figures);
    earlier.last_used = later.last_used;
    if (may_be_replaced) candidates.emplace(earlier.last_used, first);
    if (last_number_ == number) last_number_ = first;
    entry = builds_.erase(entry);
  }
}

void GraphBuilds::pool_past_limit(bool is_final) {
  std::size_t place = 0;
  std::erase_if(builds_, [&](const auto& entry) {
    const bool is_pooled = ++place > kMostGraphs && (is_final || entry.second.is_destroyed);
    if (is_pooled) pool_.figures.add(entry.second.figures);
    return is_pooled;
  });
}

void GraphBuilds::finish(ProcessSummary& summary) {
  if (const TraceEvent* call = summary.find_in_flight(is_graph_call))
    last_number_ = number_of(call->subject);
  merge_rebuilds(/*is_final=*/true);
  pool_past_limit(/*is_final=*/true);
  for (auto& [number, each] : builds_) {
    GraphSummary& graph = summary.graphs.emplace_back(std::move(each.figures));
    graph.number = static_cast<int>(keeps_builds_apart_ ? number : summary.graphs.size());
    graph.first_built = each.built;
    graph.identity = contents_.at(each.content).identity;
    graph.nodes = contents_.at(each.content).nodes;
    if (number == last_number_) summary.last_graph = graph.number;
  }
  if (pool_.figures.instantiate.count() + pool_.figures.launches > 0)
    summary.graphs.push_back(std::move(pool_.figures));
  summary.contents = std::move(contents_);
  summary.captures = std::move(captures_);
  summary.last_graph_call = last_call_;
}

}  // namespace graphbench::trace
