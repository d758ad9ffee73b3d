// Graphs, memory and streams that keep growing.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/audit/fixes.h"
#include "support/display.h"

namespace graphbench::audit {
namespace {

enum class Resource { executable, graph, device_memory, pinned_memory, stream };

std::optional<Resource> resource_made_by(const trace::LoggedCall& call) {
  if (call.call() == Call::instantiate) return Resource::executable;
  if (call.call() == Call::end_capture) return Resource::graph;
  if (call.call() == Call::pin) return Resource::pinned_memory;
  if (call.call() != Call::allocate) return std::nullopt;
  return call.info().name.starts_with("cuStream") ? Resource::stream : Resource::device_memory;
}

bool is_memory(Resource resource) {
  return resource == Resource::device_memory || resource == Resource::pinned_memory;
}

struct Growth {
  /// What is made minus what is released, in each quarter of the steps. Memory counts in bytes, and
  /// anything else by number.
  std::array<double, 4> by_quarter{};
  std::int64_t count = 0;
  /// The calls in the steps that made something which is still alive when the steps end.
  std::set<const trace::LoggedCall*> kept;
  /// The executable graphs that the last quarter launches, but that were built before it.
  std::set<const trace::LoggedCall*> reused;

  /// `sign` is 1 as the call makes it, and -1 as it is released.
  void add(const trace::LoggedCall& maker, int sign, std::size_t quarter) {
    const std::uint64_t bytes = is_memory(*resource_made_by(maker)) ? maker.amount : 0;
    by_quarter.at(quarter) += sign * std::max(static_cast<double>(bytes), 1.0);
    count += sign;
    if (sign > 0) kept.insert(&maker);
    if (sign < 0) kept.erase(&maker);
  }

  [[nodiscard]] double total() const {
    return std::accumulate(by_quarter.begin(), by_quarter.end(), 0.0);
  }

  /// Whether this is a leak and not a cache that fills up. A cache grows ever more slowly, and what
  /// it holds is used again.
  [[nodiscard]] bool goes_on() const {
    constexpr std::int64_t kFewest = 8;
    return count >= kFewest && trace::is_sustained(by_quarter) &&
           by_quarter.back() >= total() / 8 && 4 * reused.size() < kept.size();
  }
};

std::map<Resource, Growth> follow_resources(const SteadyPhase& steady) {
  std::array<Nanoseconds, 4> quarters{};
  for (std::size_t quarter = 0; quarter < quarters.size(); ++quarter)
    quarters.at(quarter) = steady.bounds[std::max<std::size_t>(quarter * steady.steps() / 4, 1)];
  std::map<Resource, Growth> growths;
  std::unordered_map<std::uint64_t, const trace::LoggedCall*> live;
  // A capture into an existing graph, such as a loop's body, makes no new graph that could leak.
  bool is_own_graph = true;
  for (const trace::LoggedCall& call : steady.process.log.calls()) {
    const Call kind = call.call();
    if (kind == Call::begin_capture)
      is_own_graph = call.function == function_id("cuStreamBeginCapture");
    if (call.result != 0 || call.subject == 0 || call.has(TraceEvent::kCaptured) ||
        call.began >= steady.bounds.back() || (kind == Call::end_capture && !is_own_graph))
      continue;
    const std::ptrdiff_t quarter =
        std::ranges::upper_bound(quarters, call.began) - quarters.begin() - 1;
    const auto count = [&](const trace::LoggedCall& maker, int sign) {
      if (quarter >= 0) growths[*resource_made_by(maker)].add(maker, sign, quarter);
    };
    const auto known = live.find(call.subject);
    const bool is_made = resource_made_by(call).has_value();
    if (known != live.end() && kind == Call::launch && quarter == 3 &&
        known->second->began < quarters.back())
      growths[Resource::executable].reused.insert(known->second);
    // A handle that is given out again has been released, even if no call showed that.
    if (known != live.end() && (is_made || kind == Call::free || kind == Call::destroy_graph ||
                                kind == Call::destroy_executable))
      count(*live.extract(known).mapped(), -1);
    if (is_made) count(*(live[call.subject] = &call), 1);
  }
  return growths;
}

std::string leak_text(Resource resource, const Growth& growth, std::size_t steps) {
  const auto count = static_cast<std::uint64_t>(growth.count);
  if (is_memory(resource)) {
    return fmt::format("{} memory keeps growing: {} in {} over {}.",
                       resource == Resource::device_memory ? "Device" : "Pinned",
                       bytes_text(growth.total()), many(count, "allocation"), many(steps, "step"));
  }
  static const std::map<Resource, const char*> names = {{Resource::executable, "executable graph"},
                                                        {Resource::graph, "captured graph"},
                                                        {Resource::stream, "stream"}};
  return fmt::format("Live {0}s keep growing: {1} more are made than destroyed over {2}.",
                     names.at(resource), fmt::group_digits(count), many(steps, "step"));
}

std::string leak_advice(const SteadyPhase& steady, Resource resource) {
  if (resource == Resource::executable) {
    return advice_for(steady, {{"",
                                "Each holds memory on the host and the GPU. Bound their cache, and "
                                "call cudaGraphExecDestroy on those that leave it."},
                               {"PyTorch",
                                "Each holds memory on the host and the GPU. Drop the CUDAGraphs "
                                "that are no longer used, or pad the input to a few shapes."}});
  }
  if (resource == Resource::graph)
    return "Call cudaGraphDestroy once a graph has been instantiated.";
  if (resource == Resource::stream) return "Make the streams once, and reuse them.";
  return advice_for(steady, {{"", "Free it, or allocate it once before the steps begin."},
                             {"PyTorch",
                              "Look for a list or a cache that keeps a tensor from each step. Keep "
                              "loss.item() or a copy on the host in its place."}});
}

}  // namespace

void propose_for_leaks(const SteadyPhase& steady, Fixes& fixes) {
  for (const auto& entry : follow_resources(steady)) {
    const auto& [resource, growth] = entry;
    if (!growth.goes_on()) continue;
    Fix fix{.finding = {.kind = "leak",
                        .count = static_cast<std::uint64_t>(growth.count),
                        .text = leak_text(resource, growth, steady.steps()),
                        .advice = leak_advice(steady, resource)},
            .least_share = 0,
            .predicts = false};
    for (const trace::LoggedCall* call : growth.kept) fix.sites.add(*call);
    if (resource == Resource::executable || resource == Resource::graph) {
      fix.finding.text += " The time is that of building them.";
      fix.apply = [&steady](Operations& operations) { remove_builds(steady.builds, operations); };
      fix.shares_its_time = true;
    } else {
      fix.apply = [kept = growth.kept](Operations& operations) {
        for (Operation& each : operations) {
          if (kept.contains(each.call)) each.remove_call();
        }
      };
    }
    fixes.push_back(std::move(fix));
  }
}

}  // namespace graphbench::audit
