#include "bench/process/activity.h"

#include <fmt/format.h>

#include <sstream>

#include "support/posix.h"

namespace graphbench::runner {

namespace {

std::optional<Activity> read_stat(const std::string& path) {
  const auto stat = read_system_file(path);
  if (!stat) return std::nullopt;
  // The command's name comes first, and may hold spaces and brackets.
  std::istringstream fields(stat->substr(stat->rfind(')') + 1));
  Activity activity{.pid = std::atoi(stat->c_str())};
  fields >> activity.state >> activity.parent;
  constexpr int kFieldsBeforeTimes = 9;
  std::string passed_over;
  for (int i = 0; i < kFieldsBeforeTimes; ++i) fields >> passed_over;
  Nanoseconds user_ticks = 0;
  Nanoseconds system_ticks = 0;
  if (!(fields >> user_ticks >> system_ticks)) return std::nullopt;
  const Nanoseconds tick = clock_tick();
  activity.at = {monotonic_now(), user_ticks * tick, system_ticks * tick};
  constexpr int kFieldsBeforeStart = 6;
  for (int i = 0; i < kFieldsBeforeStart; ++i) fields >> passed_over;
  fields >> activity.started;
  activity.started *= tick;
  const std::size_t name = stat->find('(') + 1;
  activity.name = stat->substr(name, stat->rfind(')') - name);
  return activity;
}

}  // namespace

std::optional<Activity> read_activity(int pid) {
  return read_stat(fmt::format("/proc/{}/stat", pid));
}

std::optional<Activity> read_activity(int pid, int thread) {
  return read_stat(fmt::format("/proc/{}/task/{}/stat", pid, thread));
}

std::string describe_activity(const Activity& before, const Activity& after) {
  constexpr Nanoseconds kBusyPercent = 20;
  const Clocks spent = after.at - before.at;
  const Nanoseconds user = 100 * spent.user / std::max<Nanoseconds>(spent.wall, 1);
  const Nanoseconds system = 100 * spent.system / std::max<Nanoseconds>(spent.wall, 1);
  if (user + system >= kBusyPercent) {
    return fmt::format("burning {} CPU ({}% user, {}% system)", user > system ? "user" : "system",
                       user, system);
  }
  switch (after.state) {
    case 'R':
      return "waiting for a CPU";
    case 'D':
      return "sleeping uninterruptibly in the kernel";
    case 'T':
    case 't':
      return "stopped";
    default:
      return "sleeping";
  }
}

std::vector<int> descendants_of(int ancestor) {
  std::multimap<int, int> children;
  for (const int pid : numbered_entries("/proc")) {
    if (const auto activity = read_activity(pid)) children.emplace(activity->parent, pid);
  }
  std::vector<int> found = {ancestor};
  for (std::size_t next = 0; next < found.size(); ++next) {
    while (const auto child = children.extract(found[next])) found.push_back(child.mapped());
  }
  return {found.begin() + 1, found.end()};
}

std::vector<int> children_of(int parent) {
  std::vector<int> children = numbered_entries("/proc");
  std::erase_if(children, [&](int pid) {
    const auto activity = read_activity(pid);
    return !activity || activity->parent != parent;
  });
  return children;
}

}  // namespace graphbench::runner
