#include "bench/doctor/thread_sampler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "support/strings.h"

namespace graphbench::doctor {
namespace {

struct SystemCall {
  long number;
  const char* name;
  bool takes_descriptor = false;
};

/// The calls in which a start is likely to be found. Others are shown by number.
constexpr std::array kSystemCalls = {
    SystemCall{SYS_ioctl, "ioctl", true},
    SystemCall{SYS_read, "read", true},
    SystemCall{SYS_write, "write", true},
    SystemCall{SYS_close, "close", true},
    SystemCall{SYS_flock, "flock", true},
    SystemCall{SYS_fcntl, "fcntl", true},
    SystemCall{SYS_connect, "connect", true},
    SystemCall{SYS_recvmsg, "recvmsg", true},
    SystemCall{SYS_recvfrom, "recvfrom", true},
    SystemCall{SYS_sendmsg, "sendmsg", true},
    SystemCall{SYS_openat, "openat"},
    SystemCall{SYS_mmap, "mmap"},
    SystemCall{SYS_munmap, "munmap"},
    SystemCall{SYS_futex, "futex"},
    SystemCall{SYS_ppoll, "ppoll"},
    SystemCall{SYS_wait4, "wait4"},
    SystemCall{SYS_nanosleep, "nanosleep"},
    SystemCall{SYS_clock_nanosleep, "clock_nanosleep"},
#ifdef SYS_poll
    SystemCall{SYS_poll, "poll"},
#endif
};

/// Names a device by its path, and anything else only by its kind, since other paths may be
/// private.
std::string descriptor_text(const std::string& folder, unsigned long descriptor) {
  std::error_code closed;
  std::string target =
      std::filesystem::read_symlink(fmt::format("{}/fd/{}", folder, descriptor), closed);
  if (target.starts_with("/dev/") && !target.starts_with("/dev/shm")) return target;
  return target.starts_with('/') ? "file" : target.substr(0, target.find(':'));
}

/// Reads a line of /proc/PID/task/TID/syscall: "NUMBER ARGUMENT...", "-1 ..." outside a call, or
/// "running".
std::string system_call_text(const std::string& line, const std::string& folder) {
  std::istringstream fields(line);
  long number = 0;
  unsigned long first = 0;
  if (!(fields >> number >> std::hex >> first) || number < 0) return "";
  const auto* call = std::ranges::find(kSystemCalls, number, &SystemCall::number);
  if (call == kSystemCalls.end()) return fmt::format("number {}", number);
  return call->takes_descriptor ? fmt::format("{}({})", call->name, descriptor_text(folder, first))
                                : call->name;
}

/// Joins the functions of a kernel stack, from lines such as "[<0>] do_sys_poll+0x3d/0x90".
std::string stack_text(const std::string& lines) {
  constexpr std::size_t kMostFrames = 16;
  std::vector<std::string> frames;
  for (const std::string& line : split(lines, '\n')) {
    const std::string frame = line.substr(line.find(' ') + 1);
    if (frames.size() < kMostFrames) frames.push_back(frame.substr(0, frame.find('+')));
  }
  return fmt::to_string(fmt::join(frames, " < "));
}

auto place_of(const ThreadView& view) {
  return std::tie(view.phase, view.id, view.state, view.wait_channel, view.system_call,
                  view.kernel_stack);
}

}  // namespace

void ThreadSampler::sample(const runner::PhaseStatus& status) {
  const int pid = status.pid;
  const std::string& phase = status.position.phase;
  by_phase_[phase].wall = std::max(by_phase_[phase].wall, status.elapsed);
  std::vector<int> threads;
  try {
    threads = numbered_entries(fmt::format("/proc/{}/task", pid));
  } catch (const std::system_error&) {
    return;  // it has just ended
  }
  count_bytes_read(pid, phase);
  for (const int thread : threads) {
    const std::optional<runner::Activity> activity = runner::read_activity(pid, thread);
    if (!activity || activity->state == 'Z') continue;
    const std::string folder = fmt::format("/proc/{}/task/{}", pid, thread);
    Clocks& previous = previous_.try_emplace({phase, thread}, activity->at).first->second;
    ThreadView view{.phase = phase,
                    .id = thread,
                    .name = read(folder, "comm"),
                    .state = activity->state,
                    .samples = 1,
                    .spent = activity->at - previous};
    previous = activity->at;
    // The kernel cannot say where a running thread is.
    if (view.state != 'R') {
      view.wait_channel = read(folder, "wchan");
      if (view.wait_channel == "0") view.wait_channel.clear();
      view.system_call = system_call_text(read(folder, "syscall"), folder);
      view.kernel_stack = stack_text(read(folder, "stack"));
    }
    add(view);
  }
}

void ThreadSampler::count_bytes_read(int pid, const std::string& phase) {
  const std::string_view label = "\nread_bytes:";
  const std::string counts = read_system_file(fmt::format("/proc/{}/io", pid)).value_or("");
  if (const std::size_t at = counts.find(label); at != std::string::npos) {
    const std::int64_t bytes = std::atoll(counts.c_str() + at + label.size());
    const bool is_new = !bytes_by_process_.contains(pid);
    // What a process read before it was first seen came before its cuInit.
    bytes_read_[is_new ? kBeforeDriverPhase : phase] +=
        bytes - std::exchange(bytes_by_process_[pid], bytes);
    bytes_read_.try_emplace(phase);
  } else if (!read_system_file("/proc/self/io")) {
    unread_[kBytesReadKey] = "/proc/PID/io is absent";
  }
}

std::string ThreadSampler::read(const std::string& folder, const std::string& file) {
  const std::optional<std::string> content = read_system_file(folder + "/" + file);
  std::error_code gone;
  if (!content && std::filesystem::exists(folder, gone)) {
    unread_["thread_" + file] = fmt::format("/proc/PID/task/TID/{} is absent, or needs root", file);
  }
  return std::string(trimmed(content.value_or("")));
}

void ThreadSampler::add(const ThreadView& view) {
  constexpr std::ptrdiff_t kMostViewsOfAPhase = 256;
  by_phase_[view.phase] = by_phase_[view.phase] + Clocks{0, view.spent.user, view.spent.system};
  const auto same = std::ranges::find(views_, place_of(view), place_of);
  if (same != views_.end()) {
    ++same->samples;
    same->spent = same->spent + view.spent;
  } else if (std::ranges::count(views_, view.phase, &ThreadView::phase) < kMostViewsOfAPhase) {
    views_.push_back(view);
  }
}

}  // namespace graphbench::doctor
