// The loader calls this with each name that it looks for, and with each path that it then tries.
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "bench/protocol/tap.h"

namespace graphbench::redirect {
namespace {

using Path = std::array<char, PATH_MAX>;

/// The runner's folder. Empty if the process is not watched.
Path folder;
Path tap;
/// The driver that the tap is to load.
Path driver;
bool is_driver_fixed = false;
bool is_folder_searched = false;

bool join(Path& path, const char* first, const char* second, const char* third = "") {
  const int size = std::snprintf(path.data(), path.size(), "%s/%s%s", first, second, third);
  return size > 0 && size < PATH_MAX;
}

void tell_runner() {
  Path file;
  if (!join(file, folder.data(), protocol::kRedirectedFile)) return;
  const int descriptor = open(file.data(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor >= 0) close(descriptor);
}

/// Whether the file is a 64-bit library. The loader would skip a 32-bit one.
bool is_usable_library(const char* path) {
  std::array<char, EI_NIDENT> identity{};
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_usable =
      read(descriptor, identity.data(), identity.size()) > 0 && identity[EI_CLASS] == ELFCLASS64;
  close(descriptor);
  return is_usable;
}

bool is_tap(const char* path) {
  Path real;
  Path of_tap;
  return realpath(path, real.data()) != nullptr && realpath(tap.data(), of_tap.data()) != nullptr &&
         std::strcmp(real.data(), of_tap.data()) == 0;
}

const char* redirected(const char* name) {
  if (folder[0] == 0 || name == driver.data()) return name;
  if (std::strcmp(name, protocol::kRealDriverName) == 0) {
    if (!is_folder_searched) tell_runner();
    return driver.data();
  }
  const char* slash = std::strrchr(name, '/');
  if (slash == nullptr || std::strncmp(slash, "/libcuda.so", std::strlen("/libcuda.so")) != 0 ||
      !is_usable_library(name) || is_tap(name))
    return name;
  tell_runner();
  // The loader now knows the tap by the path that it tried. So the real driver is loaded by another
  // spelling of that path, with "/./" in it.
  Path parent{};
  std::memcpy(parent.data(), name, std::min<std::size_t>(slash - name, PATH_MAX - 1));
  if (!is_driver_fixed && !join(driver, parent.data(), ".", slash)) return name;
  is_driver_fixed = true;
  return tap.data();
}

}  // namespace

extern "C" unsigned la_version(unsigned /*version*/) {
  const char* given = std::getenv(protocol::kTapFolderVariable);
  const char* searched = std::getenv("LD_LIBRARY_PATH");
  if (given != nullptr && join(driver, given, protocol::kRealDriverName) &&
      join(tap, given, protocol::kTapSubfolders[0], "/libcuda.so.1")) {
    std::memcpy(folder.data(), given, std::strlen(given));
    is_driver_fixed = std::getenv(protocol::kTapDriverVariable) != nullptr;
    is_folder_searched = searched != nullptr && std::strstr(searched, given) != nullptr;
  }
  return 1;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" char* la_objsearch(const char* name, std::uintptr_t* /*cookie*/, unsigned /*flag*/) {
  return const_cast<char*>(redirected(name));
}

}  // namespace graphbench::redirect
