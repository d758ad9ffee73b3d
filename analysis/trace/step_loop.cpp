#include "analysis/trace/step_loop.h"

#include <cmath>
#include <unordered_map>
#include <utility>

#include "analysis/trace/step_bounds.h"
#include "support/descriptive.h"

namespace graphbench::trace {
namespace {

double shared_calls(const Loop& one, const Loop& other) {
  return static_cast<double>(std::min(one.last(), other.last())) -
         std::max(one.first(), other.first());
}

Nest main_nest(const std::vector<Loop>& loops) {
  const Loop& last = main_loop(loops, [](const Loop& loop) { return loop.last(); });
  const Loop& widest = *std::ranges::max_element(loops, {}, [&](const Loop& loop) {
    // A loop of the start, such as a search for the fastest kernel, may run on into the steps.
    return std::pair(shared_calls(loop, last) > 0 && 2 * loop.usual_time >= last.usual_time,
                     shared_calls(loop, loop));
  });
  Nest nest;
  for (const Loop& loop : loops) {
    // An outer loop misses parts of its first and last passes, and a pass of warm-up, so it is
    // credited with three more passes.
    const double covered =
        shared_calls(loop, widest) * (1 + 3 / static_cast<double>(loop.passes()));
    if (covered >= 0.95 * shared_calls(widest, widest)) nest.push_back(&loop);
  }
  std::ranges::stable_sort(nest, {}, &Loop::passes);
  return nest;
}

std::ptrdiff_t graphs_in(Calls calls, const Loop& loop) {
  return std::ranges::count(calls.subspan(loop.first(), loop.last() - loop.first()),
                            Work::Kind::graph, &Work::kind);
}

/// Whether most launches of a graph repeat an earlier one of their pass: the same executable graph,
/// or one of the same structure after a wait.
bool repeats_graphs(Calls calls, const Loop& loop) {
  std::unordered_map<std::uint32_t, std::size_t> last_places;
  std::unordered_map<std::uint64_t, std::size_t> last_places_by_key;
  std::size_t pass_began = loop.first();
  std::size_t last_wait = 0;
  std::ptrdiff_t balance = 0;
  for (std::size_t place = loop.first() + 1; place <= loop.last(); ++place) {
    const Work& call = calls[place];
    if (call.waits()) last_wait = place;
    if (call.kind == Work::Kind::graph) {
      const std::size_t same = std::exchange(last_places[call.executable], place);
      const std::size_t alike = std::exchange(last_places_by_key[call.key], place);
      balance += same > pass_began || (alike > pass_began && alike < last_wait) ? 1 : -1;
    }
    if (call.key == loop.key) pass_began = place;
  }
  return balance > 0;
}

/// The calls after the anchor that opens the pass, up to and including the one that closes it.
Calls calls_of_pass(Calls calls, const Loop& loop, std::size_t pass) {
  return calls.subspan(loop.anchors[pass] + 1, loop.anchors[pass + 1] - loop.anchors[pass]);
}

bool waits_in_each_pass(Calls calls, const Loop& loop) {
  for (std::size_t pass = 0; pass < loop.passes(); ++pass) {
    if (std::ranges::none_of(calls_of_pass(calls, loop, pass), &Work::waits)) return false;
  }
  return true;
}

/// For each pass of `loop`, counts the passes of `inner` in it that launch a kernel or a graph.
std::vector<double> inner_passes(const Loop& loop, const Loop& inner) {
  std::vector<double> counts;
  auto before = std::ranges::upper_bound(inner.working_anchors, loop.first());
  for (const std::uint32_t anchor : std::span(loop.anchors).subspan(1)) {
    const auto after = std::upper_bound(before, inner.working_anchors.end(), anchor);
    counts.push_back(static_cast<double>(after - std::exchange(before, after)));
  }
  return counts;
}

/// Whether the anchor of `loop` only replaces another kernel in some passes of `inner`, and every
/// pass of `inner` waits. That happens when a library chooses its kernel by the size and alignment
/// of the data.
bool is_variant_in(Calls calls, const Loop& loop, const Loop& inner) {
  if (calls[loop.first()].kind != Work::Kind::kernel || !calls[inner.first()].computes() ||
      2 * inner.passes() < 3 * loop.passes() || !waits_in_each_pass(calls, inner))
    return false;
  std::vector<double> with_anchor;
  std::vector<double> without;
  for (std::size_t pass = 0; pass < inner.passes(); ++pass) {
    const Calls own = calls_of_pass(calls, inner, pass);
    (std::ranges::count(own, loop.key, &Work::key) > 0 ? with_anchor : without)
        .push_back(static_cast<double>(own.size()));
  }
  return !with_anchor.empty() && !without.empty() && median(with_anchor) == median(without);
}

/// Whether the anchor of `loop` comes in only some passes of `inner`. Those of `inner` are then the
/// steps.
bool skips_steps(Calls calls, const Loop& loop, const Loop& inner) {
  const std::vector<double> counts = inner_passes(loop, inner);
  const double usual = median(counts);
  // A kernel that only one size of batch uses comes in bursts.
  if (usual >= 1 && mean(counts) > 1.5 * usual) return true;
  if (!calls[loop.first()].computes() && calls[inner.first()].computes() &&
      quantile(counts, 0.1) >= 1) {
    // A copy or a wait that comes at no fixed interval depends on timing, as with a second thread.
    if (4 * std::ranges::count(counts, usual) < 3 * std::ssize(counts)) return true;
    // Some steps wait in another way, as those do that read the loss.
    if (usual == 1 && mean(counts) > 1 && waits_in_each_pass(calls, inner)) return true;
  }
  // If many steps are one graph and one wait, then other work between two waits is a step too. But
  // if the anchor is a kernel, a rare pass with many waits is one long step, such as a prefill.
  const double most = quantile(counts, calls[loop.first()].kind == Work::Kind::graph ? 1 : 0.9);
  return calls[loop.first()].computes() && calls[inner.first()].waits() &&
         quantile(counts, 0.1) == 1 && most > 1 && 2 * graphs_in(calls, loop) > std::ssize(counts);
}

/// How many passes of `loop` lie within `span`.
std::ptrdiff_t passes_within(const Loop& loop, const Loop& span) {
  return std::ranges::lower_bound(loop.anchors, span.last()) -
         std::ranges::lower_bound(loop.anchors, span.first());
}

/// Whether a kernel or a graph comes once in each pass for most of the loop, as an optimizer does
/// until the evaluation begins.
bool has_own_work(Calls calls, const std::vector<Loop>& loops, const Loop& loop) {
  return std::ranges::any_of(loops, [&](const Loop& other) {
    const auto passes = static_cast<std::ptrdiff_t>(other.passes());
    return calls[other.first()].computes() && 2 * other.passes() > loop.passes() &&
           std::abs(passes_within(loop, other) - passes) <= 1;
  });
}

/// Whether `loop` adds only a copy or a wait to an inner loop, as when a program reports or takes
/// the time every so many steps.
bool only_reports(Calls calls, const std::vector<Loop>& loops, const Nest& nest, const Loop& loop) {
  bool copies = false;
  bool has_inner_work = false;
  bool has_inner_graph = false;
  bool has_inner_copy = false;
  bool has_inner_wait = false;
  for (const Loop* other : nest) {
    const Work& anchor = calls[other->first()];
    const bool is_inner = 2 * other->passes() > 3 * loop.passes();
    if (anchor.kind < Work::Kind::copy && !is_inner) return false;
    has_inner_work |= anchor.computes();
    has_inner_graph |= anchor.kind == Work::Kind::graph;
    (is_inner ? has_inner_copy : copies) |= anchor.kind == Work::Kind::copy;
    has_inner_wait |= is_inner && anchor.waits();
  }
  // An inner loop that copies may be reading whether to go on, and is then part of one step. One
  // that launches no graph or does not wait may be a model's layers.
  return has_inner_work && (copies || (has_inner_graph && has_inner_wait && !has_inner_copy)) &&
         !has_own_work(calls, loops, loop);
}

const Loop& choose_level(Calls calls, const std::vector<Loop>& loops, const Nest& nest) {
  for (const Loop* loop : nest) {
    const Work::Kind anchor = calls[loop->first()].kind;
    // Graphs that repeat within a pass are normally the steps. But if the outer loop has a graph or
    // a wait of its own, they are a loop that the host drives within one step.
    // JAX waits through a host function.
    const bool may_repeat_graphs = anchor == Work::Kind::graph || anchor == Work::Kind::idle_wait ||
                                   anchor == Work::Kind::host_function;
    const auto has_the_steps = [&](const Loop* inner) {
      return skips_steps(calls, *loop, *inner) || is_variant_in(calls, *loop, *inner);
    };
    if (!only_reports(calls, loops, nest, *loop) && std::ranges::none_of(nest, has_the_steps) &&
        (may_repeat_graphs || !repeats_graphs(calls, *loop)))
      return *loop;
  }
  return *nest.back();
}

/// A step that is one graph has so few calls that a loop of only the eager steps can cover nearly
/// all calls. This returns a loop that has the passes of `loop` and the graph steps too, if there
/// is one.
const Loop& with_graph_steps(Calls calls, const Nest& nest, const Loop& loop) {
  const Loop* widest = &loop;
  for (const Loop* other : nest) {
    const std::ptrdiff_t shared = passes_within(*other, loop);
    const std::ptrdiff_t added = static_cast<std::ptrdiff_t>(other->passes()) - shared;
    if (other->passes() > widest->passes() + 2 &&
        std::abs(shared - static_cast<std::ptrdiff_t>(loop.passes())) <= 1 &&
        graphs_in(calls, *other) - graphs_in(calls, loop) + 2 >= added)
      widest = other;
  }
  return *widest;
}

/// With no graph and no wait, a short loop may as well be the layers of a model that runs once.
bool may_be_steps(Calls calls, const Loop& innermost) {
  constexpr std::size_t kMostLayers = 128;
  return innermost.passes() > kMostLayers ||
         std::ranges::any_of(
             calls.subspan(innermost.first(), innermost.last() - innermost.first()),
             [](const Work& call) { return call.waits() || call.kind == Work::Kind::graph; });
}

}  // namespace

std::optional<StepLoop> find_step_loop(Calls calls) {
  constexpr std::size_t kFewestSteps = 5;
  const std::vector<Loop> loops = find_loops(calls);
  if (loops.empty()) return std::nullopt;
  const Nest nest = main_nest(loops);
  if (!may_be_steps(calls, *nest.back())) return std::nullopt;
  const Loop& loop = with_graph_steps(calls, nest, choose_level(calls, loops, nest));
  const Steps steps = bound_steps(calls, nest, loop);
  if (steps.count < kFewestSteps) return std::nullopt;
  return StepLoop{steps, loop.key, loop.usual_time};
}

}  // namespace graphbench::trace
