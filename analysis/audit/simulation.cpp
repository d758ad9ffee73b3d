#include "analysis/audit/simulation.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "analysis/trace/covered_time.h"

namespace graphbench::audit {
namespace {

template <typename Value>
Value& grown_to(std::vector<Value>& values, std::size_t index) {
  if (index >= values.size()) values.resize(index + 1);
  return values[index];
}

class Simulation {
 public:
  double host = 0;

  /// Advances the host to the moment when the stream gets the operation. A call that waits hands
  /// over its work at once, and any other call does so when it returns.
  void begin(const Operation& operation) {
    host += operation.gap + (operation.waits() ? 0 : operation.took);
  }

  /// Returns when the operation would end on its stream.
  double end_on_stream(const Operation& operation) {
    double ready = std::max(stream_end(operation.stream), host);
    if (operation.role == Operation::Role::await_event)
      ready = std::max(ready, grown_to(events_, operation.event));
    return ready + operation.pause + operation.work + operation.correction;
  }

  void enqueue(const Operation& operation) {
    if (operation.role == Operation::Role::nothing) return;
    const double end = end_on_stream(operation);
    stream_end(operation.stream) = end;
    if (operation.role == Operation::Role::record_event) grown_to(events_, operation.event) = end;
    unawaited_.push_back(operation.stream);
  }

  /// Returns how long the host waits.
  double wait(const Operation& operation) {
    double ready = host;
    if (operation.awaits == Operation::Awaited::stream) ready = stream_end(operation.stream);
    if (operation.awaits == Operation::Awaited::event) ready = grown_to(events_, operation.event);
    if (operation.awaits == Operation::Awaited::device) {
      for (const std::uint32_t stream : unawaited_) ready = std::max(ready, stream_end(stream));
      unawaited_.clear();
    }
    const double waited = std::max(ready - host, 0.0);
    host += waited;
    return waited;
  }

  /// Returns how long the host waits.
  double run(const Operation& operation) {
    begin(operation);
    enqueue(operation);
    if (!operation.waits()) return 0;
    const double waited = wait(operation);
    host += operation.took;
    return waited;
  }

  double& stream_end(std::uint32_t stream) { return grown_to(streams_, stream); }

