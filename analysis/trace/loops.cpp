#include "analysis/trace/loops.h"

#include <algorithm>
#include <unordered_map>

#include "support/descriptive.h"
#include "support/mixing.h"

namespace graphbench::trace {
namespace {

constexpr std::size_t kFewestPasses = 3;

/// Running totals, so that what a pass holds is the difference of two of them.
struct Totals {
  std::uint64_t keys = 0;
  std::uint32_t kernels = 0;
  std::uint32_t graphs = 0;
  std::uint32_t loads = 0;
  std::uint32_t builds = 0;
};

struct Pass {
  std::uint64_t calls = 0;
  bool loads = false;
  bool builds = false;
  bool works = false;
  bool is_usual = false;
  /// The last pass that has the same launches.
  std::size_t last_alike = 0;
};

class LoopFinder {
 public:
  explicit LoopFinder(std::span<const Work> calls) : calls_(calls) {
    totals_.reserve(calls.size());
    Totals sum;
    for (const Work& call : calls) {
      // Only launches identify a pass. Copies and waits often come from other threads, or only in
      // some steps.
      sum.keys += call.computes() ? mixed(call.key) : 0;
      sum.kernels += call.kind == Work::Kind::kernel ? 1 : 0;
      sum.graphs += call.kind == Work::Kind::graph ? 1 : 0;
      sum.loads += call.follows_load ? 1 : 0;
      sum.builds += call.follows_build ? 1 : 0;
      totals_.push_back(sum);
    }
  }

  /// A loop ends at an unusual pass, unless one of the loop's earlier passes recurs after it.
  void add_loops(const std::vector<std::uint32_t>& anchors, std::vector<Loop>& loops) const {
    const std::vector<Pass> passes = describe_passes(anchors);
    for (std::size_t first = 0; first < passes.size(); ++first) {
      if (!passes[first].is_usual) continue;
      std::size_t last = first;
      for (std::size_t pass = first; pass <= last; ++pass) {
        if (passes[pass].is_usual) last = std::max(last, passes[pass].last_alike);
        if (pass == last && pass + 1 < passes.size() && passes[pass + 1].is_usual) ++last;
      }
      add_loop(std::span(passes).subspan(first, last + 1 - first),
               std::span(anchors).subspan(first, last + 2 - first), loops);
      first = last;
    }
  }

 private:
  [[nodiscard]] std::vector<Pass> describe_passes(const std::vector<std::uint32_t>& anchors) const {
    std::vector<Pass> passes;
    std::unordered_map<std::uint64_t, std::pair<std::size_t, std::size_t>> first_and_last;
    for (std::size_t pass = 0; pass + 1 < anchors.size(); ++pass) {
      const Totals& before = totals_[anchors[pass]];
      const Totals& after = totals_[anchors[pass + 1]];
      // A pass counts as set-up if it only copies, or if it builds graphs and launches none.
      const bool works = after.graphs > before.graphs ||
                         (after.kernels > before.kernels && after.builds == before.builds);
      passes.push_back({after.keys - before.keys, after.loads > before.loads,
                        after.builds > before.builds, works, works});
      if (works)
        first_and_last.try_emplace(passes.back().calls, pass, pass).first->second.second = pass;
    }
    for (Pass& pass : passes) {
      if (!pass.is_usual) continue;
      const auto [first, last] = first_and_last.at(pass.calls);
      pass.is_usual = first != last;
      pass.last_alike = last;
    }
    return passes;
  }

  /// Whether the host makes no call in this pass for longer than the rest of the loop takes.
  [[nodiscard]] bool has_long_pause(std::span<const std::uint32_t> anchors,
                                    std::size_t pass) const {
    const Nanoseconds rest = calls_[anchors.back()].ended - calls_[anchors[pass + 1]].ended;
    for (std::uint32_t place = anchors[pass]; place < anchors[pass + 1]; ++place) {
      if (calls_[place + 1].began - calls_[place].ended > rest) return true;
    }
    return false;
  }

