// The driver loads the tap early in a program's first cuInit. It times the program's start through
// CUPTI's callbacks, and never lets an error reach the program.

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <string_view>

#include "bench/cupti/cupti.h"
#include "bench/protocol/sender.h"
#include "bench/protocol/tap.h"
#include "model/fact_keys.h"
#include "support/posix.h"

namespace graphbench::tap {
namespace {

/// Beyond this many the program is doing its work, and no longer starting.
constexpr int kMostEvents = 100'000;

/// The driver may call back until the process ends, so this is never destroyed.
struct EventFile {
  Descriptor file{check_system(open((environment_variable(protocol::kTapFolderVariable).value() +
                                     "/" + std::to_string(getpid()))
                                        .c_str(),
                                    O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR),
                               "open")};
  protocol::Sender sender{file.get()};
  std::atomic<int> events;
  std::atomic<bool> is_initializing;
  Clocks init_began;

  void send(const protocol::Event& event) {
    if (events >= kMostEvents) return;
    ++events;
    sender.send(event);
  }

  void end_init() {
    if (is_initializing.exchange(false))
      send(protocol::Span{kCuInitPhase, Clocks::now() - init_began});
  }
};

/// The outermost driver call that a thread is in.
struct Call {
  int depth = 0;
  Clocks began;
  /// Null until its name, or what happens in it, shows it to be part of the start.
  const char* phase = nullptr;
};

Call& current_call() {
  thread_local Call call;
  return call;
}

const char* phase_by_name(std::string_view function) {
  if (function.starts_with("cuCtxCreate") || function == "cuDevicePrimaryCtxRetain")
    return kContextPhase;
  const bool loads = function.starts_with("cuModuleLoad") ||
                     function.starts_with("cuLibraryLoad") || function.starts_with("cuLinkAdd") ||
                     function == "cuLinkComplete";
  return loads ? kModulePhase : nullptr;
}

void on_driver_call(EventFile& log, const CUpti_CallbackData& data) {
  const std::string_view function = data.functionName != nullptr ? data.functionName : "";
  const bool is_entry = data.callbackSite == CUPTI_API_ENTER;
  Call& call = current_call();
  if (function == "cuInit") {
    if (!is_entry) log.end_init();
  } else if (is_entry && call.depth++ == 0) {
    call.began = Clocks::now();
    call.phase = phase_by_name(function);
    if (call.phase == nullptr) return;
    log.is_initializing = false;  // if its end was missed, its time stays unknown
    log.send(protocol::Milestone{call.phase, call.began});
  } else if (!is_entry && call.depth > 0 && --call.depth == 0 && call.phase != nullptr) {
    log.send(protocol::Span{call.phase, Clocks::now() - call.began});
  }
}

/// Under lazy loading a module is loaded, or compiled, inside whichever call first needs it.
void on_resource(EventFile& log, CUpti_CallbackId what) {
  Call& call = current_call();
  if (what == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) log.end_init();
  if (call.depth == 0 || call.phase != nullptr) return;
  if (what == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) call.phase = kContextPhase;
  if (what == CUPTI_CBID_RESOURCE_MODULE_LOADED) call.phase = kModulePhase;
}

void CUPTIAPI on_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId what,
                          const void* data) {
  EventFile& log = *static_cast<EventFile*>(user);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) on_resource(log, what);
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
      on_driver_call(log, *static_cast<const CUpti_CallbackData*>(data));
  } catch (const std::exception&) {
    log.events = kMostEvents;
  }
}

/// A process can have only one CUPTI at work, so the program's own comes first.
void subscribe(EventFile& log) {
  const std::vector<std::string> own = mapped_files("libcupti.so");
  const std::string file =
      own.empty() ? environment_variable(protocol::kTapCuptiVariable).value_or("") : own.front();
  if (file.empty()) throw LibraryError("CUPTI is absent; name one with --cupti=FILE");
  Cupti(file).subscribe(on_callback, &log, {CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CB_DOMAIN_DRIVER_API});
}

protocol::Facts describe_process() {
  protocol::Facts described;
  for (const std::string name : {"CUDA_MODULE_LOADING", "CUDA_DEVICE_MAX_CONNECTIONS"}) {
    if (const auto value = environment_variable(name.c_str()))
      described.facts[kVariablePrefix + name] = *value;
  }
  for (const std::string& file : mapped_files("libcuda.so"))
    described.facts[kDriverLibraryKey] = file;
  return described;
}

void begin() {
  const Clocks loaded = Clocks::now();
  static EventFile& log = *new EventFile;
  log.send(protocol::Milestone{kAttachPhase, loaded});
  protocol::Facts facts = describe_process();
  try {
    subscribe(log);
  } catch (const std::runtime_error& error) {
    facts.facts[protocol::kTapErrorKey] = error.what();
  }
  log.send(facts);
  log.init_began = Clocks::now();
  log.send(protocol::Span{kAttachPhase, log.init_began - loaded});
  if (facts.facts.contains(protocol::kTapErrorKey)) return;
  log.send(protocol::Milestone{kCuInitPhase, log.init_began});
  log.is_initializing = true;
}

}  // namespace
}  // namespace graphbench::tap

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
extern "C" int InitializeInjection() {
  try {
    graphbench::tap::begin();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "graphbench cannot watch this process: %s\n", error.what());
  }
  return 1;
}
