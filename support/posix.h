#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace graphbench {

/// Returns the result of a system call, or throws std::system_error if it is negative.
template <typename Result>
Result check_system(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return descriptor_; }
  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  void close();

 private:
  int descriptor_ = -1;
};

/// Both ends close on exec.
struct Pipe {
  Descriptor reader;
  Descriptor writer;

  static Pipe open();
};

void write_all(int descriptor, std::string_view bytes);

/// One read(2), of up to 64 KiB. Empty at the end of the file.
std::string read_some(int descriptor);

/// The content of a file such as those under /proc, or nothing if it cannot be read.
std::optional<std::string> read_system_file(const std::filesystem::path& path);

/// The memory that this process has in RAM, or nothing if /proc does not say.
std::optional<std::int64_t> resident_bytes();

/// Returns where to read a path under /dev, /proc or /sys that describes the machine. In a
/// container, GRAPHBENCH_HOST_ROOT may name a folder that holds the host's own files.
std::filesystem::path host_path(const std::string& path);

/// The entries of a folder whose names are numbers.
std::vector<int> numbered_entries(const std::filesystem::path& folder);

/// The value of an environment variable, or nothing if it is unset.
std::optional<std::string> environment_variable(const char* name);

using Environment = std::map<std::string, std::string>;
Environment own_environment();

std::filesystem::path own_executable();

}  // namespace graphbench
