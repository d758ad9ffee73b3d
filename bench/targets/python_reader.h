#pragma once

#include "analysis/trace/host_log.h"
#include "bench/protocol/python_layout.h"
#include "support/posix.h"

namespace graphbench::runner {

/// Reads the stack of a Python process's main thread from outside. The process goes on meanwhile
/// and notices nothing, so any value that is read may be stale, and none is trusted.
class PythonReader {
 public:
  /// Returns nothing if the process has no Python. If it has one that cannot be read, `problem`
  /// says why.
  static std::optional<PythonReader> open(int pid, std::string& problem);

  struct Stack {
    /// Indices into the `frames` that read() was given, innermost first.
    std::vector<std::uint32_t> frames;
    bool collects_garbage = false;
  };

  /// Reads the stack, and appends frames that were not seen before to `frames`. Returns nothing
  /// once the process has ended or called exec.
  std::optional<Stack> read(std::vector<trace::Frame>& frames);

 private:
  /// The bytes of each frame, the innermost first, and the address of the last.
  struct Chain {
    std::vector<std::string> frames;
    std::uint64_t outermost = 0;
  };

  explicit PythonReader(Descriptor memory) : memory_(std::move(memory)) {}

  /// Returns an empty string unless all the bytes can be read.
  [[nodiscard]] std::string bytes_at(std::uint64_t address, std::size_t size) const;
  /// Returns 0 if the value cannot be read.
  template <typename Value = std::uint64_t>
  [[nodiscard]] Value value_at(std::uint64_t address) const;
  [[nodiscard]] std::string text_at(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t top_frame(std::uint64_t interpreter) const;
  [[nodiscard]] Chain read_chain(std::uint64_t interpreter) const;
  [[nodiscard]] Chain read_whole_chain(std::uint64_t interpreter) const;
  /// The frame's index in `frames`. Returns nothing for a frame that only marks where C called
  /// Python.
  std::optional<std::uint32_t> number_of(const std::string& frame,
                                         std::vector<trace::Frame>& frames);

  Descriptor memory_;
  const protocol::PythonLayout* layout_ = nullptr;
  std::uint64_t runtime_ = 0;
  std::uint64_t code_type_ = 0;
  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
  /// The numbers of the last stack's frames, keyed by the frames' bytes. Most frames are unchanged
  /// at the next look.
  std::unordered_map<std::string, std::optional<std::uint32_t>> last_frames_;
};

}  // namespace graphbench::runner
