// The two ways in which a program reaches the driver: by a symbol, or through cuGetProcAddress.

#include <link.h>

#include <mutex>
#include <utility>

#include "bench/tap/real_driver.h"
#include "bench/tap/tap.h"

namespace graphbench::tap {
namespace {

// cuDeviceGet must never be here: CUPTI finds the driver's file from its address.
constexpr std::array kWatched = std::to_array<Watched>({
    {"cuGetProcAddress", Call::find_function},
    {"cuInit", Call::init},
    {"cuCtxCreate", Call::context},
    {"cuDevicePrimaryCtxRetain", Call::context},
    {"cuModuleLoad", Call::module},
    {"cuModuleLoadData", Call::module},
    {"cuModuleLoadDataEx", Call::module},
    {"cuModuleLoadFatBinary", Call::module},
    {.name = "cuLibraryLoadData", .call = Call::module, .words = 8},
    {.name = "cuLibraryLoadFromFile", .call = Call::module, .words = 8},
    {.name = "cuLinkAddData", .call = Call::module, .words = 8},
    {"cuLinkAddFile", Call::module},
    {"cuLinkComplete", Call::module},
    // Under lazy loading, code is loaded or compiled by whichever call first needs it.
    {"cuModuleGetFunction", Call::module, 1, 2},
    {"cuLibraryGetKernel", Call::module, 1, 2},
    {"cuLibraryGetModule", Call::module, 1},
    {"cuKernelGetFunction", Call::module, 1},
    {"cuFuncLoad", Call::module, 0},
    {"cuFuncGetAttribute", Call::module, 2},
    {"cuFuncSetAttribute", Call::module, 0},
    {.name = "cuLaunchKernel", .call = Call::kernel, .subject = 0, .words = 11},
    {.name = "cuLaunchCooperativeKernel", .call = Call::kernel, .subject = 0, .words = 10},
    {"cuLaunchKernelEx", Call::kernel, 1},
    {"cuCtxSynchronize", Call::synchronize},
    {"cuStreamSynchronize", Call::synchronize},
    {"cuEventSynchronize", Call::synchronize},
    {"cuStreamBeginCapture", Call::begin_capture},
    {"cuStreamBeginCaptureToGraph", Call::begin_capture},
    {"cuStreamEndCapture", Call::end_capture},
    {"cuGraphAddNode", Call::add_node},
    {"cuGraphInstantiate", Call::instantiate},
    {"cuGraphInstantiateWithFlags", Call::instantiate},
    {"cuGraphInstantiateWithParams", Call::instantiate},
    {"cuGraphLaunch", Call::launch},
    {"cuGraphExecUpdate", Call::update},
    {"cuGraphExecNodeSetParams", Call::update},
    {"cuGraphExecKernelNodeSetParams", Call::update},
    {"cuGraphExecMemcpyNodeSetParams", Call::update},
    {"cuGraphExecMemsetNodeSetParams", Call::update},
    {"cuGraphExecHostNodeSetParams", Call::update},
    {"cuGraphExecChildGraphNodeSetParams", Call::update},
    {"cuGraphExecBatchMemOpNodeSetParams", Call::update},
    {"cuGraphExecEventRecordNodeSetEvent", Call::update},
    {"cuGraphExecEventWaitNodeSetEvent", Call::update},
    {"cuGraphExecExternalSemaphoresSignalNodeSetParams", Call::update},
    {"cuGraphExecExternalSemaphoresWaitNodeSetParams", Call::update},
    {"cuGraphNodeSetEnabled", Call::update},
    {"cuGraphDestroy", Call::destroy_graph},
    {"cuGraphExecDestroy", Call::destroy_executable},
});

/// `symbol` may end in a version, such as "_v2_ptsz". Null if it is not watched.
constexpr const Watched* find_watched(std::string_view symbol) {
  const auto* found = std::ranges::find(kWatched, symbol.substr(0, symbol.find('_')),
                                        [](const Watched& each) { return each.name; });
  return found != kWatched.end() ? found : nullptr;
}

template <std::size_t>
using NthWord = Word;

[[gnu::noinline]] CUresult find_function(const DriverCall& call);

template <std::size_t... Index>
CUresult invoke(const DriverCall& call) {
  return reinterpret_cast<CUresult (*)(NthWord<Index>...)>(call.function.address)(
      call.words[Index]...);
}

template <std::size_t... Index>
CUresult enter_with(const DriverFunction& function, std::span<const Word> words,
                    std::index_sequence<Index...> /*indexes*/) {
  if (function.address == nullptr) return CUDA_ERROR_NOT_FOUND;
  const DriverCall call{function, words, invoke<Index...>};
  return call.kind() == Call::find_function ? find_function(call) : watch(call);
}

template <typename... Words>
CUresult enter(const DriverFunction& function, Words... words) {
  return enter_with(function, std::array{words...}, std::index_sequence_for<Words...>());
}

/// Wrappers for cuGetProcAddress to give out. It has another address for each version of a
/// function, so each wrapper is bound to the first address that needs one.
template <std::size_t Count, typename Indexes>
class WrapperPool;

template <std::size_t Count, std::size_t... Index>
class WrapperPool<Count, std::index_sequence<Index...>> {
 public:
  /// The function's own address if no wrapper is left.
  static void* wrap(const DriverFunction& function) {
    static constexpr auto kWrappers = wrappers(std::make_index_sequence<Count>());
    const std::scoped_lock lock(setup_mutex());
    for (std::size_t slot = 0; slot < Count; ++slot) {
      if (bound[slot].address == nullptr) bound[slot] = function;
      if (bound[slot].address == function.address) return reinterpret_cast<void*>(kWrappers[slot]);
    }
    return function.address;
  }

