// NVTX loads the tap as its tool, and then calls it at each end of the program's ranges. A tool
// that NVTX would have loaded otherwise, such as nsys, still gets every call.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <filesystem>
#include <unordered_map>

#include "bench/tap/tap.h"
#include "support/posix.h"
#include "support/shared_library.h"

namespace graphbench::tap {
namespace {

/// Against a program that opens ranges or registers names without end.
constexpr std::size_t kMostKept = 1 << 16;
constexpr std::size_t kDeepest = 1024;

struct OpenRange {
  nvtxDomainHandle_t domain = nullptr;
  std::string name;
  Nanoseconds began = 0;
};

/// Guarded by setup_mutex(). Never destroyed, because ranges end until the process does.
struct NvtxState {
  /// Of domains and registered strings, by their handles.
  std::unordered_map<const void*, std::string> names;
  std::unordered_map<nvtxRangeId_t, OpenRange> started;
  std::uintptr_t last_id = 0;
};

NvtxState& nvtx_state() {
  static NvtxState& state = *new NvtxState;
  return state;
}

/// A destructor that runs after the stack's may still push a range.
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
  try {
    const std::u8string encoded = std::filesystem::path(text != nullptr ? text : L"").u8string();
    return {encoded.begin(), encoded.end()};
  } catch (const std::filesystem::filesystem_error&) {
    return "";
  }
}

std::string text_of(const nvtxEventAttributes_t* event) {
  const int type = event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN;
  if (type == NVTX_MESSAGE_TYPE_ASCII) return text_of(event->message.ascii);
  if (type == NVTX_MESSAGE_TYPE_UNICODE) return text_of(event->message.unicode);
  return type == NVTX_MESSAGE_TYPE_REGISTERED ? name_of_handle(event->message.registered) : "";
}

/// A name that is too long for the log ends in a hash, so that two are never merged.
OpenRange open_range(nvtxDomainHandle_t domain, std::string name) {
  constexpr std::size_t kLongest = 128;
  if (domain != nullptr) name = name_of_handle(domain) + ":" + name;
  if (name.size() > kLongest)
    name = name.substr(0, kLongest) + "~" + std::to_string(std::hash<std::string>()(name));
  return {domain, std::move(name), monotonic_now()};
}

// Each of these hands the call to `next`, the other tool's function, unless that is null.

template <typename... Arguments>
int push(nvtxDomainHandle_t domain, const auto* message, int (*next)(Arguments...),
         Arguments... arguments) {
  // The program gets the answer that it would have got without the tap.
  const int answer = next != nullptr ? next(arguments...) : NVTX_NO_PUSH_POP_TRACKING;
  if (is_stack_destroyed) return answer;
  if (pushed.ranges.size() == kDeepest) {
    ++pushed.too_deep;
  } else {
    pushed.ranges.push_back(open_range(domain, text_of(message)));
  }
  return answer;
}

template <typename... Arguments>
int pop(nvtxDomainHandle_t domain, int (*next)(Arguments...), Arguments... arguments) {
  const Nanoseconds ended = monotonic_now();
  if (!is_stack_destroyed && pushed.too_deep > 0) {
    --pushed.too_deep;
  } else if (!is_stack_destroyed) {
    std::vector<OpenRange>& ranges = pushed.ranges;
    const auto last = std::ranges::find(ranges.rbegin(), ranges.rend(), domain, &OpenRange::domain);
    if (last != ranges.rend()) {
      add_range(last->name, ended - last->began);
      ranges.erase(std::next(last).base());
    }
  }
  return next != nullptr ? next(arguments...) : NVTX_NO_PUSH_POP_TRACKING;
}

template <typename... Arguments>
nvtxRangeId_t start(nvtxDomainHandle_t domain, const auto* message,
                    nvtxRangeId_t (*next)(Arguments...), Arguments... arguments) {
  const nvtxRangeId_t given = next != nullptr ? next(arguments...) : 0;
  OpenRange range = open_range(domain, text_of(message));
  const std::scoped_lock lock(setup_mutex());
  NvtxState& state = nvtx_state();
  const nvtxRangeId_t id = next != nullptr ? given : ++state.last_id;
  if (state.started.size() < kMostKept) state.started[id] = std::move(range);
  return id;
}

template <typename... Arguments>
void end(nvtxRangeId_t id, void (*next)(Arguments...), Arguments... arguments) {
  const Nanoseconds ended = monotonic_now();
  std::unique_lock lock(setup_mutex());
  const auto range = nvtx_state().started.extract(id);
  lock.unlock();
  if (range) add_range(range.mapped().name, ended - range.mapped().began);
  if (next != nullptr) next(arguments...);
}

template <typename Handle, typename... Arguments>
Handle make_handle(const std::string& name, Handle (*next)(Arguments...), Arguments... arguments) {
  Handle handle = next != nullptr ? next(arguments...) : nullptr;
  const std::scoped_lock lock(setup_mutex());
  NvtxState& state = nvtx_state();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is never followed
  if (next == nullptr) handle = reinterpret_cast<Handle>(++state.last_id);
  if (state.names.size() < kMostKept) state.names[handle] = name;
  return handle;
}

/// The tap's functions of NVTX that take text of one character type.
template <typename Text>
struct TextHooks {
  static inline int (*next_push)(Text);
  static inline nvtxRangeId_t (*next_start)(Text);
  static inline nvtxDomainHandle_t (*next_create)(Text);
  static inline nvtxStringHandle_t (*next_register)(nvtxDomainHandle_t, Text);

