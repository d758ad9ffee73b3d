// Waits after which the GPU has nothing to do.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "analysis/audit/fixes.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/mixing.h"

namespace graphbench::audit {
namespace {

/// The operations between two that compute, if the host waits in any of them.
struct Interruption {
  std::size_t begin = 0;
  std::size_t end = 0;
  /// The step of the work that comes before the interruption.
  std::uint32_t step = 0;
  /// The first copy for which the host waits. Null if there is none.
  const trace::LoggedCall* copy = nullptr;
  /// The index of its last wait that follows no copy, and so is one that the program asked for. It
  /// is 0 if there is none.
  std::size_t last_deliberate = 0;
  /// The host's own time from its first wait until the GPU has work again.
  double idle = 0;
  /// A digest of the work since the interruption before, and how many calls that took.
  std::uint64_t work = 0;
  std::size_t launches = 0;
};

using Interruptions = std::vector<Interruption>;

/// Whether this is a wait in its own right, and not part of building a graph or of freeing memory.
bool is_own_wait(const Operation& operation) {
  return operation.waits() &&
         (operation.activity == HostActivity::waiting || operation.kind == Call::host_function);
}

bool may_reach_host(const Operation& operation) {
  return operation.copies() && !operation.call->info().name.starts_with("cuMemcpyDtoD");
}

/// Fills in an interruption whose `begin` and `end` are set. Returns whether the host waits in it.
bool describe_waits(const Operations& operations, Interruption& interruption) {
  const trace::LoggedCall* copy = nullptr;
  bool has_waited = false;
  bool awaits_function = false;
  for (std::size_t place = interruption.begin; place < interruption.end; ++place) {
    const Operation& each = operations[place];
    interruption.idle += has_waited ? each.gap : 0;
    if (may_reach_host(each)) copy = each.call;
    if (!is_own_wait(each)) continue;
    has_waited = true;
    awaits_function |= each.kind == Call::host_function;
    if (copy == nullptr && !awaits_function) interruption.last_deliberate = place;
    if (interruption.copy == nullptr) interruption.copy = copy;
    // A copy that blocks is usually followed by a wait, which is then part of it.
    if (!each.copies()) copy = nullptr;
  }
  // JAX waits for a host function, and only then starts the copy that it was asked for.
  if (awaits_function && interruption.copy == nullptr) interruption.copy = copy;
  if (interruption.end < operations.size()) interruption.idle += operations[interruption.end].gap;
  return has_waited;
}

Interruptions find_interruptions(const Operations& operations) {
  Interruptions found;
  Interruption next;
  for (std::size_t place = 0; place <= operations.size(); ++place) {
    if (place < operations.size() && !operations[place].computes()) continue;
    next.end = place;
    if (next.launches > 0 && describe_waits(operations, next))
      found.push_back(std::exchange(next, {}));
    if (place == operations.size()) break;
    const Operation& each = operations[place];
    const std::uint64_t which = each.kind == Call::launch ? each.call->content : each.call->subject;
    next = {.begin = place + 1,
            .step = each.step,
            .work = mixed(next.work, which),
            .launches = next.launches + 1};
  }
  return found;
}

void remove_waits(const Interruption& interruption, Operations& operations) {
  for (std::size_t place = interruption.begin; place < interruption.end; ++place) {
    Operation& each = operations[place];
    if (!is_own_wait(each)) continue;
    // Time that no known work explains may be that of work on another stream, and so it stays.
    const double unexplained =
        std::max(each.took - static_cast<double>(each.call->stalled) - 2 * kPlainLaunch, 0.0);
    each.took =
        each.role == Operation::Role::work ? kPlainLaunch : static_cast<double>(each.call->stalled);
    if (each.awaits != Operation::Awaited::event) {
      each.role = Operation::Role::work;
      each.correction += unexplained;
    }
    each.awaits = Operation::Awaited::nothing;
  }
}

/// Edits one trip as if a WHILE node ran it. The host's part is removed, and the GPU takes a little
/// time to test the condition.
void run_trip_in_while_node(const Interruption& interruption, Operations& operations) {
  constexpr double kTestOfCondition = 3000;
  for (std::size_t place = interruption.begin; place < interruption.end; ++place) {
    operations[place].remove_call();
    operations[place].gap = 0;
  }
  for (std::size_t place = interruption.end;
       place < operations.size() && !operations[place].waits(); ++place) {
    Operation& each = operations[place];
    if (may_reach_host(each)) break;
    each.gap = each.took = 0;
    each.pause = place == interruption.end ? kTestOfCondition : std::min(each.pause, kPauseInGraph);
  }
}

std::string copy_text(const Interruptions& interruptions) {
  std::map<std::string, std::size_t> counts;
  for (const Interruption& each : interruptions) {
    if (each.copy == nullptr) {
      ++counts[""];
      continue;
    }
    const std::string_view name = each.copy->info().name;
    const char* direction = name.find("toH") != std::string_view::npos ? " to the host" : "";
    if (name.find("Hto") != std::string_view::npos) direction = " to the GPU";
    ++counts[fmt::format(" for a copy{}{}",
                         each.copy->amount > 0 ? " of " + many(each.copy->amount, "byte") : "",
                         direction)];
  }
  return commonest(counts);
}

std::string wait_advice(const SteadyPhase& steady, const std::string& copy) {
  if (copy.empty())
    return "Leave the wait out: a stream runs its work in order, and cudaStreamWaitEvent orders "
           "two streams.";
  if (copy.ends_with("GPU")) {
    return advice_for(
        steady, {{"", "Copy from pinned memory with cudaMemcpyAsync, and do not wait for it."},
                 {"PyTorch",
                  "Make that tensor once, or copy it from pinned memory with non_blocking=True."}});
  }
  return advice_for(
      steady,
      {{"", "Copy it to pinned memory, and read it a step later or less often."},
       {"PyTorch",
        "Keep the value on the GPU, or read it a step later or less often. item(), cpu(), "
        "nonzero() and an `if` on a tensor all wait."},
       {"JAX", "Read the value a step later, after copy_to_host_async(), or less often."},
       {"Numba",
        "Pass device arrays. Numba copies a NumPy array to the GPU and back at each launch."}});
}

Fix fix_for_waits(const SteadyPhase& steady, const Interruptions& chosen,
                  void (*edit)(const Interruption&, Operations&)) {
  const std::string copy = copy_text(chosen);
  Fix fix{{.kind = "sync",
           .count = chosen.size(),
           .text = fmt::format("The host waits {}{}, and the GPU then idles.",
                               frequency_text(chosen.size(), steady.steps()),
                               copy.empty() ? " for the GPU" : copy),
           .advice = wait_advice(steady, copy)}};
  for (const Interruption& each : chosen) {
    // The first wait is the one that lets the GPU run dry.
    const auto first =
        std::ranges::find_if(std::span(steady.operations).subspan(each.begin), is_own_wait);
    fix.sites.add(*first->call, each.idle + kWakeUp);
  }
  fix.apply = [chosen, edit](Operations& operations) {
    for (const Interruption& each : chosen) edit(each, operations);
  };
  return fix;
}

/// Whether the host drives a loop: most interruptions read a flag, after the same few launches as
/// the interruption before.
bool drive_a_loop(const Interruptions& within_steps, std::size_t steps) {
  constexpr std::size_t kLargestFlag = 8;
  constexpr std::size_t kLongestTrip = 32;
  std::size_t trips = 0;
  for (std::size_t index = 1; index < within_steps.size(); ++index) {
    const Interruption& each = within_steps[index];
    const bool reads_flag = each.copy != nullptr && each.copy->amount <= kLargestFlag &&
                            each.copy->info().name.find("Hto") == std::string_view::npos;
    trips +=
        reads_flag && each.launches <= kLongestTrip && each.work == within_steps[index - 1].work
            ? 1
            : 0;
  }
  return trips >= steps && 2 * trips > within_steps.size();
}

void propose_for_waits_within_steps(const SteadyPhase& steady, const Interruptions& chosen,
                                    Fixes& fixes) {
  const bool is_loop = drive_a_loop(chosen, steady.steps());
  Fix& fix = fixes.emplace_back(
      fix_for_waits(steady, chosen, is_loop ? run_trip_in_while_node : remove_waits));
  // One graph and a wait that the program asks for may as well be a step of its own.
  if (std::ranges::all_of(chosen, [&](const Interruption& each) {
        return each.last_deliberate != 0 && each.launches == 1 &&
               steady.operations[each.begin - 1].kind == Call::launch;
      }))
    fix.least_share = kLeastShareOfUsual;
  if (!is_loop) return;
  fix.finding.text = "The host drives a loop. " + fix.finding.text;
  fix.finding.advice = advice_for(
      steady,
      {{"", "Put the loop's body in a WHILE node, and end it with cudaGraphSetConditional."},
       {"PyTorch", "Capture several trips as one graph, and test the condition only after those."},
       {"JAX",
        "Give the loop a fixed number of trips with lax.scan, or let XLA make a WHILE node: "
        "XLA_FLAGS=--xla_gpu_enable_command_buffer=+WHILE."}});
}

/// The last wait of a step does no harm. An earlier wait after the same work does, because it keeps
/// the host from working while the GPU runs.
void propose_for_early_waits(const SteadyPhase& steady, const Interruptions& last_of_steps,
                             Fixes& fixes) {
  Interruptions chosen;
  for (const Interruption& whole : last_of_steps) {
    Interruption early{.begin = whole.begin, .end = whole.last_deliberate};
    if (whole.last_deliberate != 0 && describe_waits(steady.operations, early))
      chosen.push_back(early);
  }
  if (!chosen.empty())
    fixes.emplace_back(fix_for_waits(steady, chosen, remove_waits)).least_share =
        kLeastShareOfUsual;
}

/// A wait at the end of a step is normal, unless it is for a copy and leaves the GPU idle for long.
void propose_for_last_waits(const SteadyPhase& steady, Interruptions chosen, Fixes& fixes) {
  constexpr double kUsualIdle = 50 * kMicrosecond;
  constexpr double kLeastShareOfShortIdle = 1.0 / 3;
  std::erase_if(chosen, [](const Interruption& each) {
    return each.last_deliberate != 0 || each.copy == nullptr;
  });
  if (chosen.empty()) return;
  std::vector<double> idle;
  for (const Interruption& each : chosen) idle.push_back(each.idle);
  fixes.emplace_back(fix_for_waits(steady, chosen, remove_waits)).least_share =
      median(std::move(idle)) > kUsualIdle ? kLeastShareOfUsual : kLeastShareOfShortIdle;
}

}  // namespace

void propose_for_waits(const SteadyPhase& steady, Fixes& fixes) {
  const Interruptions all = find_interruptions(steady.operations);
  Interruptions within_steps;
  Interruptions last_of_steps;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool is_last = index + 1 == all.size() || all[index + 1].step != all[index].step;
    (is_last ? last_of_steps : within_steps).push_back(all[index]);
  }
  if (!within_steps.empty()) propose_for_waits_within_steps(steady, within_steps, fixes);
  propose_for_early_waits(steady, last_of_steps, fixes);
  propose_for_last_waits(steady, std::move(last_of_steps), fixes);
}

}  // namespace graphbench::audit
