#include "support/posix.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <sstream>

namespace graphbench {

void Descriptor::close() {
  // Linux releases the descriptor whatever close returns. Files that matter are synced first.
  if (is_open()) ::close(std::exchange(descriptor_, -1));
}

Pipe Pipe::open() {
  std::array<int, 2> ends{};
  check_system(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    bytes.remove_prefix(check_system(written, "write"));
  }
}

std::string read_some(int descriptor) {
  std::array<char, 65536> buffer;  // left uninitialised: most reads fill a few bytes of it
  ssize_t count = 0;
  do {
    count = read(descriptor, buffer.data(), buffer.size());
  } while (count < 0 && errno == EINTR);
  return {buffer.data(), static_cast<std::size_t>(check_system(count, "read"))};
}

std::optional<std::string> read_system_file(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return std::nullopt;
  try {
    std::string content;
    for (std::string part; !(part = read_some(file.get())).empty();) content += part;
    return content;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::int64_t> resident_bytes() {
  std::istringstream fields(read_system_file("/proc/self/statm").value_or(""));
  std::int64_t mapped_pages = 0;
  std::int64_t resident_pages = 0;
  if (!(fields >> mapped_pages >> resident_pages)) return std::nullopt;
  return resident_pages * check_system(sysconf(_SC_PAGESIZE), "sysconf");
}

std::filesystem::path host_path(const std::string& path) {
  return environment_variable("GRAPHBENCH_HOST_ROOT").value_or("") + path;
}

std::vector<int> numbered_entries(const std::filesystem::path& folder) {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    int number = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc()) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const auto equals = variable.find('=');
    if (equals == std::string_view::npos) continue;
    environment.emplace(variable.substr(0, equals), variable.substr(equals + 1));
  }
  return environment;
}

std::filesystem::path own_executable() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace graphbench
