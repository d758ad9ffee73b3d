#include "bench/targets/program_client.h"

#include "bench/process/listening.h"
#include "model/program.h"

namespace graphbench::runner {

void ProgramClient::attach(Supervision& supervision) {
  if (pattern_) {
    supervision.on_line = [this](const std::string& line) {
      // Many programs colour their lines on a terminal, so escape codes are removed before
      // matching.
      static const Pattern escape("\x1b\\[[0-9;?]*[A-Za-z]");
      if (ready_at_ == 0 &&
          pattern_->is_in(escape.replace_all(line, [](std::string_view) { return ""; })))
        become_ready();
    };
  }
  if (!client_) return;
  if (!pattern_) {
    supervision.poll_interval = 20 * kMillisecond;
    supervision.find_phase = [this, &supervision,
                              find = supervision.find_phase](PhaseStatus& status) {
      if (ready_at_ == 0 && status.pid != 0 && is_listening(status.pid)) {
        become_ready();
        supervision.poll_interval = kPollInterval;
      }
      find(status);
    };
  }
  supervision.find_client = [this] { return ready_at_ != 0 ? &*client_ : nullptr; };
  supervision.on_client_end = [this](Transcript transcript) {
    ended_ = std::move(transcript);
    stop_.stop_at(monotonic_now());
  };
}

void ProgramClient::become_ready() {
  constexpr Nanoseconds kLagOfReading = 20 * kMillisecond;
  ready_at_ = monotonic_now();
  // A client starts only now, so none of its requests can have come earlier.
  traces_.begin_steps_at(ready_at_, client_ ? 0 : kLagOfReading);
  if (client_) stop_.stop_at(ProgramStop::kLater);
}

std::optional<Failure> ProgramClient::find_failure(const Transcript& program) const {
  if ((pattern_ || client_) && ready_at_ == 0 &&
      (!program.ending || program.ended_by(Failure::Kind::timeout))) {
    const std::string why = pattern_ ? kNoReadyLine
                                     : "it never listened on a TCP port; --ready=REGEX can name "
                                       "the line that says when it is ready";
    Failure failure =
        runner::find_failure(program).value_or(Failure{Failure::Kind::error}.in_phase(kReadyCase));
    failure.detail += (failure.detail.empty() ? "" : ", and ") + why;
    failure.output = program.output_tail;
    return failure;
  }
  if (program.ending || !client_) return std::nullopt;
  if (!ended_)
    return Failure{Failure::Kind::error, "the program ended before its client began"}.in_phase(
        kClientCase);
  if (!ended_->ending) return std::nullopt;
  Failure failure = ended_->ending->in_phase(kClientCase);
  failure.output = ended_->output_tail;
  return failure;
}

}  // namespace graphbench::runner
