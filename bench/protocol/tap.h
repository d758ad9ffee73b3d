#pragma once

#include <array>
#include <string>
#include <string_view>

/// How the runner sets up the tap, the library that traces a user's program from inside. The runner
/// sets variables, and makes a folder. Both sides come from one build, so this has no version.
namespace graphbench::protocol {

/// Where the traces go. With no such variable the tap only passes calls on.
inline constexpr const char* kTapFolderVariable = "GRAPHBENCH_TAP_FOLDER";
inline constexpr const char* kTapStateVariable = "GRAPHBENCH_TAP_STATE";
/// The CUPTI that the user asked for, and the one for a program that has none of its own.
inline constexpr const char* kTapCuptiVariable = "GRAPHBENCH_TAP_CUPTI";
inline constexpr const char* kTapDefaultCuptiVariable = "GRAPHBENCH_TAP_DEFAULT_CUPTI";
/// If set, the tap reads the memory in use around each graph's creation, which takes time.
inline constexpr const char* kTapMemoryVariable = "GRAPHBENCH_TAP_MEMORY";
/// If set, the tap counts the code that the process loads.
inline constexpr const char* kTapCodeVariable = "GRAPHBENCH_TAP_CODE";
/// If set, and CUPTI is attached, the tap traces how long the GPU's work takes.
inline constexpr const char* kTapWorkVariable = "GRAPHBENCH_TAP_WORK";
/// The name of an NVTX range that must be traced, however many others there are.
inline constexpr const char* kTapStepVariable = "GRAPHBENCH_TAP_STEP";
/// If set, the user has chosen the driver, and it replaces any that the program chooses.
inline constexpr const char* kTapDriverVariable = "GRAPHBENCH_TAP_FIXED_DRIVER";

/// This argument makes the probe print which file the loader picks for libcuda.so.1.
inline constexpr const char* kDriverQuery = "driver";

inline constexpr const char* kDriverName = "libcuda.so.1";
/// The tap is found as libcuda.so.1, so it needs the real driver under another name.
inline constexpr const char* kRealDriverName = "libgraphbench-driver.so";
/// The loader searches these subfolders before the folder itself: the first up to glibc 2.36, and
/// the second from 2.33. A linker does not, so code that a program compiles is linked to the real
/// driver.
inline constexpr std::array kTapSubfolders = {"tls", "glibc-hwcaps/x86-64-v2"};
/// The redirector makes this file if a process would have bypassed the tap without it.
inline constexpr const char* kRedirectedFile = "redirected";
inline constexpr const char* kTraceFilePrefix = "trace-";

/// The runner makes an empty file named "error-0". A tap that cannot write its trace renames the
/// file to report its errno.
inline constexpr std::string_view kTapErrorPrefix = "error-";
inline std::string tap_error_file(int error) {
  return std::string(kTapErrorPrefix) + std::to_string(error);
}

inline constexpr const char* kOwnProfilerReason =
    "the program attaches a CUPTI of its own, and CUPTI has one subscription for each process";

}  // namespace graphbench::protocol
