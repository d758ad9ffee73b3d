#include <fmt/format.h>

#include <array>

#include "bench/doctor/causes.h"
#include "bench/doctor/start_times.h"
#include "model/program.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

struct Meaning {
  int code;
  const char* cause;
  const char* summary;
  const char* fix;
  /// The machine's facts that bear on it.
  std::array<const char*, 3> facts;
};

constexpr Meaning kNoLibrary = {0,
                                "no_library",
                                "The NVIDIA driver's library, libcuda.so.1, cannot be loaded",
                                "Install the NVIDIA driver, or name its folder with --driver=DIR. "
                                "Start a container with GPU access, such as docker run --gpus all",
                                {kKernelModuleKey, kDeviceNodesKey, kLibraryPathKey}};

constexpr const char* kMpsFolderKey = "env_CUDA_MPS_PIPE_DIRECTORY";
constexpr const char* kMpsLogs =
    "Read control.log and server.log in the MPS log folder. Check that CUDA_MPS_PIPE_DIRECTORY is "
    "the daemon's, and that the server runs as your user";
constexpr const char* kFewerClients =
    "Run fewer MPS clients on this GPU, or lower their CUDA_DEVICE_MAX_CONNECTIONS";

constexpr std::array kMeanings = {
    Meaning{2,
            "error_2",
            "There is not enough memory for a context (error 2)",
            "See with nvidia-smi whether other processes fill the GPU, and with ulimit -v whether "
            "the address space is limited",
            {kFreeMemoryKey}},
    Meaning{3,
            "error_3",
            "The driver failed to initialise (error 3)",
            "One known cause is HMM in the open kernel module: try 'options nvidia_uvm "
            "uvm_disable_hmm=1' in /etc/modprobe.d, and reload nvidia_uvm",
            {kKernelModuleKindKey, kHmmKey, kDeviceNodesKey}},
    Meaning{
        34,
        "stub_library",
        "The libcuda that was loaded is the toolkit's stub, which is only for linking (error 34)",
        "Take the toolkit's stubs folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d, and remove "
        "any libcuda.so.1 link to it",
        {kLibraryPathKey}},
    Meaning{46,
            "error_46",
            "The GPU is busy or unavailable (error 46)",
            "See with nvidia-smi -q whether its compute mode is exclusive or prohibited, and who "
            "holds it",
            {kMpsPipeKey}},
    Meaning{100,
            "error_100",
            "The driver finds no GPU (error 100)",
            "Check CUDA_VISIBLE_DEVICES, that the job or container was given a GPU, and that the "
            "nvidia module is loaded. Under MIG, a GPU needs an instance",
            {"env_CUDA_VISIBLE_DEVICES", kKernelModuleKey, kDeviceNodesKey}},
    Meaning{802,
            "error_802",
            "A service that the GPUs need is not ready (error 802)",
            "On a machine with NVSwitch that is the fabric manager: see systemctl status "
            "nvidia-fabricmanager. Its version must equal the driver's",
            {kKernelModuleKey, kConfidentialKey}},
    Meaning{803,
            "error_803",
            "libcuda does not match the kernel module (error 803)",
            "After a driver upgrade, reboot or reload the modules. Otherwise take the older "
            "libcuda, often in a compat folder, off the library path",
            {kKernelModuleKey, kNvmlVersionKey, kLibraryPathKey}},
    Meaning{804,
            "error_804",
            "libcuda is a forward-compatibility build, which this GPU does not support (error 804)",
            "Take the compat folder off the library path, or upgrade the driver",
            {kKernelModuleKey, kLibraryPathKey}},
    Meaning{805,
            "error_805",
            "The MPS control daemon or server cannot be reached (error 805)",
            kMpsLogs,
            {kMpsPipeKey, kMpsFolderKey}},
    Meaning{806,
            "error_806",
            "A call to the MPS server failed (error 806)",
            kMpsLogs,
            {kMpsPipeKey, kMpsFolderKey}},
    Meaning{807,
            "error_807",
            "The MPS server is not ready, as while it recovers from a fault (error 807)",
            kMpsLogs,
            {kMpsPipeKey, kMpsFolderKey}},
    Meaning{808,
            "error_808",
            "The MPS server has no room for another client (error 808)",
            kFewerClients,
            {kMpsFolderKey}},
    Meaning{809,
            "error_809",
            "The MPS server has no connections left (error 809)",
            kFewerClients,
            {kMpsFolderKey, kConnectionsKey}},
    Meaning{810,
            "error_810",
            "The MPS server has terminated this client (error 810)",
            kMpsLogs,
            {kMpsPipeKey, kMpsFolderKey}},
    Meaning{999,
            "error_999",
            "The driver failed and gave no reason (error 999)",
            "Check that /dev/nvidia-uvm exists and can be opened (nvidia-modprobe -u -c 0 creates "
            "it). After a suspend or a GPU fault, reload nvidia_uvm or reboot",
            {kDeviceNodesKey, kKernelModuleKey}}};