 private:
  std::vector<double> streams_;
  std::vector<double> events_;
  /// The streams of the operations since the last wait for the whole device.
  std::vector<std::uint32_t> unawaited_;
};

/// What a wait shows of an operation's end on its stream.
struct Deadline {
  double latest = std::numeric_limits<double>::infinity();
  /// When the wait began, if it waited for this very operation.
  double awaited_from = std::numeric_limits<double>::infinity();
};

std::vector<Deadline> find_deadlines(const Operations& operations) {
  std::vector<Deadline> deadlines(operations.size());
  // These hold an operation's index plus one, so that 0 means none.
  std::vector<std::size_t> last_on_stream;
  std::vector<std::size_t> last_record;
  std::vector<std::size_t> unawaited;
  double now = 0;
  for (std::size_t place = 0; place < operations.size(); ++place) {
    const Operation& each = operations[place];
    const double began = now + each.gap;
    now = began + each.took;
    if (each.role != Operation::Role::nothing)
      unawaited.push_back(grown_to(last_on_stream, each.stream) = place + 1);
    if (each.role == Operation::Role::record_event) grown_to(last_record, each.event) = place + 1;
    const double latest = std::max(began, now - kWakeUp - static_cast<double>(each.call->stalled));
    const auto bound = [&](std::size_t after, bool is_awaited) {
      if (after == 0 || deadlines[after - 1].latest <= latest) return;
      deadlines[after - 1].latest = latest;
      // Freeing memory takes long with an idle GPU too.
      if (is_awaited && each.kind != Call::free) deadlines[after - 1].awaited_from = began;
    };
    if (each.awaits == Operation::Awaited::stream)
      bound(grown_to(last_on_stream, each.stream), true);
    if (each.awaits == Operation::Awaited::event) bound(grown_to(last_record, each.event), true);
    if (each.awaits != Operation::Awaited::device) continue;
    for (const std::size_t after : unawaited) {
      if (after == last_on_stream[operations[after - 1].stream])
        bound(after, after == unawaited.back());
    }
    unawaited.clear();
  }
  return deadlines;
}

/// Work with no measured time is taken to be short, unless the wait after it is long. Then it is
/// taken to have kept its stream busy, so that no gain is claimed which might not be there.
void estimate_untimed_work(Operations& operations, const std::vector<Deadline>& deadlines) {
  constexpr double kLongWait = 200 * kMicrosecond;
  struct Stretch {
    double began = 0;
    double known = 0;
    std::vector<Operation*> untimed;
  };
  std::vector<Stretch> by_stream;
  double now = 0;
  for (std::size_t place = 0; place < operations.size(); ++place) {
    Operation& each = operations[place];
    const double began = now + each.gap;
    now = began + each.took;
    if (each.role == Operation::Role::nothing) continue;
    Stretch& stretch = grown_to(by_stream, each.stream);
    if (stretch.known == 0) stretch.began = std::max(stretch.began, began);
    stretch.known += each.pause + each.work;
    if (!each.is_timed && each.computes()) stretch.untimed.push_back(&each);
    const auto [latest, awaited_from] = deadlines[place];
    if (latest == Deadline().latest) continue;
    const double span = latest - stretch.began;
    if (latest - awaited_from > std::min(span / 10, kLongWait)) {
      for (Operation* untimed : stretch.untimed)
        untimed->work =
            std::max(span - stretch.known, 0.0) / static_cast<double>(stretch.untimed.size());
    }
    stretch = {latest};
  }
}

/// JAX waits for a host function without making a call. So a gap that is mostly over when the
/// stream reaches the function is turned into a wait for the stream.
void find_wait_for_host_function(Operation& function, Operation& next, double until_reached) {
  if (until_reached < next.gap / 2 || until_reached > next.gap + function.took) return;
  function.awaits = Operation::Awaited::stream;
  next.gap += function.took - until_reached;
  function.took = until_reached;
}

}  // namespace

void fit_to_waits(Operations& operations) {
  const std::vector<Deadline> deadlines = find_deadlines(operations);
  estimate_untimed_work(operations, deadlines);
  Simulation simulation;
  for (std::size_t place = 0; place < operations.size(); ++place) {
    Operation& each = operations[place];
    if (each.kind == Call::host_function && each.role == Operation::Role::work &&
        place + 1 < operations.size()) {
      find_wait_for_host_function(each, operations[place + 1],
                                  simulation.stream_end(each.stream) - simulation.host - each.gap);
    }
    simulation.begin(each);
    if (each.role != Operation::Role::nothing) {
      const double end = simulation.end_on_stream(each);
      const auto [latest, awaited_from] = deadlines[place];
      // If the work should have ended well before its wait began, it does not explain that wait.
      if (end > latest || end + 2 * kWakeUp >= awaited_from) each.correction = latest - end;
    }
    simulation.enqueue(each);
    if (!each.waits()) continue;
    each.took -= simulation.wait(each);
    simulation.host += each.took;
  }
}

double simulated_duration(const Operations& operations) {
  Simulation simulation;
  double end = 0;
  for (const Operation& each : operations) {
    simulation.run(each);
    if (each.step == operations.back().step && each.role == Operation::Role::work)
      end = std::max(end, simulation.stream_end(each.stream));
  }
  return std::max(end, simulation.host);
}

TimeSpent time_spent(const Operations& operations, double until) {
  Simulation simulation;
  TimeSpent spent;
  trace::CoveredTime busy;
  const auto add = [&](HostActivity activity, double time) {
    spent.host.at(static_cast<std::size_t>(activity)) += time;
  };
  HostActivity last = HostActivity::own_work;
  for (const Operation& each : operations) {
    add(HostActivity::waiting, simulation.run(each));
    add(each.activity, each.took);
    // What the host does between the calls of a capture is part of it.
    const bool is_in_build =
        std::exchange(last, each.activity) == each.activity && last == HostActivity::building;
    add(is_in_build ? last : HostActivity::own_work, each.gap);
    if (each.role != Operation::Role::work) continue;
    const double end = simulation.stream_end(each.stream);
    const double began = std::max(end - each.correction - each.work, 0.0);
    const double ended = std::min({end, began + each.work, until});
    if (ended > began) busy.add(static_cast<Nanoseconds>(began), static_cast<Nanoseconds>(ended));
  }
  add(HostActivity::own_work, until - simulation.host);
  spent.gpu = static_cast<double>(busy.total());
  return spent;
}

}  // namespace graphbench::audit
