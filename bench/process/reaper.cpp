#include "bench/process/reaper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <set>

#include "bench/process/activity.h"
#include "bench/protocol/request.h"

namespace graphbench::runner {
namespace {

using Kind = ReaperReport::Kind;

void report(int descriptor, const ReaperReport& message) noexcept {
  // This fails only if the runner has gone, and then there is still cleaning up to do.
  [[maybe_unused]] const ssize_t written = write(descriptor, &message, sizeof message);
}

/// Closes the descriptors inherited from the runner, since its stdout or another reaper's kill_pipe
/// must not stay open here. The reaper's own move to numbers above those that the child needs.
void keep_only(ReaperDescriptors& own) {
  std::vector<int> kept;
  for (int* descriptor : {&own.events, &own.output, &own.reports, &own.kill_pipe, &own.partner}) {
    if (*descriptor < 0) continue;
    *descriptor = check_system(
        fcntl(*descriptor, F_DUPFD_CLOEXEC, protocol::kPartnerDescriptor + 1), "fcntl");
    kept.push_back(*descriptor);
  }
  for (const int descriptor : numbered_entries("/proc/self/fd")) {
    if (std::ranges::count(kept, descriptor) == 0) close(descriptor);
  }
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

[[noreturn]] void exec_child(const Command& command, const ReaperDescriptors& own, pid_t reaper) {
  check_system(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
  if (getppid() != reaper) _exit(EXIT_FAILURE);

  check_system(open("/dev/null", O_RDONLY), "open");  // the lowest free descriptor: stdin
  check_system(dup2(own.output, STDOUT_FILENO), "dup2");
  check_system(dup2(own.output, STDERR_FILENO), "dup2");
  if (!command.output_file.empty()) {
    const Descriptor file(check_system(
        open(command.output_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR),
        "open"));
    check_system(dup2(file.get(), STDOUT_FILENO), "dup2");
  }
  if (!command.folder.empty()) check_system(chdir(command.folder.c_str()), "chdir");
  if (command.sends_events) check_system(dup2(own.events, protocol::kEventDescriptor), "dup2");
  if (own.partner >= 0) check_system(dup2(own.partner, protocol::kPartnerDescriptor), "dup2");
  sigset_t none;
  sigemptyset(&none);
  check_system(sigprocmask(SIG_SETMASK, &none, nullptr), "sigprocmask");
  for (const int ignored_by_runner : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(ignored_by_runner, SIG_DFL) == SIG_ERR) check_system(-1, "signal");
  }

  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables;
  for (const auto& [name, value] : command.environment) {
    variables.push_back(std::string(name).append("=").append(value));
  }
  const std::vector<char*> argv = null_terminated(arguments);
  const std::vector<char*> envp = null_terminated(variables);
  report(own.reports, {Kind::starting, getpid(), Clocks::now()});
  check_system(execve(argv.front(), argv.data(), envp.data()), "execve");
  _exit(EXIT_FAILURE);
}

/// A runner that closes the pipe on purpose writes a byte first.
bool has_runner_died(int kill_pipe) {
  pollfd watched{kill_pipe, POLLIN, 0};
  return check_system(poll(&watched, 1, 0), "poll") > 0 && (watched.revents & POLLIN) == 0;
}

class Descendants {
 public:
  Descendants(pid_t child, int reports) : child_(child), reports_(reports) {
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    endings_ = Descriptor(check_system(signalfd(-1, &child_ended, SFD_CLOEXEC), "signalfd"));
  }

  void wait_for_child_or(int kill_pipe) {
    while (reap() && child_ != 0 && !sleep_until_ending_or(kill_pipe, -1)) {
    }
  }

  /// A killed process's children become ours, so this repeats until there are none.
  void kill_all() {
    constexpr int kRescanMilliseconds = 100;
    std::set<int> reported;
    while (reap()) {
      for (const int pid : children_of(getpid())) {
        if (reported.insert(pid).second) report(reports_, {Kind::killed, pid});
        kill(pid, SIGKILL);  // if this fails, the next scan tries again
      }
      sleep_until_ending_or(-1, kRescanMilliseconds);
    }
  }

 private:
  /// Waits for the children that have ended. Returns whether any child is left.
  bool reap() {
    for (;;) {
      int status = 0;
      rusage usage{};
      const pid_t pid = wait4(-1, &status, WNOHANG, &usage);
      if (pid < 0 && errno == ECHILD) return false;
      if (check_system(pid, "wait4") == 0) return true;
      if (pid != child_) continue;
      report(reports_, {Kind::ended, status, Clocks::from(monotonic_now(), usage)});
      child_ = 0;
    }
  }

  /// Sleeps until a child ends, `other` is ready or the time is up. Returns whether `other` is
  /// ready.
  bool sleep_until_ending_or(int other, int milliseconds) {
    std::array<pollfd, 2> watched = {{{endings_.get(), POLLIN, 0}, {other, POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), milliseconds) < 0 && errno != EINTR) {
      check_system(-1, "poll");
    }
    if (watched[0].revents != 0) read_some(endings_.get());
    return watched[1].revents != 0;
  }

  pid_t child_;
  int reports_;
  Descriptor endings_;
};

}  // namespace

void run_reaper(const Command& command, ReaperDescriptors descriptors) noexcept {
  try {
    keep_only(descriptors);
    // In its own session, a signal to the runner's process group leaves the reaper to clean up.
    check_system(setsid(), "setsid");
    check_system(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
    check_system(prctl(PR_SET_NAME, "gb-reaper"), "prctl");
    sigset_t all;
    sigfillset(&all);
    check_system(sigprocmask(SIG_SETMASK, &all, nullptr), "sigprocmask");

    const pid_t reaper = getpid();
    const pid_t child = check_system(fork(), "fork");
    if (child == 0) exec_child(command, descriptors, reaper);

    Descendants descendants(child, descriptors.reports);
    descendants.wait_for_child_or(descriptors.kill_pipe);
    descendants.kill_all();
    if (has_runner_died(descriptors.kill_pipe)) {
      std::error_code ignored;
      for (const auto& folder : command.scratch) std::filesystem::remove_all(folder, ignored);
    }
    _exit(EXIT_SUCCESS);
  } catch (const std::system_error& error) {
    report(descriptors.reports, {Kind::not_started, error.code().value()});
  } catch (const std::exception&) {
    report(descriptors.reports, {Kind::not_started, ENOMEM});
  }
  _exit(EXIT_FAILURE);
}

}  // namespace graphbench::runner
