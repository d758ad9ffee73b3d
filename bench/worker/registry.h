#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/protocol/catalogue.h"
#include "bench/worker/states.h"
#include "bench/worker/trial.h"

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

/// Every combination of the axes' values; the last axis varies fastest.
Grid grid(const std::vector<Axis>& axes);

/// A family of benchmarks: one row for each point and profiler state.
struct Case {
  /// "Family/Case".
  std::string name;
  std::function<void(Trial&)> body;
  /// The points of the standard suite. The default is one point with no axes.
  Grid standard = {Point{}};
  /// The states in which the case has a meaning; empty means all.
  std::vector<State> states;
  protocol::Isolation isolation = protocol::Isolation::shared;
  /// In place of `body`: the start-up phase whose time the row shows.
  std::string phase;
};

/// Define one at namespace scope to add a case to the worker.
struct Registration {
  explicit Registration(Case definition);
};

/// One row, with what is needed to run it.
struct Entry {
  protocol::Row row;
  const Case* definition;
  Point point;
};

/// Every row of every registered case, start-up first. Needs no GPU.
std::vector<Entry> list_entries();

}  // namespace graphbench::worker
