#pragma once

#include <string_view>

/// A fact is a text in a run's context. These are the keys of the facts that code reads back.
/// docs/results-format.md describes them all.
namespace graphbench {

/// Before the key of a fact about the run itself.
inline constexpr const char* kOwnFactPrefix = "graphbench_";

inline constexpr const char* kSchemaKey = "graphbench_schema";
inline constexpr const char* kSchemaVersion = "1";
inline constexpr const char* kCompleteKey = "graphbench_complete";
inline constexpr const char* kIncompleteReasonKey = "graphbench_incomplete_reason";
/// One note a line.
inline constexpr const char* kNotesKey = "graphbench_notes";

/// The flags that chose the worker, driver, tools and environment, quoted for a shell.
inline constexpr const char* kSetupKey = "graphbench_setup";

/// A user's program and its arguments, quoted for a shell.
inline constexpr const char* kCommandKey = "graphbench_command";
/// The command of --client, likewise.
inline constexpr const char* kClientKey = "graphbench_client";
/// The NVTX range that --step named.
inline constexpr const char* kStepRangeKey = "graphbench_step_range";
/// A digest of the pattern of --ready. The pattern itself may quote private output.
inline constexpr const char* kReadyKey = "graphbench_ready";

/// Set if each run of the program had empty compilation caches.
inline constexpr const char* kColdKey = "graphbench_cold";

// What chose the run's rows. The profiler states have commas between them.
inline constexpr const char* kSuiteKey = "graphbench_suite";
inline constexpr const char* kFilterKey = "graphbench_filter";
inline constexpr const char* kStatesKey = "graphbench_profilers";
inline constexpr const char* kGraphChoiceKey = "graphbench_graphs";

/// In the run of a check: which baseline it belongs to.
inline constexpr const char* kWorkloadKey = "graphbench_workload";
/// In a file that `report` made from another: its format.
inline constexpr const char* kExportKey = "graphbench_export";

/// Equal in the runs of one `ab` or `sweep`.
inline constexpr const char* kInterleavedKey = "graphbench_interleaved";
/// Set if the run was free to add rounds: the number after which it first looked at the results.
inline constexpr const char* kFirstLookKey = "graphbench_first_look";
/// How many runs of a sweep are compared with its base. They share its chance of a false alarm.
inline constexpr const char* kComparisonsKey = "graphbench_comparisons";
/// In a sweep: why the set-up's driver cannot load on this machine.
inline constexpr const char* kUnloadableKey = "graphbench_unloadable";
// In a bisection: the flags of all its set-ups, and a step up to which every sample is saved.
inline constexpr const char* kSearchKey = "graphbench_search";
inline constexpr const char* kStepsKey = "graphbench_search_steps";

/// The value of a fact that could not be read.
inline constexpr const char* kUnknownFact = "unknown";

// From the runner.
inline constexpr const char* kDateKey = "date";
inline constexpr const char* kHostNameKey = "host_name";
inline constexpr const char* kCpuModelKey = "cpu_model";
inline constexpr const char* kExecutableKey = "executable";
inline constexpr const char* kBuildTypeKey = "library_build_type";
inline constexpr const char* kCommitKey = "graphbench_commit";
inline constexpr const char* kSeedKey = "graphbench_seed";

/// For a user's program: the JSON of its audit.
inline constexpr const char* kAuditKey = "graphbench_audit";
/// Before the name of an environment variable.
inline constexpr const char* kVariablePrefix = "env_";

// From the worker, or the tap.
inline constexpr const char* kGpuNameKey = "gpu_name";
inline constexpr const char* kGpuUuidKey = "gpu_uuid";
inline constexpr const char* kGpuAddressKey = "gpu_pci_address";
inline constexpr const char* kComputeCapabilityKey = "gpu_compute_capability";
inline constexpr const char* kGpuCountKey = "gpu_visible_count";
inline constexpr const char* kMpsKey = "gpu_mps";
inline constexpr const char* kDriverLibraryKey = "driver_library";
inline constexpr const char* kDriverVersionKey = "driver_cuda_version";
inline constexpr const char* kRuntimeVersionKey = "runtime_version";
inline constexpr const char* kKernelCodeKey = "kernel_code";
/// Why a worker has no second context, if so.
inline constexpr const char* kNoSecondContextKey = "no_second_context";
/// The library that a program had the driver load, by setting CUDA_INJECTION64_PATH itself.
inline constexpr const char* kInjectedTracerKey = "injected_tracer";
inline constexpr const char* kCuptiLibraryKey = "cupti_library";
// The values of kKernelCodeKey: whether the driver had to compile the kernels.
inline constexpr const char* kSassCode = "sass";
inline constexpr const char* kPtxCode = "ptx-jit";

// From the NVML probe.
inline constexpr const char* kKernelModuleKey = "kernel_module";
inline constexpr const char* kKernelModuleKindKey = "kernel_module_kind";
inline constexpr const char* kNvmlVersionKey = "nvml_version";
inline constexpr const char* kConfidentialKey = "confidential_computing";
inline constexpr const char* kProbeKey = "gpu_probe";
inline constexpr const char* kPersistenceKey = "gpu_persistence";
inline constexpr const char* kMigKey = "gpu_mig";
inline constexpr const char* kGspKey = "gpu_gsp";
inline constexpr const char* kFabricKey = "gpu_fabric";
inline constexpr const char* kOtherProcessesKey = "gpu_other_processes";
inline constexpr const char* kThrottleKey = "gpu_throttle_reasons";
inline constexpr const char* kSmClockKey = "gpu_sm_clock_mhz";
/// Before NVML's number of a GPU that it counts and cannot open: one that has failed, and one that
/// this job may not use.
inline constexpr const char* kLostGpuPrefix = "lost_gpu_";
inline constexpr const char* kForbiddenGpuPrefix = "forbidden_gpu_";
/// After the key of a fact that is read again when the run ends.
inline constexpr const char* kAtEndSuffix = "_at_end";

/// Whether it is one that describes the host, the GPU, the driver or a tool.
bool is_machine_fact(std::string_view key);
/// Whether graphbench records such a fact in some runs. Any other key is the user's.
bool is_recorded_fact(std::string_view key);

}  // namespace graphbench
