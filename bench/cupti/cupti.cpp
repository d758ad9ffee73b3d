#include "bench/cupti/cupti.h"

#include "model/failure.h"

namespace graphbench {

void Cupti::check(CUptiResult result, const char* call) const {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  if (library_.get<decltype(cuptiGetResultString)>("cuptiGetResultString")(result, &name) !=
      CUPTI_SUCCESS)
    name = "an error";
  // A hypervisor, confidential computing, MIG, WSL or the user's rights forbid tracing. Older
  // headers lack some of the names.
  const bool is_forbidden = result == CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED ||
                            result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
                            (result >= 40 && result <= 45);
  // Before the first attach, these errors mean that this CUPTI does not suit the driver or the GPU.
  // After it, they are real faults.
  const bool is_unsuited = !has_attached_ && (result == CUPTI_ERROR_NOT_INITIALIZED ||
                                              result == CUPTI_ERROR_NOT_SUPPORTED);
  throw FailureError(
      is_forbidden || is_unsuited ? Failure::Kind::unsupported : Failure::Kind::error,
      std::string(call) + " returned " + name + " (" + std::to_string(result) + ")");
}

CUpti_SubscriberHandle Cupti::subscribe(CUpti_CallbackFunc callback, void* user,
                                        std::initializer_list<CUpti_CallbackDomain> domains) const {
  CUpti_SubscriberHandle subscriber = nullptr;
  GRAPHBENCH_CUPTI_CALL(*this, cuptiSubscribe, &subscriber, callback, user);
  for (const CUpti_CallbackDomain domain : domains)
    GRAPHBENCH_CUPTI_CALL(*this, cuptiEnableDomain, 1, subscriber, domain);
  return subscriber;
}

}  // namespace graphbench
