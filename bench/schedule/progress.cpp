#include "bench/schedule/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

#include "support/display.h"

namespace graphbench::runner {

std::size_t output_width(std::FILE* stream) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0) return size.ws_col > 0 ? size.ws_col : 80;
  const long columns =
      std::strtol(environment_variable("COLUMNS").value_or("").c_str(), nullptr, 10);
  return columns > 0 ? columns : kLogWidth;
}

bool is_capable_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) == 1 && environment_variable("TERM") != "dumb";
}

Progress::Progress(std::FILE* stream)
    : stream_(stream), is_terminal_(is_capable_terminal(stream)) {}

void Progress::begin_round(int round, int planned_rounds, std::size_t jobs) {
  if (round_ == 0) began_ = monotonic_now();
  round_ = round;
  planned_rounds_ = planned_rounds;
  jobs_ = jobs;
  jobs_done_ = 0;
  if (is_terminal_) {
    draw(status());
  } else {
    say(status());
  }
}

void Progress::end_job() {
  ++jobs_done_;
  if (is_terminal_) draw(round_ > 0 ? status() : "");
}

void Progress::show_stall(const PhaseStatus& stall) {
  const std::string& row = stall.position.row;
  const std::string text =
      fmt::format("phase {} has taken {} s so far, {}{}", stall.position.phase,
                  stall.elapsed / kSecond, stall.activity, row.empty() ? "" : ", in " + row);
  if (stall.elapsed < last_stall_elapsed_ + kSecond / 2) next_stall_line_ = 0;  // a new stall
  last_stall_elapsed_ = stall.elapsed;
  if (is_terminal_) return draw(text);
  if (stall.elapsed < next_stall_line_) return;
  next_stall_line_ = stall.elapsed + std::min(stall.elapsed, 10 * kSecond);
  say(text);
}

void Progress::say(const std::string& line) {
  const std::string bar = drawn_;
  clear();
  write("graphbench: " + printable(line) + "\n");
  if (!bar.empty()) draw(bar);
}

void Progress::clear() {
  if (!drawn_.empty()) draw("");
}

double Progress::fraction_done() const {
  const double of_round = static_cast<double>(jobs_done_) / static_cast<double>(jobs_);
  return round_ > planned_rounds_ ? of_round : (round_ - 1 + of_round) / planned_rounds_;
}

std::string Progress::status() const {
  constexpr std::size_t kBarWidth = 30;
  const double done = fraction_done();
  std::string text;
  if (is_terminal_) {
    const std::string filled(static_cast<std::size_t>(done * kBarWidth), '#');
    text = fmt::format("[{:.<{}}] ", filled, kBarWidth);
  }
  if (round_ > planned_rounds_) return text + fmt::format("extra round {}", round_);
  text += fmt::format("round {} of {}", round_, planned_rounds_);
  if (done == 0) return text;
  const double elapsed = static_cast<double>(monotonic_now() - began_) / kSecond;
  return text + fmt::format(", about {:.0f} s left", std::ceil(elapsed * (1 - done) / done));
}

void Progress::draw(const std::string& text) {
  drawn_ = text;
  write("\r\x1b[K" + printable(text).substr(0, output_width(stream_) - 1));
}

void Progress::write(const std::string& text) const {
  // A log that has gone away is no reason to stop measuring.
  if (std::fputs(text.c_str(), stream_) < 0 || std::fflush(stream_) != 0) std::clearerr(stream_);
}

}  // namespace graphbench::runner
