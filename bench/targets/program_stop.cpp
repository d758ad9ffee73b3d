#include "bench/targets/program_stop.h"

#include <csignal>

#include "bench/process/activity.h"
#include "bench/targets/tap_loading.h"

namespace graphbench::runner {

void ProgramStop::poll(int command, PhaseStatus& status) {
  constexpr Nanoseconds kGrace = 5 * kSecond;
  if (due_ == 0 || command == 0) return;
  const Nanoseconds now = monotonic_now();
  const auto call = traces_.oldest_call();
  const Nanoseconds in_call = call ? now - call->event.began : 0;
  // For a program that will be stopped, the time-out applies to each call, and not to the whole
  // run. After the stop it also limits how long a tool may take to write its report.
  if (status.position.phase == kRestPhase || has_stopped())
    status.elapsed = has_stopped() ? std::max(now - asked_at_ - kGrace, in_call) : in_call;
  // A call that began before the stop was due must first return or time out. Otherwise a hang would
  // pass as a clean stop.
  if (!has_stopped() && now >= due_ && !traces_.has_call_from_before(due_)) {
    asked_at_ = now;
    ended_before_stop_ = traces_.ended_processes();
    signal_program(command, SIGTERM);
  } else if (has_stopped() && now >= asked_at_ + kGrace &&
             !traces_.has_call_from_before(asked_at_ + kGrace)) {
    signal_program(command, SIGKILL);
  }
}

void ProgramStop::signal_program(int command, int signal) const {
  const auto noted = read_system_file(traces_.folder() / kProgramPidFile);
  const int program = noted ? static_cast<int>(std::strtol(noted->c_str(), nullptr, 10)) : command;
  // The pid may have been reused, so it is signalled only if it is still under the command's
  // reaper. A program that has just ended needs no signal.
  const std::optional<Activity> own = read_activity(command);
  for (auto each = read_activity(program); own && each; each = read_activity(each->parent)) {
    if (each->parent != own->parent) continue;
    kill(program, signal);
    return;
  }
}

bool ProgramStop::explains(const Transcript& transcript) const {
  constexpr int kShellSignalBase = 128;
  const auto is_ours = [](int signal) { return signal == SIGTERM || signal == SIGKILL; };
  if (!has_stopped() || !transcript.ending) return false;
  if (transcript.ended_by(Failure::Kind::crash)) return is_ours(transcript.code);
  const int signal = transcript.code - kShellSignalBase;
  return transcript.ended_by(Failure::Kind::exit) &&
         (signal <= 0 || signal >= NSIG || is_ours(signal));
}

}  // namespace graphbench::runner
