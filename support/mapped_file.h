#pragma once

#include <sys/mman.h>

#include <span>

#include "support/posix.h"

namespace graphbench {

/// The beginning of a file, as memory that other processes share.
class MappedFile {
 public:
  /// Throws std::system_error. The descriptor may be closed afterwards.
  MappedFile(const Descriptor& file, std::size_t size) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) check_system(-1, "mmap");
    bytes_ = {static_cast<std::byte*>(memory), size};
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() { munmap(bytes_.data(), bytes_.size()); }  // fails only for what is not mapped

  template <typename Content>
  [[nodiscard]] Content* as() const {
    return reinterpret_cast<Content*>(bytes_.data());
  }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace graphbench
