#include "bench/tap/own_symbols.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace graphbench::tap {
namespace {

/// Returns the protection of the library's first segment, which holds the symbols.
int usual_protection(void* library) {
  const auto* header = static_cast<const ElfW(Ehdr)*>(library);
  const std::span segments(
      reinterpret_cast<const ElfW(Phdr)*>(static_cast<char*>(library) + header->e_phoff),
      header->e_phnum);
  const auto first = std::ranges::find(segments, std::uint32_t{PT_LOAD}, &ElfW(Phdr)::p_type);
  return PROT_READ | ((first->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
}

}  // namespace

// The loader takes a symbol whose value is zero to be absent.
void hide_own_symbols(std::span<void* const> functions) {
  std::vector<ElfW(Sym)*> symbols;
  Dl_info found{};
  for (void* function : functions) {
    void* symbol = nullptr;
    if (dladdr1(function, &found, &symbol, RTLD_DL_SYMENT) != 0 && found.dli_saddr == function)
      symbols.push_back(static_cast<ElfW(Sym)*>(symbol));
  }
  if (symbols.empty()) return;
  const auto [first, last] = std::ranges::minmax(symbols);
  char* begin = reinterpret_cast<char*>(first);
  begin -= reinterpret_cast<std::uintptr_t>(begin) % getpagesize();
  const std::size_t size = reinterpret_cast<char*>(last + 1) - begin;
  if (mprotect(begin, size, PROT_READ | PROT_WRITE) != 0)
    return std::perror("graphbench cannot hide the functions that the driver lacks");
  for (ElfW(Sym) * symbol : symbols) symbol->st_value = 0;
  if (mprotect(begin, size, usual_protection(found.dli_fbase)) != 0)
    std::perror("graphbench cannot protect its symbols again");
}

}  // namespace graphbench::tap
