#include "bench/process/exported_symbols.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

namespace graphbench::runner {
namespace {

/// Returns no entries if the file has fewer than `count`, or if they would take over 64 MiB.
template <typename Entry>
std::vector<Entry> read_entries(std::ifstream& file, std::uint64_t offset, std::uint64_t count) {
  constexpr std::uint64_t kMostBytes = 64 << 20;
  std::vector<Entry> entries(count <= kMostBytes / sizeof(Entry) ? count : 0);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(entries.data()),
            static_cast<std::streamsize>(entries.size() * sizeof(Entry)));
  return file ? entries : std::vector<Entry>();
}

}  // namespace

std::map<std::string, std::uint64_t> exported_symbols(const std::string& path,
                                                      const std::set<std::string>& wanted) {
  std::ifstream file(path, std::ios::binary);
  const auto headers = read_entries<Elf64_Ehdr>(file, 0, 1);
  if (headers.empty() || std::memcmp(headers[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      headers[0].e_ident[EI_CLASS] != ELFCLASS64)
    return {};
  const auto segments = read_entries<Elf64_Phdr>(file, headers[0].e_phoff, headers[0].e_phnum);
  const auto sections = read_entries<Elf64_Shdr>(file, headers[0].e_shoff, headers[0].e_shnum);
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (first == segments.end() || table == sections.end() || table->sh_link >= sections.size())
    return {};
  const Elf64_Shdr& strings = sections[table->sh_link];
  std::vector<char> names = read_entries<char>(file, strings.sh_offset, strings.sh_size);
  names.push_back('\0');
  std::map<std::string, std::uint64_t> found;
  for (const Elf64_Sym& symbol :
       read_entries<Elf64_Sym>(file, table->sh_offset, table->sh_size / sizeof(Elf64_Sym))) {
    if (symbol.st_shndx != SHN_UNDEF && symbol.st_name < names.size() &&
        wanted.contains(&names[symbol.st_name]))
      found[&names[symbol.st_name]] = symbol.st_value - (first->p_vaddr - first->p_offset);
  }
  return found;
}

}  // namespace graphbench::runner
