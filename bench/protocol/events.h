#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "bench/protocol/catalogue.h"
#include "model/counters.h"
#include "model/failure.h"
#include "support/clock.h"

/// What a worker tells the runner: one JSON object a line, on a descriptor of its own.
namespace graphbench::protocol {

/// Raise this for any change that an older peer would misread. New events and new fields with
/// defaults need no new version, because readers pass over what they do not know.
inline constexpr int kVersion = 2;

/// Always the first event.
struct Hello {
  int protocol = 0;
  int pid = 0;
  /// The files that the worker's profiler would leave behind if it were killed.
  std::vector<std::string> profiler_files;
};

struct Catalogue {
  std::vector<Row> rows;
};

/// Restarts the deadline. `row` is the case in progress, and is empty during start-up.
struct PhaseEntered {
  std::string phase;
  std::string row;
};

/// What a finished start-up phase took.
struct Span {
  std::string phase;
  Clocks took;
};

/// The end of a span that began at exec, a moment that only the runner knows.
struct Milestone {
  std::string phase;
  Clocks at;
};

struct Measured {
  std::string row;
  double real_ns = 0;
  double cpu_ns = 0;
  std::int64_t iterations = 0;
  Counters counters;
};

/// Counters that belong to every row of this process.
struct SharedCounters {
  Counters counters;
};

/// Entries for the JSON context.
struct Facts {
  std::map<std::string, std::string> facts;
};

struct Skip {
  std::string row;
  std::string reason;
};

/// What the NVML probe has read about the machine, or about one GPU.
struct ProbeAnswers {
  bool is_of_gpu = false;
  std::map<std::string, std::string> facts;
  /// The facts that could not be read, and why.
  std::map<std::string, std::string> unread;
  /// What may disturb a measurement.
  std::vector<std::string> warnings;
};

/// Sent from a signal handler, because a tool that runs the worker may hide how it ended.
struct Crash {
  int signal = 0;
};

/// Always the last event; what follows is the Exit phase.
struct Done {
  Clocks at;
};

/// An event that this build does not know, from a later one.
struct Unknown {};

/// A Failure ends the worker's work, and belongs to the phase last entered.
using Event = std::variant<Unknown, Hello, Catalogue, PhaseEntered, Span, Milestone, Measured,
                           SharedCounters, Facts, Skip, Failure, Crash, Done, ProbeAnswers>;

class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One line, with its newline.
std::string encode(const Event& event);
/// Throws ProtocolError.
Event decode(std::string_view line);

/// Decodes and removes the first line of `unparsed`, if it has a whole one.
std::optional<Event> take_event(std::string& unparsed);

}  // namespace graphbench::protocol
