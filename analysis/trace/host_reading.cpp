#include "analysis/trace/host_reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/compilers.h"
#include "support/pattern.h"

namespace graphbench::trace {
namespace {

bool is_import(const Frame& frame) {
  return frame.function == "_find_and_load" && frame.file.find("importlib") != std::string::npos;
}

/// A thread that reads cached files keeps running, so only the rate of its reads gives it away.
bool reads_files(const HostState& state) {
  constexpr Nanoseconds kSlowestByte = 10;
  return state.thread == ThreadState::waits_for_disk ||
         (state.thread == ThreadState::running &&
          state.bytes_read >
              static_cast<std::uint64_t>((state.ended - state.began) / kSlowestByte));
}

Idleness idleness_of(ThreadState thread) {
  if (thread == ThreadState::asleep) return Idleness::asleep;
  return thread == ThreadState::waits_for_thread ? Idleness::waits_for_thread : Idleness::working;
}

TimeUse of_native(const HostState& state, bool uses_cuda) {
  static const Pattern compiler(kCompilerPrograms);
  TimeUse use{.idleness = idleness_of(state.thread), .detail = state.name};
  if (state.thread == ThreadState::asleep) {
    use.part = StartPart::sleeping;
  } else if (compiler.is_in(state.name)) {
    use.part = StartPart::compiling;
    use.detail = kChildCompiler;
  } else if (!uses_cuda) {
    use.part = StartPart::other_process;
  } else if (reads_files(state)) {
    use.part = StartPart::reading;
  }
  return use;
}

}  // namespace

const PythonFile& HostReading::file_of(const Frame& frame) {
  return files_.try_emplace(frame.file, frame.file).first->second;
}

std::string_view HostReading::line_of(const Frame& frame) {
  return *lines_.insert(fmt::format("{}:{}", file_of(frame).name, frame.position)).first;
}

std::string_view HostReading::compiler_of(const Frame& frame) {
  static const auto patterns = [] {
    std::vector<std::pair<std::string_view, Pattern>> all;
    for (const Compiler& each : kCompilers) {
      if (each.frames != nullptr) all.emplace_back(each.name, Pattern(each.frames));
    }
    return all;
  }();
  if (frame.function == "<module>") return "";
  const auto [known, is_new] = compilers_.try_emplace(frame.file + ":" + frame.function);
  for (const auto& [name, pattern] : patterns) {
    if (is_new && pattern.is_in(known->first)) known->second = name;
  }
  return known->second;
}

// Returns the outermost package being imported, which is the one that the user's code asked for.
std::string_view HostReading::imported_package(const std::vector<std::uint32_t>& stack) {
  bool is_in_import = false;
  for (std::size_t depth = stack.size(); depth-- > 0;) {
    const Frame& frame = log_.frames[stack[depth]];
    is_in_import |= is_import(frame);
    if (is_in_import && frame.function == "<module>" && !file_of(frame).package.empty())
      return file_of(frame).package;
  }
  return "";
}

// The innermost frame of an import or a compiler decides the part, because a compiler may import
// and an import may compile.
HostReading::Place HostReading::read_stack(const std::vector<std::uint32_t>& stack) {
  Place place;
  std::string_view package;
  for (const std::uint32_t number : stack) {
    const Frame& frame = log_.frames[number];
    const PythonFile& file = file_of(frame);
    if (place.innermost.empty()) place.innermost = line_of(frame);
    if (place.line.empty() && package.empty()) package = file.package;
    if (place.line.empty() && file.is_users) place.line = line_of(frame);
    if (place.part != StartPart::python) continue;
    place.detail = is_import(frame) ? imported_package(stack) : compiler_of(frame);
    if (is_import(frame)) {
      place.part = StartPart::imports;
    } else if (!place.detail.empty()) {
      place.part = StartPart::compiling;
    }
  }
  if (place.part != StartPart::python) return place;
  place.detail = !package.empty() ? package : !place.line.empty() ? place.line : place.innermost;
  return place;
}

TimeUse HostReading::of_python(const HostState& state) {
  const auto [known, is_new] = places_.try_emplace(state.stack.value_or(0));
  if (is_new) known->second = read_stack(log_.stacks.at(known->first));
  const Place& place = known->second;
  TimeUse use{.part = place.part,
              .idleness = idleness_of(state.thread),
              .detail = place.detail,
              .line = place.line,
              .innermost = place.innermost};
  if (state.collects_garbage && state.thread != ThreadState::asleep) {
    use.part = StartPart::garbage;
  } else if (place.part == StartPart::compiling) {
    // A compiler sleeps only while its own helpers work, so that is not idle time.
    use.idleness = std::min(use.idleness, Idleness::waits_for_thread);
  } else if (place.part == StartPart::python && state.thread == ThreadState::asleep) {
    use.part = StartPart::sleeping;
  } else if (place.part == StartPart::python && reads_files(state)) {
    use.part = StartPart::reading;
  }
  return use;
}

TimeUses HostReading::uses_of(const HostProcess& process, bool uses_cuda, Nanoseconds end) {
  TimeUses uses;
  for (const HostState& state : process.states) {
    if (state.began >= end) break;
    // Python has no frame as it starts and ends.
    const bool has_frames = state.stack && !log_.stacks.at(state.stack.value_or(0)).empty();
    TimeUse& added = uses.emplace_back(has_frames ? of_python(state)
                                                  : of_native(state, uses_cuda || state.stack));
    added.began = state.began;
    added.ended = state.ended;
  }
  return uses;
}

}  // namespace graphbench::trace
