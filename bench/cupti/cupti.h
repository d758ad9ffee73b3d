#pragma once

#include <cupti_callbacks.h>

#include "support/shared_library.h"

namespace graphbench {

/// Calls a function of `cupti`, and throws FailureError unless it succeeds.
#define GRAPHBENCH_CUPTI_CALL(cupti, name, ...) \
  (cupti).check((cupti).library().get<decltype(name)>(#name)(__VA_ARGS__), #name)

/// A CUPTI library, opened at run time so that any version can be chosen.
class Cupti {
 public:
  /// Throws LibraryError.
  explicit Cupti(const std::string& file) : library_(file) {}

  [[nodiscard]] const SharedLibrary& library() const { return library_; }
  /// Throws FailureError unless the call succeeded. If this machine cannot be traced at all, the
  /// failure's kind is `unsupported`, so that rows are skipped.
  void check(CUptiResult result, const char* call) const;
  void note_attached() { has_attached_ = true; }

  /// Has `callback` called for everything in the domains. A process can have only one subscriber.
  CUpti_SubscriberHandle subscribe(CUpti_CallbackFunc callback, void* user,
                                   std::initializer_list<CUpti_CallbackDomain> domains) const;

 private:
  SharedLibrary library_;
  bool has_attached_ = false;
};

}  // namespace graphbench
