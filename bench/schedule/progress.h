#pragma once

#include <cstdio>
#include <string>

#include "bench/process/supervisor.h"

namespace graphbench::runner {

/// Shows how a run is going: a bar on a terminal, plain lines in a log. It draws only when called,
/// so nothing runs beside a worker that is measuring.
class Progress {
 public:
  explicit Progress(std::FILE* stream);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// `round` counts from 1. It exceeds `planned_rounds` in extra rounds, such as those of an `ab`.
  void begin_round(int round, int planned_rounds, std::size_t jobs);
  void end_job();
  void show_stall(const PhaseStatus& stall);
  /// Prints a line that stays on the terminal, above the bar.
  void say(const std::string& line);
  /// Takes the bar off the terminal.
  void clear();

 private:
  [[nodiscard]] double fraction_done() const;
  [[nodiscard]] std::string status() const;
  void draw(const std::string& text);
  void write(const std::string& text) const;

  std::FILE* stream_;
  bool is_terminal_;
  std::string drawn_;
  Nanoseconds began_ = 0;
  Nanoseconds last_stall_elapsed_ = 0;
  Nanoseconds next_stall_line_ = 0;
  int round_ = 0;
  int planned_rounds_ = 0;
  std::size_t jobs_ = 0;
  std::size_t jobs_done_ = 0;
};

/// The terminal's columns, or else COLUMNS, or else kLogWidth.
std::size_t output_width(std::FILE* stream);

/// Whether the stream is a terminal that understands escape codes.
bool is_capable_terminal(std::FILE* stream);

}  // namespace graphbench::runner
