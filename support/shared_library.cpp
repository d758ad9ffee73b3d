#include "support/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "support/posix.h"

namespace graphbench {

SharedLibrary::SharedLibrary(const std::string& name_or_path)
    : handle_(dlopen(name_or_path.c_str(), RTLD_NOW | RTLD_NODELETE)) {
  if (!handle_) throw LibraryError(dlerror());
}

void SharedLibrary::Close::operator()(void* handle) const {
  dlclose(handle);  // only drops a reference, given RTLD_NODELETE
}

void* SharedLibrary::find_address(const char* name) const {
  return dlsym(handle_.get(), name);
}

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  if (dlinfo(handle_.get(), RTLD_DI_LINKMAP, &map) != 0) throw LibraryError(dlerror());
  return std::filesystem::weakly_canonical(map->l_name);
}

std::filesystem::path file_of_this_code() {
  Dl_info symbol{};
  link_map* object = nullptr;
  if (dladdr1(reinterpret_cast<void*>(&file_of_this_code), &symbol,
              reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) {
    throw LibraryError("the loader does not know this code");
  }
  return *object->l_name == '\0' ? own_executable() : std::filesystem::absolute(object->l_name);
}

std::vector<std::string> mapped_files(std::string_view prefix) {
  const auto maps = read_system_file("/proc/self/maps");
  if (!maps) throw LibraryError("cannot read /proc/self/maps");
  std::set<std::string> files;
  std::istringstream lines(*maps);
  for (std::string line; std::getline(lines, line);) {
    const auto path_begin = line.find('/');
    if (path_begin == std::string::npos) continue;
    if (line.compare(line.rfind('/') + 1, prefix.size(), prefix) == 0) {
      files.insert(line.substr(path_begin));
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace graphbench
