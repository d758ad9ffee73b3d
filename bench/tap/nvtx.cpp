// NVTX loads the tap as its tool, and then calls it at each end of the program's ranges.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <unordered_map>
#include <vector>

#include "bench/tap/tap.h"
#include "support/wide_text.h"

namespace graphbench::tap {
namespace {

/// These limits bound the memory used if a program opens ranges or registers names without end.
constexpr std::size_t kMostKept = 1 << 16;
constexpr std::size_t kDeepest = 1024;

struct OpenRange {
  nvtxDomainHandle_t domain = nullptr;
  std::string name;
  Nanoseconds began = 0;
};

/// Guarded by setup_mutex(). Never destroyed, because ranges end until the process does.
struct NvtxState {
  /// The names of domains and registered strings, by their handles.
  std::unordered_map<const void*, std::string> names;
  std::unordered_map<std::string, void*> handles;
  std::unordered_map<nvtxRangeId_t, OpenRange> started;
  std::uintptr_t last_id = 0;
};

NvtxState& nvtx_state() {
  static NvtxState& state = *new NvtxState;
  return state;
}

/// A destructor that runs after the thread's RangeStack is destroyed may still push a range.
thread_local bool is_stack_destroyed = false;

struct RangeStack {
  std::vector<OpenRange> ranges;
  std::size_t too_deep = 0;