  /// Returns how many leading passes are warm-up. Warm-up lasts while code is loaded every few
  /// passes, unless that never stops. It also lasts until an early long pause, as when the program
  /// waits for its first request.
  [[nodiscard]] std::size_t warm_up_passes(std::span<const Pass> passes,
                                           std::span<const std::uint32_t> anchors) const {
    constexpr std::size_t kFewPasses = 8;
    // A program may try each graph once as it builds them.
    const auto built = std::ranges::find(passes, false, &Pass::builds);
    const bool builds_first = built - passes.begin() < passes.end() - built &&
                              std::ranges::none_of(built, passes.end(), &Pass::builds);
    const std::size_t after_builds = builds_first ? built - passes.begin() : 0;
    std::vector<std::size_t> loads;
    const auto first_after_warm_up = [&](std::size_t last_that_may_load) {
      std::size_t first = after_builds;
      for (std::size_t pass = first; pass < passes.size() && pass <= first + passes.size() / 10;
           ++pass) {
        const bool is_loading = passes[pass].loads && pass <= last_that_may_load;
        const bool is_early = pass <= first + (passes.size() - first) / 10;
        const bool warms_up =
            is_loading ? pass <= first + kFewPasses : is_early && has_long_pause(anchors, pass);
        if (is_loading && warms_up) loads.push_back(pass);
        if (warms_up || (pass == first && !passes[pass].is_usual)) first = pass + 1;
      }
      return first;
    };
    const std::size_t first = first_after_warm_up(passes.size());
    return goes_on_until(loads, passes.size()) ? first_after_warm_up(after_builds) : first;
  }

  void add_loop(std::span<const Pass> passes, std::span<const std::uint32_t> anchors,
                std::vector<Loop>& loops) const {
    const std::size_t first = warm_up_passes(passes, anchors);
    std::vector<double> times;
    std::vector<std::uint32_t> working;
    std::size_t usual_calls = 0;
    for (std::size_t pass = first; pass < passes.size(); ++pass) {
      if (passes[pass].works) working.push_back(anchors[pass + 1]);
      if (!passes[pass].is_usual) continue;
      usual_calls += anchors[pass + 1] - anchors[pass];
      times.push_back(
          static_cast<double>(calls_[anchors[pass + 1]].ended - calls_[anchors[pass]].ended));
    }
    const std::size_t count = passes.size() - first;
    if (times.size() < kFewestPasses || 2 * times.size() < count ||
        2 * usual_calls < anchors.back() - anchors[first])
      return;
    loops.push_back({calls_[anchors.front()].key,
                     {anchors.begin() + static_cast<std::ptrdiff_t>(first), anchors.end()},
                     std::move(working),
                     median(times) * static_cast<double>(count)});
  }

  std::span<const Work> calls_;
  std::vector<Totals> totals_;
};

}  // namespace

bool goes_on_until(std::span<const std::size_t> places, std::size_t end) {
  if (places.size() < kFewestPasses) return false;
  std::size_t longest = 0;
  for (std::size_t each = 1; each < places.size(); ++each)
    longest = std::max(longest, places[each] - places[each - 1]);
  return end - places.back() <= 2 * longest;
}

std::vector<Loop> find_loops(std::span<const Work> calls) {
  // Anchors are kept in the order of their first calls, because keys differ between processes.
  std::vector<std::vector<std::uint32_t>> places;
  std::unordered_map<std::uint64_t, std::size_t> index;
  for (std::uint32_t place = 0; place < calls.size(); ++place) {
    const auto [entry, is_new] = index.try_emplace(calls[place].key, places.size());
    if (is_new) places.emplace_back();
    places[entry->second].push_back(place);
  }
  const LoopFinder finder(calls);
  std::vector<Loop> loops;
  for (const std::vector<std::uint32_t>& anchors : places) {
    if (anchors.size() > kFewestPasses) finder.add_loops(anchors, loops);
  }
  return loops;
}

}  // namespace graphbench::trace