const Meaning* find_meaning(const Failure& failure) {
  for (const Meaning& meaning : kMeanings) {
    if (meaning.code == (failure.kind == Failure::Kind::no_gpu ? 100 : failure.cuda_error))
      return &meaning;
  }
  return failure.kind == Failure::Kind::no_driver ? &kNoLibrary : nullptr;
}

void add_facts(const Machine& machine, const Meaning& meaning, std::vector<std::string>& lines) {
  for (const char* key : meaning.facts) {
    if (key != nullptr && machine.facts.contains(key))
      lines.push_back(fmt::format("{} is '{}'", key, machine.fact(key)));
  }
  for (const Context& gpu : machine.gpus) {
    const std::string fabric = value_in(gpu, kFabricKey);
    if (meaning.code == 802 && !fabric.empty()) {
      lines.push_back(
          fmt::format("the fabric state of GPU {} is '{}'", value_in(gpu, kGpuAddressKey), fabric));
    }
  }
}

}  // namespace

Finding explain_failure(const Evidence& evidence, const Start& start) {
  const Failure& failure = *start.failure;
  const bool is_command = !evidence.command.empty() && start.experiment != Experiment::control;
  Finding finding{
      .cause = "failure",
      .summary =
          fmt::format("A start failed in phase {}, for a reason that is not known", failure.phase),
      .evidence = {failure.message()},
      .fix = "Look for Xid lines in the kernel log, and send --bundle=FILE to the vendor"};
  if (const Meaning* meaning = find_meaning(failure)) {
    finding = {meaning->cause,      Basis::shown, meaning->summary, 0,
               {failure.message()}, meaning->fix};
    add_facts(evidence.machine, *meaning, finding.evidence);
  } else if (is_command && failure.detail.ends_with(kNoReadyLine)) {
    finding = {
        "never_ready",
        Basis::shown,
        "The command never said that it was ready",
        0,
        {failure.message()},
        "Check --ready against the line that it prints, and raise --timeout if it needs longer"};
  } else if (is_command) {
    finding = {"command_failed",     Basis::unknown,
               "The command failed", 0,
               {failure.message()},  "Run it by itself, and read its error"};
    const Starts control = timed_starts(evidence, Experiment::control);
    if (!control.empty() && !control.front()->failure)
      finding.evidence.emplace_back("graphbench's own start of CUDA works");
  }
  if (const std::string library = value_in(start.facts, kDriverLibraryKey); !library.empty())
    finding.evidence.push_back("the library is " + library);
  const std::vector<std::string> output = split(trimmed(failure.output), '\n');
  if (!output.empty()) finding.evidence.push_back("its last line was: " + output.back());
  for (const Xid& xid : start.xids) finding.evidence.push_back("logged meanwhile: " + xid.text);
  return finding;
}

}  // namespace graphbench::doctor
