#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/protocol/catalogue.h"
#include "bench/worker/scenario.h"
#include "bench/worker/timing/trial.h"
#include "model/profiler_state.h"

namespace graphbench::worker {

/// A value on an axis. Implicit, so that a grid reads as a plain list.
struct AxisValue {
  AxisValue(const char* word) : text(word) {}
  AxisValue(int number) : text(std::to_string(number)) {}
  std::string text;
};

struct Axis {
  std::string key;
  std::vector<AxisValue> values;
};

using Grid = std::vector<Point>;

/// Every combination of the axes' values, added to each of `points`; the last axis varies fastest.
Grid grid(const std::vector<Axis>& axes, Grid points = {Point{}});

/// The points of both grids, with no duplicates.
Grid operator+(Grid first, const Grid& second);

/// Says what a row needs of its process, such as a group or an environment.
using Arrangement = std::function<void(const Point&, protocol::Row&)>;

/// A family of benchmarks: one row for each point and profiler state.
struct Case {
  /// "Family/Case".
  std::string name;
  std::function<void(Trial&)> body;
  /// In place of `body`: a case that happens once, and controls the profiler itself.
  std::function<void(Scenario&)> scenario;
  /// The points of the standard suite, those that the full suite has besides, and those of the
  /// lifecycle suite.
  Grid standard;
  Grid full;
  Grid lifecycle;
  /// The states in which the case has a meaning; empty means all.
  std::vector<ProfilerState> states;
  /// What the case measures. Each row adds its name, its axes and its state to this.
  Metric metric;
  protocol::Isolation isolation = protocol::Isolation::shared;
  /// False for kernels that wait on device memory. With two processes on the GPU, those ran about
  /// 10% slower in one process than in the other.
  bool takes_turns = true;
  /// Whether it times an instantiation. Its large graphs then get processes of their own.
  bool times_instantiation = false;
  /// The process group of the rows that are not in the standard suite, unless `arrange` names one.
  std::string full_group = "full";
  /// In place of `body`: the start-up phase whose time the row shows.
  std::string phase;
  Arrangement arrange;
};

/// For Case::states.
std::vector<ProfilerState> all_states_but(const std::vector<ProfilerState>& left_out);

/// Define one at namespace scope to add a case to the worker.
struct Registration {
  explicit Registration(Case definition);
};

/// The same for cases that come from recordings, which are read only when rows are listed. They run
/// after the other cases, so that their allocations do not affect those.
struct ReplayRegistration {
  using Source = std::vector<Case> (*)(const protocol::ReplayChoice&);
  explicit ReplayRegistration(Source source);
};

/// One row, with what is needed to run it.
struct Entry {
  protocol::Row row;
  const Case* definition;
  Point point;

  /// A fresh process that only times instantiation calls has no use for a second context.
  [[nodiscard]] bool needs_second_context() const;
};

/// Lists every row of every registered case in each of the `states`, with start-up rows first. If
/// `replay` names recordings, it lists only their rows. Needs no GPU. Every call in a process must
/// pass the same `replay`.
std::vector<Entry> list_entries(const protocol::ReplayChoice& replay,
                                const std::vector<ProfilerState>& states);

}  // namespace graphbench::worker
