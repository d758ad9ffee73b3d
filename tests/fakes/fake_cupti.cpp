// A CUPTI that gives one kernel record and one API record at each flush. Its script's places are
// "cuptiActivityEnable", "cuptiSubscribe", "cuptiFinalize" (return:1 does nothing) and "flush"
// (return:1 gives no records).
#include <cupti_activity.h>
#include <cupti_version.h>
#include <dlfcn.h>

#include <cstring>
#include <utility>

#include "tests/fakes/machine.h"
#include "tests/fakes/script.h"

namespace {

struct Client {
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  CUpti_CallbackFunc callback = nullptr;
  void* user = nullptr;
  bool is_attached = false;
};

Client& client() {
  static Client instance;
  return instance;
}

CUptiResult refusal() {
  for (const auto& [kind, error] : {std::pair{"vgpu", 33},
                                    {"confidential", 41},
                                    {"protected-pcie", 41},
                                    {"mig", 43},
                                    {"wsl", 45}}) {
    if (fake::is_machine(kind)) return static_cast<CUptiResult>(error);
  }
  return CUPTI_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*subscriber*/, CUpti_CallbackFunc callback,
                           void* user) {
  if (refusal() != CUPTI_SUCCESS) return refusal();
  const auto result = static_cast<CUptiResult>(fake::arrive("cuptiSubscribe"));
  if (result != CUPTI_SUCCESS) return result;
  client().callback = callback;
  client().user = user;
  return result;
}

CUptiResult cuptiEnableDomain(uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/,
                              CUpti_CallbackDomain domain) {
  // The real one has events with no data too.
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    client().callback(client().user, domain, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, nullptr);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*subscriber*/) {
  client().callback = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  if (fake::arrive("cuptiFinalize") == 0) client() = {};
  return CUPTI_SUCCESS;
}

// For the fake driver.
bool fake_report_call() {
  const CUpti_CallbackData data{CUPTI_API_EXIT};
  if (client().callback != nullptr)
    client().callback(client().user, CUPTI_CB_DOMAIN_DRIVER_API, 0, &data);
  return true;
}

bool fake_is_attached() {
  return client().is_attached;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode /*node*/, uint64_t* /*id*/) {
  return CUPTI_ERROR_NOT_SUPPORTED;
}

CUptiResult cuptiGetVersion(uint32_t* version) {
  *version = 7;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  *text = "CUPTI_ERROR_FAKE";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute /*attribute*/, size_t* /*size*/,
                                      void* /*value*/) {
  // Per-thread buffers came with CUDA 12.3.
  return fake::is_machine("525") ? CUPTI_ERROR_INVALID_PARAMETER : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  client() = {request, complete};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*kind*/) {
  if (refusal() != CUPTI_SUCCESS) return refusal();
  // As the real one does when it attaches.
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (void* get_table = driver != nullptr ? dlsym(driver, "cuGetExportTable") : nullptr)
    reinterpret_cast<int (*)(void*, void*)>(get_table)(nullptr, nullptr);
  client().is_attached = true;
  return static_cast<CUptiResult>(fake::arrive("cuptiActivityEnable"));
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind /*kind*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t /*flags*/) {
  if (client().request == nullptr) return CUPTI_ERROR_INVALID_OPERATION;
  if (fake::arrive("flush") != 0) return CUPTI_SUCCESS;
  uint8_t* buffer = nullptr;
  size_t size = 0;
  size_t most_records = 0;
  client().request(&buffer, &size, &most_records);
  std::memset(buffer, 0, sizeof(CUpti_ActivityKernel9));
  auto* records = reinterpret_cast<CUpti_Activity*>(buffer);
  records[0].kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  records[1].kind = CUPTI_ACTIVITY_KIND_DRIVER;
  client().complete(nullptr, 0, buffer, size, 2 * sizeof(CUpti_Activity));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t used, CUpti_Activity** record) {
  *record = *record == nullptr ? reinterpret_cast<CUpti_Activity*>(buffer) : *record + 1;
  return reinterpret_cast<uint8_t*>(*record) < buffer + used ? CUPTI_SUCCESS
                                                             : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* dropped) {
  *dropped = 3;
  return CUPTI_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
