// Preloaded, it gives a process a disk with no room for a new file's content.
#include <fcntl.h>

#include <cerrno>

extern "C" int posix_fallocate(int /*descriptor*/, off_t /*offset*/, off_t /*length*/) {
  return ENOSPC;
}
