#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/metric.h"
#include "model/phases.h"

namespace graphbench::protocol {

/// Which rows may share a worker process. They always share its profiler state too.
enum class Isolation {
  shared,       ///< steady-state cases, one after another
  cold_start,   ///< the phases of one start
  first_start,  ///< the first process of the run, once
  own_process,
  first_run,  ///< of a user's program: once in each set-up, before the rounds
};

enum class JitCache {
  usual,
  empty,   ///< a private, empty cache
  primed,  ///< a private cache that an unmeasured run of the same worker has filled
};

/// One benchmark that a worker offers.
struct Row {
  std::string name;
  std::string state;
  bool default_state = true;
  std::vector<std::string> suites;
  Isolation isolation = Isolation::shared;
  /// If set, the row's value is the time of this start-up phase, and no case runs for it.
  std::string phase;

  /// Rows share a process only if they have the same group. Such rows agree on the fields below.
  std::string group;
  std::map<std::string, std::string> environment;
  /// Which of the visible GPUs the process sees; empty means all.
  std::vector<int> gpus;
  /// How many such processes start together.
  int copies = 1;
  JitCache jit_cache = JitCache::usual;
  /// The copies wait for each other at a barrier, whose folder the request names.
  bool copies_meet = false;
  /// Under nsys: the worker opens a capture range, and nothing outside it is recorded.
  bool captures_range = false;
  /// Under nsys: the lines of a private nsys-config.ini.
  std::map<std::string, std::string> nsys_config;

  /// Whether the row's worker can take turns with another. See turns.h.
  bool takes_turns = false;

  Metric metric;

  bool operator==(const Row&) const = default;
};

}  // namespace graphbench::protocol
