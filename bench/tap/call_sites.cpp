#include "bench/tap/call_sites.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "bench/tap/loaded_code.h"
#include "bench/tap/python_stack.h"
#include "bench/tap/thread_state.h"
#include "support/mixing.h"

namespace graphbench::tap {

void CallSites::add_site(unsigned stands_for) {
  Frames frames = python_frames();
  if (frames.empty()) frames = native_frames();
  std::uint64_t site = 0;
  for (const std::uint64_t frame : frames) site = mixed(site, frame);
  if (described_.is_first(site))
    trace_.add_optional_note(kSiteNote, site, fmt::to_string(fmt::join(frames, " ")));
  const Nanoseconds now = this_thread().clock.now();
  trace_.add({.began = now,
              .ended = now,
              .subject = site,
              .detail = stands_for,
              .function = function_id("site")});
}

CallSites::Frames CallSites::python_frames() {
  std::vector<PythonFrame> stack(kMostFrames);
  stack.resize(read_python_stack(stack));
  Frames frames;
  for (const PythonFrame& frame : stack) {
    frames.push_back(mixed(mixed(reinterpret_cast<std::uintptr_t>(frame.file), frame.line),
                           reinterpret_cast<std::uintptr_t>(frame.function)));
    if (!described_.is_first(frames.back())) continue;
    std::string function = python_text(frame.function);
    std::ranges::replace(function, ' ', '_');
    trace_.add_optional_note(
        kFrameNote, frames.back(),
        fmt::format("{} {} {}", frame.line, function, python_text(frame.file)));
  }
  return frames;
}

// The compiler's unwinder takes no lock that is held while a library's constructors run.
CallSites::Frames CallSites::native_frames() {
  Frames addresses = native_stack();
  for (const std::uint64_t address : addresses) {
    const std::optional<CodePlace> place =
        described_.is_first(address) ? find_code(address) : std::nullopt;
    if (!place) continue;
    std::error_code unreadable;
    const std::string file = std::filesystem::canonical(place->file, unreadable);
    if (!unreadable)
      trace_.add_optional_note(kFrameNote, address,
                               fmt::format("{} {} {}", place->offset, kNativeFrame, file));
  }
  return addresses;
}

}  // namespace graphbench::tap
