#include "bench/tap/loaded_code.h"

#include <link.h>

#include <cstring>
#include <filesystem>

namespace graphbench::tap {
namespace {

template <typename Value>
Value value_at(const char* image, std::size_t offset) {
  Value value{};
  std::memcpy(&value, image + offset, sizeof value);
  return value;
}

/// An image is a fat binary, the wrapper that nvcc puts around one, a cubin, or PTX text.
std::uint64_t image_bytes(const char* image) {
  constexpr std::uint32_t kWrapperMagic = 0x466243b1;
  constexpr std::uint32_t kFatMagic = 0xba55ed50;
  if (image == nullptr) return 0;
  const auto magic = value_at<std::uint32_t>(image, 0);
  if (magic == kWrapperMagic) return image_bytes(value_at<const char*>(image, 8));
  if (magic == kFatMagic)
    return value_at<std::uint16_t>(image, 6) + value_at<std::uint64_t>(image, 8);
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return std::strlen(image);
  const auto header = value_at<Elf64_Ehdr>(image, 0);
  return std::max(header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize,
                  header.e_phoff + std::uint64_t{header.e_phnum} * header.e_phentsize);
}

int count_library(dl_phdr_info* library, std::size_t /*size*/, void* counts) {
  auto& log = *static_cast<protocol::CodeLog*>(counts);
  const std::string_view path = library->dlpi_name;
  if (!path.starts_with('/')) return 0;
  ++log.libraries;
  for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum))
    log.library_bytes += segment.p_type == PT_LOAD ? segment.p_filesz : 0;
  for (const auto& [part, framework] : {std::pair{"/libtorch", "PyTorch"},
                                        {"/jaxlib/", "JAX"},
                                        {"/libtensorflow", "TensorFlow"},
                                        {"/cupy/", "CuPy"}}) {
    if (log.framework.view().empty() && path.find(part) != std::string_view::npos)
      log.framework.append(framework);
  }
  return 0;
}

}  // namespace

void count_libraries(protocol::CodeLog& log) {
  log.libraries = log.library_bytes = 0;
  dl_iterate_phdr(count_library, &log);
}

void count_module(const DriverCall& call, protocol::CodeLog& log) {
  const std::string_view name = call.function.watched->name;
  if (!name.starts_with("cuModuleLoad") && !name.starts_with("cuLibraryLoad")) return;
  const auto* source = call.pointer<const char*>(1);
  std::error_code unreadable;
  const bool is_file = name == "cuModuleLoad" || name == "cuLibraryLoadFromFile";
  const std::uint64_t bytes =
      is_file ? std::filesystem::file_size(source, unreadable) : image_bytes(source);
  ++std::atomic_ref(log.modules);
  std::atomic_ref(log.module_bytes) += unreadable ? 0 : bytes;
}

}  // namespace graphbench::tap