 private:
  template <std::size_t Slot>
  static CUresult wrapper(NthWord<Index>... words) {
    return enter(bound[Slot], words...);
  }

  template <std::size_t... Slot>
  static constexpr auto wrappers(std::index_sequence<Slot...> /*slots*/) {
    return std::array{&wrapper<Slot>...};
  }

  static inline std::array<DriverFunction, Count> bound;
};

template <std::size_t Count, std::size_t Words>
using Wrappers = WrapperPool<Count, std::make_index_sequence<Words>>;

CUresult find_function(const DriverCall& call) {
  const CUresult result = call.pass_on();
  if (result != CUDA_SUCCESS) return result;
  const Watched* watched = find_watched(call.pointer<const char*>(0));
  void*& address = *call.pointer<void**>(1);
  if (watched == nullptr || address == nullptr) return result;
  const DriverFunction function{
      watched, address, (call.words[3] & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0,
      static_cast<int>(call.words[2]) >= 12030};
  if (watched->words == kRegisterWords) address = Wrappers<112, kRegisterWords>::wrap(function);
  if (watched->words == 8) address = Wrappers<8, 8>::wrap(function);
  if (watched->words == 10) address = Wrappers<4, 10>::wrap(function);
  if (watched->words == 11) address = Wrappers<4, 11>::wrap(function);
  return result;
}

DriverFunction exported_function(const char* symbol) {
  return {find_watched(symbol), real_driver().find<void>(symbol),
          std::string_view(symbol).ends_with("_ptsz"), std::string_view(symbol).ends_with("_v2")};
}

bool is_in_cupti(const void* code) {
  const auto holds_code = [](dl_phdr_info* library, std::size_t /*size*/, void* address) {
    const auto holds = [&](const ElfW(Phdr) & segment) {
      return reinterpret_cast<Word>(address) - library->dlpi_addr - segment.p_vaddr <
             segment.p_memsz;
    };
    return static_cast<int>(
        std::string_view(library->dlpi_name).find("libcupti") != std::string_view::npos &&
        std::ranges::any_of(std::span(library->dlpi_phdr, library->dlpi_phnum), holds));
  };
  return dl_iterate_phdr(holds_code, const_cast<void*>(code)) != 0;
}

}  // namespace

#define GRAPHBENCH_WORDS_6(type) type a, type b, type c, type d, type e, type f
#define GRAPHBENCH_WORDS_8(type) GRAPHBENCH_WORDS_6(type), type g, type h
#define GRAPHBENCH_WORDS_10(type) GRAPHBENCH_WORDS_8(type), type i, type j
#define GRAPHBENCH_WORDS_11(type) GRAPHBENCH_WORDS_10(type), type k

// The label keeps the symbol clear of cuda.h, which declares it with its true arguments.
#define GRAPHBENCH_EXPORT(symbol, count)                                 \
  static_assert(find_watched(#symbol)->words == (count));                \
  const DriverFunction real_##symbol = exported_function(#symbol);       \
  CUresult export_##symbol(GRAPHBENCH_WORDS_##count(Word)) asm(#symbol); \
  CUresult export_##symbol(GRAPHBENCH_WORDS_##count(Word)) {             \
    return enter(real_##symbol, GRAPHBENCH_WORDS_##count());             \
  }

// NOLINTBEGIN(readability-identifier-naming)
GRAPHBENCH_EXPORT(cuGetProcAddress, 6)
GRAPHBENCH_EXPORT(cuGetProcAddress_v2, 6)
GRAPHBENCH_EXPORT(cuInit, 6)
GRAPHBENCH_EXPORT(cuCtxCreate_v2, 6)
GRAPHBENCH_EXPORT(cuCtxCreate_v3, 6)
GRAPHBENCH_EXPORT(cuCtxCreate_v4, 6)
GRAPHBENCH_EXPORT(cuDevicePrimaryCtxRetain, 6)
GRAPHBENCH_EXPORT(cuModuleLoad, 6)
GRAPHBENCH_EXPORT(cuModuleLoadData, 6)
GRAPHBENCH_EXPORT(cuModuleLoadDataEx, 6)
GRAPHBENCH_EXPORT(cuModuleLoadFatBinary, 6)
GRAPHBENCH_EXPORT(cuLibraryLoadData, 8)
GRAPHBENCH_EXPORT(cuLibraryLoadFromFile, 8)
GRAPHBENCH_EXPORT(cuLinkAddData_v2, 8)
GRAPHBENCH_EXPORT(cuLinkAddFile_v2, 6)
GRAPHBENCH_EXPORT(cuLinkComplete, 6)
GRAPHBENCH_EXPORT(cuModuleGetFunction, 6)
GRAPHBENCH_EXPORT(cuLibraryGetKernel, 6)
GRAPHBENCH_EXPORT(cuLibraryGetModule, 6)
GRAPHBENCH_EXPORT(cuKernelGetFunction, 6)
GRAPHBENCH_EXPORT(cuFuncLoad, 6)
GRAPHBENCH_EXPORT(cuFuncGetAttribute, 6)
GRAPHBENCH_EXPORT(cuFuncSetAttribute, 6)
GRAPHBENCH_EXPORT(cuLaunchKernel, 11)
GRAPHBENCH_EXPORT(cuLaunchKernel_ptsz, 11)
GRAPHBENCH_EXPORT(cuLaunchCooperativeKernel, 10)
GRAPHBENCH_EXPORT(cuLaunchCooperativeKernel_ptsz, 10)
GRAPHBENCH_EXPORT(cuLaunchKernelEx, 6)
GRAPHBENCH_EXPORT(cuLaunchKernelEx_ptsz, 6)
GRAPHBENCH_EXPORT(cuCtxSynchronize, 6)
GRAPHBENCH_EXPORT(cuCtxSynchronize_v2, 6)
GRAPHBENCH_EXPORT(cuStreamSynchronize, 6)
GRAPHBENCH_EXPORT(cuStreamSynchronize_ptsz, 6)
GRAPHBENCH_EXPORT(cuEventSynchronize, 6)
GRAPHBENCH_EXPORT(cuStreamBeginCapture_v2, 6)
GRAPHBENCH_EXPORT(cuStreamBeginCapture_v2_ptsz, 6)
GRAPHBENCH_EXPORT(cuStreamBeginCaptureToGraph, 6)
GRAPHBENCH_EXPORT(cuStreamBeginCaptureToGraph_ptsz, 6)
GRAPHBENCH_EXPORT(cuStreamEndCapture, 6)
GRAPHBENCH_EXPORT(cuStreamEndCapture_ptsz, 6)
GRAPHBENCH_EXPORT(cuGraphAddNode, 6)
GRAPHBENCH_EXPORT(cuGraphAddNode_v2, 6)
GRAPHBENCH_EXPORT(cuGraphInstantiate, 6)
GRAPHBENCH_EXPORT(cuGraphInstantiate_v2, 6)
GRAPHBENCH_EXPORT(cuGraphInstantiateWithFlags, 6)
GRAPHBENCH_EXPORT(cuGraphInstantiateWithParams, 6)
GRAPHBENCH_EXPORT(cuGraphInstantiateWithParams_ptsz, 6)
GRAPHBENCH_EXPORT(cuGraphLaunch, 6)
GRAPHBENCH_EXPORT(cuGraphLaunch_ptsz, 6)
GRAPHBENCH_EXPORT(cuGraphExecUpdate, 6)
GRAPHBENCH_EXPORT(cuGraphExecUpdate_v2, 6)
GRAPHBENCH_EXPORT(cuGraphExecNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecKernelNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecKernelNodeSetParams_v2, 6)
GRAPHBENCH_EXPORT(cuGraphExecMemcpyNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecMemsetNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecHostNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecChildGraphNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecBatchMemOpNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecEventRecordNodeSetEvent, 6)
GRAPHBENCH_EXPORT(cuGraphExecEventWaitNodeSetEvent, 6)
GRAPHBENCH_EXPORT(cuGraphExecExternalSemaphoresSignalNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphExecExternalSemaphoresWaitNodeSetParams, 6)
GRAPHBENCH_EXPORT(cuGraphNodeSetEnabled, 6)
GRAPHBENCH_EXPORT(cuGraphDestroy, 6)
GRAPHBENCH_EXPORT(cuGraphExecDestroy, 6)

// CUPTI asks for the driver's private tables as it attaches.
CUresult export_cuGetExportTable(const void** table, const CUuuid* id) asm("cuGetExportTable");
CUresult export_cuGetExportTable(const void** table, const CUuuid* id) {
  if (is_in_cupti(__builtin_return_address(0))) notice_cupti();
  return GRAPHBENCH_REAL(cuGetExportTable, table, id);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace graphbench::tap
