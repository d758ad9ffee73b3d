#include "support/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/write_errors.h"

namespace graphbench {
namespace {

namespace fs = std::filesystem;

/// A file beside the target, removed unless it is moved over the target.
class PendingFile {
 public:
  explicit PendingFile(const fs::path& target)
      : path_(target.parent_path() / fmt::format(".graphbench-{}-XXXXXX", getpid())),
        file_(check_system(mkostemp(path_.data(), O_CLOEXEC), "open")) {}
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() {
    std::error_code already_moved;
    fs::remove(path_, already_moved);
  }

  [[nodiscard]] int descriptor() const { return file_.get(); }
  void move_over(const fs::path& target) const { fs::rename(path_, target); }

 private:
  std::string path_;
  Descriptor file_;
};

mode_t permissions_for(const fs::path& target) {
  struct stat existing {};
  if (stat(target.c_str(), &existing) == 0) return existing.st_mode & ACCESSPERMS;
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

/// /dev/stdout and the like may lead to a regular file, but that file is already open, so it must
/// be written to and not replaced.
bool names_a_descriptor(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

/// Follows links even to a file that does not exist yet, so that the link itself survives.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int hop = 0; hop < kMostLinks && fs::is_symlink(path); ++hop) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(fs::path path) : given_(std::move(path)) {
  try {
    check_writable();
  } catch (const std::system_error& error) {
    fail(error);
  }
}

bool OutputFile::would_replace_content(const fs::path& path) {
  std::error_code absent;
  return !names_a_descriptor(path) && fs::is_regular_file(path, absent) &&
         fs::file_size(path, absent) > 0;
}

void OutputFile::check_writable() {
  const fs::file_status status = fs::status(given_);
  if (names_a_descriptor(given_) || (fs::exists(status) && !fs::is_regular_file(status))) {
    // Opened without blocking, so that a pipe with no reader is an error and not a hang.
    stream_ = Descriptor(
        check_system(open(given_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK), "open"));
    check_system(fcntl(stream_.get(), F_SETFL, O_APPEND), "fcntl");
    return;
  }
  target_ = follow_links(fs::absolute(given_));
  if (fs::exists(status)) check_system(access(target_.c_str(), W_OK), "access");
  const PendingFile trial(target_);
  lock_.emplace(target_);
}

void OutputFile::checkpoint(std::string_view content) const {
  try {
    if (!stream_.is_open()) replace(content, false);
  } catch (const std::system_error& error) {
    fail(error);
  }
}

void OutputFile::finish(std::string_view content) const {
  try {
    if (stream_.is_open()) {
      write_all(stream_.get(), content);
    } else {
      replace(content, true);
    }
  } catch (const std::system_error& error) {
    fail(error);
  }
}

void OutputFile::replace(std::string_view content, bool durable) const {
  const PendingFile pending(target_);
  // Some file systems have no permissions to set; the content is still worth writing.
  if (fchmod(pending.descriptor(), permissions_for(target_)) < 0 && errno != EPERM &&
      errno != EOPNOTSUPP) {
    check_system(-1, "fchmod");
  }
  write_all(pending.descriptor(), content);
  if (durable) check_system(fsync(pending.descriptor()), "fsync");
  pending.move_over(target_);
}

void OutputFile::fail(const std::system_error& error) const {
  throw UsageError(
      fmt::format("cannot write {}: {}", given_.string(), write_error_text(error.code())));
}

}  // namespace graphbench
