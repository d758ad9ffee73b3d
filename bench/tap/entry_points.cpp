// The two ways in which a program reaches the driver: by a symbol, or through cuGetProcAddress.

#include <mutex>
#include <utility>
#include <vector>

#include "bench/tap/loaded_code.h"
#include "bench/tap/own_symbols.h"
#include "bench/tap/real_driver.h"
#include "bench/tap/tap.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define GRAPHBENCH_WORDS(type) \
  type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l

// S(ID, "SYMBOL") for each symbol of a function. cuda.h renames most functions with macros, so a
// name is pasted or quoted before it is passed on.
#define GRAPHBENCH_ONE(S, id, text, suffix) S(id##suffix, text #suffix)
#define GRAPHBENCH_FOUR(S, id, text, third, fourth) \
  S(id, text)                                       \
  GRAPHBENCH_ONE(S, id, text, _v2)                  \
  GRAPHBENCH_ONE(S, id, text, third) GRAPHBENCH_ONE(S, id, text, fourth)
#define GRAPHBENCH_PLAIN(S, id, text) GRAPHBENCH_FOUR(S, id, text, _v3, _v4)
#define GRAPHBENCH_PTSZ(S, id, text) GRAPHBENCH_FOUR(S, id, text, _ptsz, _v2_ptsz)
#define GRAPHBENCH_PTDS(S, id, text) GRAPHBENCH_FOUR(S, id, text, _ptds, _v2_ptds)

namespace graphbench::tap {
namespace {

enum Slot : std::uint16_t {
#define GRAPHBENCH_SLOT(id, text) id,
#define GRAPHBENCH_SLOTS(name, symbols, ...) \
  GRAPHBENCH_##symbols(GRAPHBENCH_SLOT, slot_##name, #name)
  GRAPHBENCH_DRIVER_FUNCTIONS(GRAPHBENCH_SLOTS) kExportedSlots
};

/// These slots are for the functions that cuGetProcAddress gives out. Their addresses may differ
/// from those of the exported symbols, so each slot is bound to the first address that needs one.
constexpr std::size_t kSpareSlots = 384;

constinit std::array<DriverFunction, kExportedSlots + kSpareSlots> slots{};

CUresult find_function(const DriverCall& call);

[[gnu::noinline]] CUresult enter(GRAPHBENCH_WORDS(Word), std::size_t slot) {
  const DriverCall call{slots[slot], {GRAPHBENCH_WORDS()}};
  if (call.function.address == nullptr) return CUDA_ERROR_NOT_FOUND;
  return call.function.call == Call::find_function ? find_function(call) : watch(call);
}

template <std::size_t Index>
CUresult spare_wrapper(GRAPHBENCH_WORDS(Word)) {
  return enter(GRAPHBENCH_WORDS(), kExportedSlots + Index);
}

template <std::size_t... Index>
constexpr auto spare_wrappers(std::index_sequence<Index...> /*indexes*/) {
  return std::array<decltype(&spare_wrapper<0>), sizeof...(Index)>{&spare_wrapper<Index>...};
}

/// Null if no slot is left.
void* wrapper_for(const DriverFunction& function) {
  static constexpr auto kWrappers = spare_wrappers(std::make_index_sequence<kSpareSlots>());
  const std::scoped_lock lock(setup_mutex());
  for (std::size_t index = 0; index < kSpareSlots; ++index) {
    DriverFunction& bound = slots[kExportedSlots + index];
    if (bound.address == nullptr) bound = function;
    if (bound.address == function.address && bound.id == function.id)
      return reinterpret_cast<void*>(kWrappers[index]);
  }
  return nullptr;
}

FunctionId id_of_symbol(std::string_view symbol) {
  return symbol.starts_with("cu") ? find_function_id(symbol.substr(0, symbol.find('_'))) : 0;
}

CUresult find_function(const DriverCall& call) {
  const CUresult result = call.pass_on();
  if (result != CUDA_SUCCESS) return result;
  const FunctionId id = id_of_symbol(call.pointer<const char*>(0));
  void*& address = *call.pointer<void**>(1);
  if (id == 0 || address == nullptr) return result;
  const int revised_in = id == function_id("cuGraphAddNode") ? 12030 : 12000;
  void* wrapper =
      wrapper_for({id, (call.words[3] & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0,
                   static_cast<int>(call.words[2]) >= revised_in, address});
  if (wrapper == nullptr) notice_unwatched_function();
  if (wrapper != nullptr) address = wrapper;
  return result;
}

bool is_in_cupti(const void* code) {
  const std::optional<CodePlace> place = find_code(reinterpret_cast<Word>(code));
  return place && place->file.find("libcupti") != std::string::npos;
}

}  // namespace

// The asm label gives the symbol its name, since cuda.h declares that name with other arguments.
#define GRAPHBENCH_EXPORT(id, text)                       \
  CUresult export_##id(GRAPHBENCH_WORDS(Word)) asm(text); \
  CUresult export_##id(GRAPHBENCH_WORDS(Word)) {          \
    return enter(GRAPHBENCH_WORDS(), id);                 \
  }
#define GRAPHBENCH_EXPORTS(name, symbols, ...) \
  GRAPHBENCH_##symbols(GRAPHBENCH_EXPORT, slot_##name, #name)
GRAPHBENCH_DRIVER_FUNCTIONS(GRAPHBENCH_EXPORTS)

// CUPTI asks for the driver's private tables as it attaches.
CUresult export_cuGetExportTable(const void** table, const CUuuid* id) asm("cuGetExportTable");
CUresult export_cuGetExportTable(const void** table, const CUuuid* id) {
  if (is_in_cupti(__builtin_return_address(0))) notice_cupti();
  return GRAPHBENCH_REAL(cuGetExportTable, table, id);
}

namespace {

struct Export {
  const char* symbol;
  decltype(&spare_wrapper<0>) wrapper;
};

constexpr std::array<Export, kExportedSlots> kExports = {{
#define GRAPHBENCH_ENTRY(id, text) {text, export_##id},
#define GRAPHBENCH_ENTRIES(name, symbols, ...) \
  GRAPHBENCH_##symbols(GRAPHBENCH_ENTRY, slot_##name, #name)
    GRAPHBENCH_DRIVER_FUNCTIONS(GRAPHBENCH_ENTRIES)}};

[[gnu::constructor]] void bind_exports() {
  std::vector<void*> lacking;
  for (std::size_t slot = 0; slot < kExportedSlots; ++slot) {
    const std::string_view symbol = kExports[slot].symbol;
    slots[slot] = {id_of_symbol(symbol), symbol.find("_pt") != std::string_view::npos,
                   symbol.find("_v") != std::string_view::npos,
                   real_driver().find<void>(kExports[slot].symbol)};
    if (slots[slot].address == nullptr)
      lacking.push_back(reinterpret_cast<void*>(kExports[slot].wrapper));
  }
  hide_own_symbols(lacking);
}

}  // namespace
}  // namespace graphbench::tap
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
