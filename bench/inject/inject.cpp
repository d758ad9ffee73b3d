// The library that `doctor -- COMMAND` has the driver load, which it does early in the first
// cuInit. It times the program's start through CUPTI's callbacks, and never lets an error reach the
// program.
#include <cupti_callbacks.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <string_view>

#include "bench/protocol/injection.h"
#include "bench/protocol/sender.h"
#include "support/posix.h"
#include "support/shared_library.h"

#define CUPTI(name) library.get<decltype(name)>(#name)

namespace graphbench::inject {
namespace {

/// Beyond this many the program is doing its work, and no longer starting.
constexpr int kMostEvents = 100'000;

/// The driver may call back until the process ends, so this is never destroyed.
struct Log {
  Descriptor file{
      check_system(open((environment_variable(protocol::kInjectionFolderVariable).value() + "/" +
                         std::to_string(getpid()))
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

void on_driver_call(Log& log, const CUpti_CallbackData& data) {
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
void on_resource(Log& log, CUpti_CallbackId what) {
  Call& call = current_call();
  if (what == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) log.end_init();
  if (call.depth == 0 || call.phase != nullptr) return;
  if (what == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) call.phase = kContextPhase;
  if (what == CUPTI_CBID_RESOURCE_MODULE_LOADED) call.phase = kModulePhase;
}

void CUPTIAPI on_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId what,
                          const void* data) {
  Log& log = *static_cast<Log*>(user);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) on_resource(log, what);
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
      on_driver_call(log, *static_cast<const CUpti_CallbackData*>(data));
  } catch (const std::exception&) {
    log.events = kMostEvents;
  }
}

/// A process can have only one CUPTI at work, so the program's own comes first.
void subscribe(Log& log) {
  const std::vector<std::string> own = mapped_files("libcupti.so");
  const std::string file =
      own.empty() ? environment_variable(protocol::kInjectionCuptiVariable).value_or("")
                  : own.front();
  if (file.empty()) throw LibraryError("CUPTI is absent; name one with --cupti=FILE");
  const SharedLibrary library(file);
  const auto check = [&](CUptiResult result) {
    if (result != CUPTI_SUCCESS)
      throw LibraryError(file + " refused a subscriber with error " + std::to_string(result));
  };
  CUpti_SubscriberHandle subscriber = nullptr;
  check(CUPTI(cuptiSubscribe)(&subscriber, on_callback, &log));
  check(CUPTI(cuptiEnableDomain)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE));
  check(CUPTI(cuptiEnableDomain)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API));
}

protocol::Facts describe_process() {
  protocol::Facts described;
  for (const std::string name : {"CUDA_MODULE_LOADING", "CUDA_DEVICE_MAX_CONNECTIONS"}) {
    if (const auto value = environment_variable(name.c_str()))
      described.facts["env_" + name] = *value;
  }
  for (const std::string& file : mapped_files("libcuda.so"))
    described.facts["driver_library"] = file;
  return described;
}

void begin() {
  const Clocks loaded = Clocks::now();
  static Log& log = *new Log;
  log.send(protocol::Milestone{kAttachPhase, loaded});
  protocol::Facts facts = describe_process();
  try {
    subscribe(log);
  } catch (const LibraryError& error) {
    facts.facts[protocol::kInjectionErrorKey] = error.what();
  }
  log.send(facts);
  log.init_began = Clocks::now();
  log.send(protocol::Span{kAttachPhase, log.init_began - loaded});
  if (facts.facts.contains(protocol::kInjectionErrorKey)) return;
  log.send(protocol::Milestone{kCuInitPhase, log.init_began});
  log.is_initializing = true;
}

}  // namespace
}  // namespace graphbench::inject

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
extern "C" int InitializeInjection() {
  try {
    graphbench::inject::begin();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "graphbench cannot watch this process: %s\n", error.what());
  }
  return 1;
}
