#pragma once

#include "bench/tap/driver_call.h"
#include "bench/tap/trace_writer.h"

/// What code a process has loaded.
namespace graphbench::tap {

/// Notes the shared libraries that are loaded now, and a framework among them.
void describe_libraries(TraceWriter& trace);

/// The size of the module that a successful call has loaded.
std::uint64_t module_bytes(const DriverCall& call);

/// The flags of TraceEvent that concern compilers, for a call that has loaded code.
std::uint8_t signs_of_compiling(const DriverCall& call, const TraceEvent& event);

/// Notes the name of a kernel that has been launched, if the driver gives it.
void describe_kernel(std::uintptr_t handle, TraceWriter& trace);

inline constexpr std::size_t kMostFrames = 128;

/// The addresses of the calls that the calling thread is in, innermost first.
std::vector<std::uint64_t> native_stack();

struct CodePlace {
  /// The path by which the loader found the file.
  std::string file;
  /// The address relative to where the file was loaded, which is how its symbols give addresses.
  std::uintptr_t offset = 0;
};

/// Returns nothing for code that has no file, such as code compiled at run time.
std::optional<CodePlace> find_code(std::uintptr_t address);

}  // namespace graphbench::tap
