#pragma once

#include "support/posix.h"

namespace graphbench {

/// Keeps other graphbench processes from using a path, through a hidden file beside it. The lock
/// ends with this object, or with the process. A file system that has no locks gives no protection.
class FileLock {
 public:
  /// Throws UsageError if another process holds it, and std::system_error if it cannot be made.
  explicit FileLock(const std::filesystem::path& guarded);
  FileLock(FileLock&&) = default;
  FileLock& operator=(FileLock&&) = delete;
  ~FileLock();

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace graphbench
