#include "bench/targets/host_sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace graphbench::runner {
namespace {

using trace::ThreadState;

bool has_running_thread(int pid) {
  try {
    return std::ranges::any_of(
        numbered_entries(fmt::format("/proc/{}/task", pid)), [&](int thread) {
          const std::optional<Activity> activity = read_activity(pid, thread);
          return activity && thread != pid && (activity->state == 'R' || activity->state == 'D');
        });
  } catch (const std::system_error&) {
    return false;  // the process has just ended
  }
}

std::uint64_t bytes_read_by_main_thread(int pid) {
  constexpr std::string_view kLabel = "rchar:";
  const std::string counts =
      read_system_file(fmt::format("/proc/{0}/task/{0}/io", pid)).value_or("");
  return counts.starts_with(kLabel) ? std::strtoull(counts.c_str() + kLabel.size(), nullptr, 10)
                                    : 0;
}

}  // namespace

// Only new pids are read, because a node may have thousands of other processes.
void HostSampler::find_processes() {
  std::vector<int> listed = numbered_entries("/proc");
  std::ranges::sort(listed);
  std::vector<Activity> born;
  for (const int pid : listed) {
    if (std::ranges::binary_search(listed_, pid)) continue;
    if (const std::optional<Activity> activity = read_activity(pid)) born.push_back(*activity);
  }
  listed_ = std::move(listed);
  std::ranges::stable_sort(born, {}, &Activity::started);
  for (const Activity& each : born) {
    if (each.parent != reaper_ && !watched_.contains(each.parent)) continue;
    watched_[each.pid] = {log_.processes.size()};
    log_.processes.push_back({each.pid});
  }
}

ThreadState HostSampler::state_of_thread(const Activity& activity, Watched& process) const {
  // The kernel counts CPU time in ticks of 10 ms.
  constexpr Nanoseconds kFewTicks = 50 * kMillisecond;
  const Nanoseconds cpu = activity.at.user + activity.at.system;
  if (std::exchange(process.cpu, cpu) != cpu) process.last_used_cpu = now_;
  if (activity.state == 'R') return ThreadState::running;
  if (activity.state == 'D') return ThreadState::waits_for_disk;
  return now_ - process.last_used_cpu < kFewTicks && has_running_thread(activity.pid)
             ? ThreadState::waits_for_thread
             : ThreadState::asleep;
}

void HostSampler::read_python(int pid, Watched& process, trace::HostState& state) {
  // A process may load Python at any time, but most never do, so this tries at looks 1, 2, 4, 8 and
  // so on.
  if (!process.python && std::has_single_bit(++process.looks))
    process.python = PythonReader::open(pid, log_.problem);
  if (!process.python) return;
  const std::optional<PythonReader::Stack> stack = process.python->read(log_.frames);
  if (!stack) {
    process.python.reset();
    process.looks = 0;
    return;
  }
  const auto [known, is_new] =
      stack_numbers_.try_emplace(stack->frames, static_cast<std::uint32_t>(log_.stacks.size()));
  if (is_new) log_.stacks.push_back(stack->frames);
  state.stack = known->second;
  state.collects_garbage = stack->collects_garbage;
}

void HostSampler::look_at(const Activity& activity, Watched& process) {
  std::vector<trace::HostState>& states = log_.processes[process.place].states;
  trace::HostState* last = states.empty() ? nullptr : &states.back();
  if (last != nullptr && last->name != activity.name) process.looks = 0;
  trace::HostState state{last_look_, now_, activity.name, state_of_thread(activity, process)};
  read_python(activity.pid, process, state);
  // The kernel counts a read when it ends, so its bytes belong to the previous look's state.
  const std::uint64_t bytes = std::max(bytes_read_by_main_thread(activity.pid), process.bytes_read);
  if (last != nullptr) last->bytes_read += bytes - process.bytes_read;
  process.bytes_read = bytes;
  const auto look_of = [](const trace::HostState& each) {
    return std::tie(each.name, each.thread, each.stack, each.collects_garbage);
  };
  if (last != nullptr && look_of(*last) == look_of(state)) {
    last->ended = now_;
  } else {
    states.push_back(std::move(state));
  }
}

Nanoseconds HostSampler::look(int command) {
  constexpr Nanoseconds kShortestInterval = 5 * kMillisecond;
  constexpr Nanoseconds kLooksInARun = 500;
  // Pausing 20 times as long as a look takes keeps the looks to about 5% of one CPU. The pause is
  // capped, so that there are still enough looks.
  constexpr Nanoseconds kRestAfterWork = 20;
  constexpr Nanoseconds kLongestRest = 100 * kMillisecond;
  const Nanoseconds cpu_before = thread_cpu_now();
  now_ = monotonic_now();
  if (first_look_ == 0) {
    first_look_ = last_look_ = now_;
    reaper_ = read_activity(command).value_or(Activity{.parent = -1}).parent;
  }
  find_processes();
  for (auto each = watched_.begin(); each != watched_.end();) {
    const std::optional<Activity> activity = read_activity(each->first);
    const bool is_alive = activity && activity->state != 'Z';
    if (is_alive) look_at(*activity, each->second);
    each = is_alive ? std::next(each) : watched_.erase(each);
  }
  last_look_ = now_;
  // The pause is based on the cheapest recent look. A look that finds a new process is slow, and
  // must not leave a long gap after it.
  latest_work_.at(looks_++ % latest_work_.size()) = thread_cpu_now() - cpu_before;
  return now_ + std::max({kShortestInterval, (now_ - first_look_) / kLooksInARun,
                          std::min(kRestAfterWork * std::ranges::min(latest_work_), kLongestRest)});
}

}  // namespace graphbench::runner
