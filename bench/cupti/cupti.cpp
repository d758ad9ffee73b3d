#include "bench/cupti/cupti.h"

#include "model/failure.h"

namespace graphbench {

void Cupti::check(CUptiResult result, const char* call) const {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  if (library_.get<decltype(cuptiGetResultString)>("cuptiGetResultString")(result, &name) !=
      CUPTI_SUCCESS)
    name = "an error";
  throw FailureError(Failure::Kind::error,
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
