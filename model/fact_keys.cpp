#include "model/fact_keys.h"

#include <set>

#include "model/replay.h"

namespace graphbench {

bool is_machine_fact(std::string_view key) {
  static const std::set<std::string_view> keys = {kDateKey,
                                                  kHostNameKey,
                                                  kCpuModelKey,
                                                  kBuildTypeKey,
                                                  "os_kernel",
                                                  "num_cpus",
                                                  "mhz_per_cpu",
                                                  "cpu_scaling_enabled",
                                                  kGpuNameKey,
                                                  kGpuUuidKey,
                                                  kGpuAddressKey,
                                                  kComputeCapabilityKey,
                                                  kGpuCountKey,
                                                  kMpsKey,
                                                  kDriverLibraryKey,
                                                  kDriverVersionKey,
                                                  kRuntimeVersionKey,
                                                  kKernelCodeKey,
                                                  kNoSecondContextKey,
                                                  kCuptiLibraryKey,
                                                  "cupti_version",
                                                  "cupti_per_thread_buffers",
                                                  "nsys_version",
                                                  "nsys_trace",
                                                  "ncu_version",
                                                  "sanitizer_version",
                                                  "external_profiler",
                                                  kInjectedTracerKey,
                                                  kKernelModuleKey,
                                                  kKernelModuleKindKey,
                                                  kNvmlVersionKey,
                                                  kConfidentialKey,
                                                  kProbeKey,
                                                  kPersistenceKey,
                                                  kMigKey,
                                                  kGspKey,
                                                  kFabricKey,
                                                  kOtherProcessesKey,
                                                  kThrottleKey,
                                                  kSmClockKey,
                                                  "gpu_sm_clock_max_mhz",
                                                  "gpu_memory_clock_mhz"};
  if (key.ends_with(kAtEndSuffix)) key.remove_suffix(std::string_view(kAtEndSuffix).size());
  return keys.contains(key);
}

bool is_recorded_fact(std::string_view key) {
  return is_machine_fact(key) || key == kExecutableKey || key.starts_with(kOwnFactPrefix) ||
         key.starts_with(kVariablePrefix) || key.starts_with(kRecordingPrefix);
}

}  // namespace graphbench
