#pragma once

#include <set>

#include "analysis/trace/host_log.h"
#include "analysis/trace/python_file.h"
#include "analysis/trace/time_use.h"

namespace graphbench::trace {

/// Says which part of a start each state of a HostLog is, from its stack and its thread.
class HostReading {
 public:
  explicit HostReading(const HostLog& log) : log_(log) {}

  /// Returns what the process spent its time on until `end`. `uses_cuda` tells the program's own
  /// native code from a tool that the program runs.
  TimeUses uses_of(const HostProcess& process, bool uses_cuda, Nanoseconds end);

  /// "FILE:LINE", as a TimeUse has it.
  std::string_view line_of(const Frame& frame);

 private:
  /// What a stack says.
  struct Place {
    /// Imports, compiling or Python.
    StartPart part = StartPart::python;
    std::string_view detail;
    std::string_view line;
    std::string_view innermost;
  };

  const PythonFile& file_of(const Frame& frame);
  /// Returns the name of the compiler that the frame belongs to, or an empty text.
  std::string_view compiler_of(const Frame& frame);
  std::string_view imported_package(const std::vector<std::uint32_t>& stack);
  Place read_stack(const std::vector<std::uint32_t>& stack);
  TimeUse of_python(const HostState& state);

  const HostLog& log_;
  std::set<std::string> lines_;
  std::unordered_map<std::string, PythonFile> files_;
  std::unordered_map<std::string, std::string_view> compilers_;
  std::unordered_map<std::uint32_t, Place> places_;
};

}  // namespace graphbench::trace
