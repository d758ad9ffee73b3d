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
  // The time-out is for one call, and then for the tool to write its report.
  if (status.position.phase == kRestPhase || has_stopped())
    status.elapsed = has_stopped() ? std::max<Nanoseconds>(now - asked_at_ - kGrace, 0) : in_call;
  // A call from before that time is left to return or to time out, or a hang would pass.
  if (!has_stopped() && now >= due_ && !traces_.has_call_from_before(due_)) {
    asked_at_ = now;
    signal_program(command, SIGTERM);
  } else if (has_stopped() && now >= asked_at_ + kGrace) {
    signal_program(command, SIGKILL);
  }
}

void ProgramStop::signal_program(int command, int signal) const {
  const auto noted = read_system_file(traces_.folder() / kProgramPidFile);
  const int program = noted ? static_cast<int>(std::strtol(noted->c_str(), nullptr, 10)) : command;
  // The pid may be another process's by now. A program that has just ended needs no signal.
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
