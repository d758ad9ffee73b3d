#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/clock.h"

/// What /proc says about other processes.
namespace graphbench::runner {

struct Activity {
  Clocks at;
  /// As in ps: R, S, D, T...
  char state = '?';
  int parent = 0;
  int pid = 0;
  std::string name;
  /// Since the machine's boot.
  Nanoseconds started = 0;
};

/// Returns nothing if the process has gone.
std::optional<Activity> read_activity(int pid);

/// The same for one of its threads.
std::optional<Activity> read_activity(int pid, int thread);

/// What a process did between two readings, such as "burning system CPU (98%)".
std::string describe_activity(const Activity& before, const Activity& after);

std::vector<int> children_of(int parent);
std::vector<int> descendants_of(int ancestor);

}  // namespace graphbench::runner
