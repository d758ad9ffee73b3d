#include "support/file_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "support/errors.h"

namespace graphbench {

FileLock::FileLock(const std::filesystem::path& guarded) {
  constexpr std::size_t kLongestName = 200;
  const std::filesystem::path path =
      guarded.parent_path() /
      fmt::format(".{}.lock", guarded.filename().string().substr(0, kLongestName));
  // The last holder may remove the file between our opening and our locking it.
  for (struct stat held{}; held.st_nlink == 0;) {
    file_ = Descriptor(check_system(
        open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, DEFFILEMODE), "open"));
    if (flock(file_.get(), LOCK_EX | LOCK_NB) < 0) {
      if (errno == EWOULDBLOCK)
        throw UsageError(
            fmt::format("another graphbench is using {}; wait for it, or choose another name",
                        guarded.string()));
      if (errno != ENOLCK && errno != ENOSYS && errno != EOPNOTSUPP) check_system(-1, "flock");
    }
    check_system(fstat(file_.get(), &held), "fstat");
  }
  path_ = path;
}

FileLock::~FileLock() {
  std::error_code harmless_if_left;
  if (file_.is_open()) std::filesystem::remove(path_, harmless_if_left);
}

}  // namespace graphbench