  ~RangeStack() { is_stack_destroyed = true; }
};

thread_local RangeStack pushed;

std::string name_of_handle(const void* handle) {
  const std::scoped_lock lock(setup_mutex());
  const auto found = nvtx_state().names.find(handle);
  return found != nvtx_state().names.end() ? found->second : "";
}

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

std::string text_of(const wchar_t* text) {
  const std::wstring_view wide = text != nullptr ? text : L"";
  return utf8_text({wide.begin(), wide.end()});
}

std::string text_of(const nvtxEventAttributes_t* event) {
  const int type = event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN;
  if (type == NVTX_MESSAGE_TYPE_ASCII) return text_of(event->message.ascii);
  if (type == NVTX_MESSAGE_TYPE_UNICODE) return text_of(event->message.unicode);
  return type == NVTX_MESSAGE_TYPE_REGISTERED ? name_of_handle(event->message.registered) : "";
}

/// A name that is too long for a row ends in a hash, so that two are never merged.
OpenRange open_range(nvtxDomainHandle_t domain, std::string name) {
  constexpr std::size_t kLongest = 128;
  if (domain != nullptr) name = name_of_handle(domain) + ":" + name;
  if (name.size() > kLongest)
    name = name.substr(0, kLongest) + "~" + std::to_string(std::hash<std::string>()(name));
  return {domain, std::move(name), monotonic_now()};
}

// Pushes and pops give the answer that the program would have got without the tap.

template <typename Message>
int push_in(nvtxDomainHandle_t domain, Message message) {
  if (is_stack_destroyed) return NVTX_NO_PUSH_POP_TRACKING;
  if (pushed.ranges.size() == kDeepest) {
    ++pushed.too_deep;
  } else {
    pushed.ranges.push_back(open_range(domain, text_of(message)));
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop_in(nvtxDomainHandle_t domain) {
  const Nanoseconds ended = monotonic_now();
  if (is_stack_destroyed) return NVTX_NO_PUSH_POP_TRACKING;
  std::vector<OpenRange>& ranges = pushed.ranges;
  const auto last = std::ranges::find(ranges.rbegin(), ranges.rend(), domain, &OpenRange::domain);
  if (pushed.too_deep > 0) {
    --pushed.too_deep;
  } else if (last != ranges.rend()) {
    add_range(last->name, last->began, ended,
              std::ranges::count(ranges, last->name, &OpenRange::name) > 1);
    ranges.erase(std::next(last).base());
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <typename Message>
nvtxRangeId_t start_in(nvtxDomainHandle_t domain, Message message) {
  OpenRange range = open_range(domain, text_of(message));
  const std::scoped_lock lock(setup_mutex());
  NvtxState& state = nvtx_state();
  ++state.last_id;
  if (state.started.size() < kMostKept) state.started[state.last_id] = std::move(range);
  return state.last_id;
}

void end_in(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) {
  const Nanoseconds ended = monotonic_now();
  std::unique_lock lock(setup_mutex());
  const auto range = nvtx_state().started.extract(id);
  lock.unlock();
  if (range) add_range(range.mapped().name, range.mapped().began, ended, /*is_nested=*/false);
}

/// Returns the handle for a domain or a registered string. One name always gets the same handle.
void* make_handle(const std::string& name) {
  const std::scoped_lock lock(setup_mutex());
  NvtxState& state = nvtx_state();
  if (const auto known = state.handles.find(name); known != state.handles.end())
    return known->second;
  auto* handle = reinterpret_cast<void*>(++state.last_id);  // NOLINT(performance-no-int-to-ptr)
  if (state.names.size() < kMostKept) state.handles[state.names[handle] = name] = handle;
  return handle;
}

template <typename Text>
void* create_domain(Text text) {
  // TSL is XLA's domain. If XLA gets a handle for it, it describes each of its operations, which
  // slows the program.
  return text_of(text) == "TSL" ? nullptr : make_handle(text_of(text));
}

template <typename Text>
void* register_text(nvtxDomainHandle_t /*domain*/, Text text) {
  return make_handle(text_of(text));
}

/// Adapts a function that takes a domain to the NVTX call that uses the default domain.
template <auto Function, typename Message>
auto with_no_domain(Message message) {
  return Function(nullptr, message);
}

template <typename Function>
void set_hook(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module, unsigned id,
              Function* function) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks.GetModuleFunctionTable(module, &table, &size) != 0 && id < size &&
      table[id] != nullptr)
    *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
}

void set_hooks(const NvtxExportTableCallbacks& callbacks) {
  using Narrow = const char*;
  using Wide = const wchar_t*;
  using Event = const nvtxEventAttributes_t*;
  const auto core = [&](unsigned id, auto* function) {
    set_hook(callbacks, NVTX_CB_MODULE_CORE, id, function);
  };
  core(NVTX_CBID_CORE_RangePushA, &with_no_domain<push_in<Narrow>, Narrow>);
  core(NVTX_CBID_CORE_RangePushW, &with_no_domain<push_in<Wide>, Wide>);
  core(NVTX_CBID_CORE_RangePushEx, &with_no_domain<push_in<Event>, Event>);
  core(
      NVTX_CBID_CORE_RangePop, +[] { return pop_in(nullptr); });
  core(NVTX_CBID_CORE_RangeStartA, &with_no_domain<start_in<Narrow>, Narrow>);
  core(NVTX_CBID_CORE_RangeStartW, &with_no_domain<start_in<Wide>, Wide>);
  core(NVTX_CBID_CORE_RangeStartEx, &with_no_domain<start_in<Event>, Event>);
  core(
      NVTX_CBID_CORE_RangeEnd, +[](nvtxRangeId_t id) { end_in(nullptr, id); });
  const auto domains = [&](unsigned id, auto* function) {
    set_hook(callbacks, NVTX_CB_MODULE_CORE2, id, function);
  };
  domains(NVTX_CBID_CORE2_DomainRangePushEx, push_in<Event>);
  domains(NVTX_CBID_CORE2_DomainRangePop, pop_in);
  domains(NVTX_CBID_CORE2_DomainRangeStartEx, start_in<Event>);
  domains(NVTX_CBID_CORE2_DomainRangeEnd, end_in);
  domains(NVTX_CBID_CORE2_DomainCreateA, create_domain<Narrow>);
  domains(NVTX_CBID_CORE2_DomainCreateW, create_domain<Wide>);
  domains(NVTX_CBID_CORE2_DomainRegisterStringA, register_text<Narrow>);
  domains(NVTX_CBID_CORE2_DomainRegisterStringW, register_text<Wide>);
}

}  // namespace

// Each library that uses NVTX has tables of its own, and calls this once.
// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name for it
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  set_hooks(*callbacks);
  return 1;
}

}  // namespace graphbench::tap