  static int push_range(Text text) { return push(nullptr, text, next_push, text); }
  static nvtxRangeId_t start_range(Text text) { return start(nullptr, text, next_start, text); }
  static nvtxDomainHandle_t create_domain(Text text) {
    // Given a domain, XLA describes each of its operations, which slows the program.
    if (next_create == nullptr && text_of(text) == "TSL") return nullptr;
    return make_handle(text_of(text), next_create, text);
  }
  static nvtxStringHandle_t register_text(nvtxDomainHandle_t domain, Text text) {
    return make_handle(text_of(text), next_register, domain, text);
  }
};

using Event = const nvtxEventAttributes_t*;

struct OtherHooks {
  static inline int (*next_pop)();
  static inline void (*next_end)(nvtxRangeId_t);
  static inline int (*next_push_in)(nvtxDomainHandle_t, Event);
  static inline int (*next_pop_in)(nvtxDomainHandle_t);
  static inline nvtxRangeId_t (*next_start_in)(nvtxDomainHandle_t, Event);
  static inline void (*next_end_in)(nvtxDomainHandle_t, nvtxRangeId_t);

  static int pop_range() { return pop(nullptr, next_pop); }
  static void end_range(nvtxRangeId_t id) { end(id, next_end, id); }
  static int push_in(nvtxDomainHandle_t domain, Event event) {
    return push(domain, event, next_push_in, domain, event);
  }
  static int pop_in(nvtxDomainHandle_t domain) { return pop(domain, next_pop_in, domain); }
  static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, Event event) {
    return start(domain, event, next_start_in, domain, event);
  }
  static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
    end(id, next_end_in, domain, id);
  }
};

/// One of NVTX's tables of functions, as the tap found it.
class HookTable {
 public:
  HookTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    unsigned size = 0;
    if (callbacks.GetModuleFunctionTable(module, &table_, &size) == 0) return;
    for (unsigned id = 0; id < size; ++id)
      before_.push_back(table_[id] != nullptr ? *table_[id] : nullptr);
  }

  /// An entry that has changed since is the other tool's.
  template <typename Function>
  void hook(unsigned id, Function* own, Function*& next) const {
    if (id >= before_.size() || table_[id] == nullptr) return;
    if (*table_[id] != before_[id]) next = reinterpret_cast<Function*>(*table_[id]);
    *table_[id] = reinterpret_cast<NvtxFunctionPointer>(own);
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  std::vector<NvtxFunctionPointer> before_;
};

void start_other_tool(NvtxGetExportTableFunc_t get_table) {
  const std::string file = environment_variable(protocol::kTapNextNvtxVariable).value_or("");
  if (file.empty()) return;
  try {
    SharedLibrary(file).get<int(NvtxGetExportTableFunc_t)>("InitializeInjectionNvtx2")(get_table);
  } catch (const LibraryError& error) {
    std::fprintf(stderr, "graphbench cannot load the program's NVTX tool: %s\n", error.what());
  }
}

void install_hooks(const HookTable& core, const HookTable& domains) {
  using Narrow = TextHooks<const char*>;
  using Wide = TextHooks<const wchar_t*>;
  using Events = TextHooks<Event>;
  using Other = OtherHooks;
  core.hook(NVTX_CBID_CORE_RangePushA, Narrow::push_range, Narrow::next_push);
  core.hook(NVTX_CBID_CORE_RangePushW, Wide::push_range, Wide::next_push);
  core.hook(NVTX_CBID_CORE_RangePushEx, Events::push_range, Events::next_push);
  core.hook(NVTX_CBID_CORE_RangePop, Other::pop_range, Other::next_pop);
  core.hook(NVTX_CBID_CORE_RangeStartA, Narrow::start_range, Narrow::next_start);
  core.hook(NVTX_CBID_CORE_RangeStartW, Wide::start_range, Wide::next_start);
  core.hook(NVTX_CBID_CORE_RangeStartEx, Events::start_range, Events::next_start);
  core.hook(NVTX_CBID_CORE_RangeEnd, Other::end_range, Other::next_end);
  domains.hook(NVTX_CBID_CORE2_DomainRangePushEx, Other::push_in, Other::next_push_in);
  domains.hook(NVTX_CBID_CORE2_DomainRangePop, Other::pop_in, Other::next_pop_in);
  domains.hook(NVTX_CBID_CORE2_DomainRangeStartEx, Other::start_in, Other::next_start_in);
  domains.hook(NVTX_CBID_CORE2_DomainRangeEnd, Other::end_in, Other::next_end_in);
  domains.hook(NVTX_CBID_CORE2_DomainCreateA, Narrow::create_domain, Narrow::next_create);
  domains.hook(NVTX_CBID_CORE2_DomainCreateW, Wide::create_domain, Wide::next_create);
  domains.hook(NVTX_CBID_CORE2_DomainRegisterStringA, Narrow::register_text, Narrow::next_register);
  domains.hook(NVTX_CBID_CORE2_DomainRegisterStringW, Wide::register_text, Wide::next_register);
}

}  // namespace

// Each library that uses NVTX has tables of its own, and calls this once.
// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name for it
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  const HookTable core(*callbacks, NVTX_CB_MODULE_CORE);
  const HookTable domains(*callbacks, NVTX_CB_MODULE_CORE2);
  start_other_tool(get_table);
  install_hooks(core, domains);
  return 1;
}

}  // namespace graphbench::tap
