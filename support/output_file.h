#pragma once

#include <filesystem>
#include <string_view>

#include "support/file_lock.h"

namespace graphbench {

/// A file that a reader sees either whole or not at all. Failures throw UsageError.
class OutputFile {
 public:
  /// Checks that the path can be written, locks it, and leaves what is there as it is.
  explicit OutputFile(std::filesystem::path path);

  /// Whether the path leads to a plain file that is not empty.
  static bool would_replace_content(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return given_; }

  /// Replaces the content. For a pipe or a device it does nothing, and only finish() writes.
  void checkpoint(std::string_view content) const;
  /// Writes the last content, and waits until it is on disk.
  void finish(std::string_view content) const;

 private:
  void check_writable();
  void replace(std::string_view content, bool durable) const;
  [[noreturn]] void fail(const std::system_error& error) const;

  std::filesystem::path given_;
  std::filesystem::path target_;
  Descriptor stream_;
  std::optional<FileLock> lock_;
};

}  // namespace graphbench
