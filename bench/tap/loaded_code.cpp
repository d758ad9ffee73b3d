#include "bench/tap/loaded_code.h"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>

#include "bench/tap/real_driver.h"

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

struct Libraries {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::string_view framework;
};

int count_library(dl_phdr_info* library, std::size_t /*size*/, void* counts) {
  auto& found = *static_cast<Libraries*>(counts);
  const std::string_view path = library->dlpi_name;
  if (!path.starts_with('/')) return 0;
  ++found.count;
  for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum))
    found.bytes += segment.p_type == PT_LOAD ? segment.p_filesz : 0;
  for (const auto& [part, framework] : {std::pair{"/libtorch", "PyTorch"},
                                        {"/jaxlib/", "JAX"},
                                        {"/libtensorflow", "TensorFlow"},
                                        {"/cupy/", "CuPy"},
                                        {"/numba/", "Numba"}}) {
    if (found.framework.empty() && path.find(part) != std::string_view::npos)
      found.framework = framework;
  }
  return 0;
}

bool holds_address(const dl_phdr_info& library, std::uintptr_t address) {
  const std::uintptr_t offset = address - library.dlpi_addr;
  return std::ranges::any_of(
      std::span(library.dlpi_phdr, library.dlpi_phnum),
      [&](const ElfW(Phdr) & each) { return offset - each.p_vaddr < each.p_memsz; });
}

struct CompilerSearch {
  std::uintptr_t image = 0;
  bool is_image_in_library = false;
  bool has_drivers_compiler = false;
  bool has_other_compiler = false;
};

int look_for_compilers(dl_phdr_info* library, std::size_t /*size*/, void* state) {
  auto& search = *static_cast<CompilerSearch*>(state);
  const auto is_named = [&](const char* part) {
    return std::strstr(library->dlpi_name, part) != nullptr;
  };
  search.is_image_in_library |= holds_address(*library, search.image);
  search.has_drivers_compiler |= is_named("libnvidia-ptxjitcompiler");
  search.has_other_compiler |= is_named("libnvrtc") || is_named("libnvJitLink");
  return 0;
}

/// cuBLAS unpacks its precompiled kernels into memory, where they look like a compiler's output.
bool is_called_by_cublas() {
  return std::ranges::any_of(native_stack(), [](std::uint64_t address) {
    const std::optional<CodePlace> place = find_code(address);
    return place && place->file.find("/libcublas") != std::string::npos;
  });
}

_Unwind_Reason_Code add_return_address(_Unwind_Context* context, void* list) {
  auto& addresses = *static_cast<std::vector<std::uint64_t>*>(list);
  // A return address may belong to the next line. The byte before it belongs to the call.
  if (const std::uintptr_t address = _Unwind_GetIP(context)) addresses.push_back(address - 1);
  return addresses.size() < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

// The driver loads its compiler when it first has PTX that is not in its cache.
std::uint8_t signs_of_compiling(const DriverCall& call, const TraceEvent& event) {
  const int image = call.function.places.image;
  const bool is_slow = event.took() > 10 * kMillisecond;
  if (image < 0 && !is_slow) return 0;
  CompilerSearch search{image >= 0 ? call.words[image] : 0};
  dl_iterate_phdr(look_for_compilers, &search);
  const bool is_new_code = image >= 0 && !search.is_image_in_library && search.has_other_compiler &&
                           !is_called_by_cublas();
  return (is_slow && search.has_drivers_compiler ? TraceEvent::kHasDriversCompiler : 0) |
         (is_new_code ? TraceEvent::kCompiledAtRunTime : 0);
}

void describe_libraries(TraceWriter& trace) {
  Libraries found;
  dl_iterate_phdr(count_library, &found);
  trace.add_note(kLibrariesNote, std::to_string(found.count));
  trace.add_note(kLibraryBytesNote, std::to_string(found.bytes));
  trace.add_note(kFrameworkNote, found.framework);
}

std::vector<std::uint64_t> native_stack() {
  std::vector<std::uint64_t> addresses;
  addresses.reserve(kMostFrames);
  _Unwind_Backtrace(add_return_address, &addresses);  // a stack that is cut short still helps
  return addresses;
}

std::optional<CodePlace> find_code(std::uintptr_t address) {
  const auto take_if_holder = [](dl_phdr_info* library, std::size_t /*size*/, void* sought) {
    auto& place = *static_cast<CodePlace*>(sought);
    if (!holds_address(*library, place.offset)) return 0;
    place = {library->dlpi_name, place.offset - library->dlpi_addr};
    return 1;
  };
  CodePlace place{"", address};
  if (dl_iterate_phdr(take_if_holder, &place) == 0) return std::nullopt;
  // The loader lists the main program with an empty name.
  if (place.file.empty()) place.file = "/proc/self/exe";
  return place;
}

// The runtime launches a CUkernel as if it were a CUfunction.
void describe_kernel(std::uintptr_t handle, TraceWriter& trace) {
  constexpr std::size_t kLongestName = 256;
  const char* name = nullptr;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  if (GRAPHBENCH_REAL(cuFuncGetName, &name, reinterpret_cast<CUfunction>(handle)) != CUDA_SUCCESS &&
      GRAPHBENCH_REAL(cuKernelGetName, &name, reinterpret_cast<CUkernel>(handle)) != CUDA_SUCCESS)
    return;
  // NOLINTEND(performance-no-int-to-ptr)
  if (name == nullptr) return;
  trace.add_optional_note(
      kKernelNote, handle,
      std::to_string(kernel_name_hash(name)) + " " + std::string(name).substr(0, kLongestName));
}

std::uint64_t module_bytes(const DriverCall& call) {
  const ArgumentPlaces& places = call.function.places;
  if (places.image >= 0) return image_bytes(call.pointer<const char*>(places.image));
  std::error_code unreadable;
  const std::uint64_t bytes =
      std::filesystem::file_size(call.pointer<const char*>(places.image_file), unreadable);
  return unreadable ? 0 : bytes;
}

}  // namespace graphbench::tap
