#pragma once

#include <array>
#include <string_view>

/// A fact is a text in a run's context. These are the keys of the facts that code reads back.
/// docs/results-format.md describes them all.
namespace graphbench {

/// The prefix of the keys that describe the run itself.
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
/// The command of --client, quoted for a shell.
inline constexpr const char* kClientKey = "graphbench_client";
/// The NVTX range that --step named.
inline constexpr const char* kStepRangeKey = "graphbench_step_range";
/// A digest of the pattern of --ready. The pattern itself may quote private output.
inline constexpr const char* kReadyKey = "graphbench_ready";
/// Set if each run of the program had empty compilation caches.
inline constexpr const char* kColdKey = "graphbench_cold";
/// The facts that say how a program was run. Each is absent if its flag was not given.
inline constexpr std::array kProgramOptionKeys = {kClientKey, kStepRangeKey, kReadyKey, kColdKey};

// The options that chose the run's rows. The profiler states are separated by commas.
inline constexpr const char* kSuiteKey = "graphbench_suite";
inline constexpr const char* kFilterKey = "graphbench_filter";
inline constexpr const char* kStatesKey = "graphbench_profilers";
inline constexpr const char* kGraphChoiceKey = "graphbench_graphs";

/// In the run of a check: which baseline it belongs to.
inline constexpr const char* kWorkloadKey = "graphbench_workload";
/// Set in a file that `report` exported from a results file. The value is the export's format.
inline constexpr const char* kExportKey = "graphbench_export";

/// The runs of one `ab` or `sweep` share this value.
inline constexpr const char* kInterleavedKey = "graphbench_interleaved";
/// Set if the run was free to add rounds. The value is the number of rounds after which it first
/// looked at the results.
inline constexpr const char* kFirstLookKey = "graphbench_first_look";
/// How many runs of a sweep are compared with its base. They share its chance of a false alarm.
inline constexpr const char* kComparisonsKey = "graphbench_comparisons";
/// In a sweep: why the set-up's driver cannot load on this machine.
inline constexpr const char* kUnloadableKey = "graphbench_unloadable";
// In a bisection: the flags of all its set-ups, and the step up to which every sample has been
// saved.
inline constexpr const char* kSearchKey = "graphbench_search";
inline constexpr const char* kStepsKey = "graphbench_search_steps";

/// The value of a fact that could not be read.
inline constexpr const char* kUnknownFact = "unknown";

// The runner records these facts.
inline constexpr const char* kDateKey = "date";
inline constexpr const char* kHostNameKey = "host_name";
inline constexpr const char* kCpuModelKey = "cpu_model";
inline constexpr const char* kExecutableKey = "executable";
inline constexpr const char* kBuildTypeKey = "library_build_type";
inline constexpr const char* kCommitKey = "graphbench_commit";
inline constexpr const char* kSeedKey = "graphbench_seed";

/// For a user's program: the JSON of its audit.
inline constexpr const char* kAuditKey = "graphbench_audit";
/// The key of an environment variable is this prefix and the variable's name.
inline constexpr const char* kVariablePrefix = "env_";

// The worker or the tap reports these facts.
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
/// Set if a worker has no second context. The value says why.
inline constexpr const char* kNoSecondContextKey = "no_second_context";
/// The library that a program had the driver load, by setting CUDA_INJECTION64_PATH itself.
inline constexpr const char* kInjectedTracerKey = "injected_tracer";
inline constexpr const char* kCuptiLibraryKey = "cupti_library";
// The values of kKernelCodeKey: whether the driver had to compile the kernels.
inline constexpr const char* kSassCode = "sass";
inline constexpr const char* kPtxCode = "ptx-jit";

// The NVML probe reports these facts.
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
/// These prefixes, followed by NVML's index, name a GPU that NVML counts but cannot open. A lost
/// GPU has failed, and a forbidden one may not be used by this job.
inline constexpr const char* kLostGpuPrefix = "lost_gpu_";
inline constexpr const char* kForbiddenGpuPrefix = "forbidden_gpu_";
/// A fact that is read again when the run ends is stored under its key plus this suffix.
inline constexpr const char* kAtEndSuffix = "_at_end";

/// Whether the fact describes the host, the GPU, the driver or a tool.
bool is_machine_fact(std::string_view key);
/// Whether graphbench records such a fact in some runs. Any other key is the user's.
bool is_recorded_fact(std::string_view key);

}  // namespace graphbench
