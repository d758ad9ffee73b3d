#pragma once

#include "bench/protocol/tap.h"
#include "support/mapped_file.h"

namespace graphbench::tap {

/// This process's log, in a new file. Only the parts in use take space.
class LogFile {
 public:
  /// The first so many graphs and ranges are reserved from the start.
  static constexpr std::size_t kBlock = 64;

  /// Throws std::system_error.
  explicit LogFile(const std::string& folder);

  protocol::ProcessLog* operator->() const { return log_; }

  /// Makes room on the disk for these entries of the log, and brings them into memory. Without
  /// that a full disk would kill the program, and its calls would wait for page faults. The
  /// runner is told if there is no room.
  template <typename Entry>
  bool reserve(std::span<Entry> entries) const {
    return reserve_bytes(std::as_writable_bytes(entries));
  }

  void add_fact(const std::string& key, const std::string& value) const;

 private:
  /// Throws std::system_error.
  void allocate(std::span<std::byte> bytes) const;
  bool reserve_bytes(std::span<std::byte> bytes) const;

  std::string folder_;
  std::string path_;
  std::optional<MappedFile> file_;
  protocol::ProcessLog* log_ = nullptr;
};

/// Hands out the numbers of a log's graphs or ranges, and reserves their entries in blocks.
template <typename Entry, std::size_t Size>
std::uint32_t next_number(const LogFile& file, std::array<Entry, Size>& entries,
                          std::uint32_t& count) {
  const std::size_t next = count + 1;
  if (next == Size) return 0;
  if (next % LogFile::kBlock == 0 &&
      !file.reserve(std::span(entries).subspan(next, std::min(LogFile::kBlock, Size - next))))
    return 0;
  return ++count;
}

}  // namespace graphbench::tap
