#include "bench/tap/facts.h"

#include <charconv>
#include <utility>

#include "bench/tap/real_driver.h"
#include "model/compilers.h"
#include "model/fact_keys.h"
#include "model/fact_text.h"

namespace graphbench::tap {

void describe_process(TraceWriter& trace) {
  trace.add_fact(kDriverLibraryKey, real_driver().path());
  for (const std::string name : {"CUDA_MODULE_LOADING", "CUDA_DEVICE_MAX_CONNECTIONS"}) {
    if (const auto value = environment_variable(name.c_str()))
      trace.add_fact(kVariablePrefix + name, *value);
  }
  if (const auto value = environment_variable(kDisabledCacheVariable))
    trace.add_note(std::string(kSettingNote) + kDisabledCacheVariable, *value);
}

void CacheFolders::note_changes(TraceWriter& trace) {
  const std::scoped_lock lock(mutex_);
  for (const Compiler& compiler : kCompilers) {
    for (const char* name : compiler.cache_variables) {
      const auto value = name != nullptr ? environment_variable(name) : std::nullopt;
      if (value && std::exchange(noted_[name], *value) != *value)
        trace.add_note(std::string(kSettingNote) + name, *value);
    }
  }
}

void describe_gpu(int device, TraceWriter& trace) {
  std::array<char, 256> text{};
  const int size = static_cast<int>(text.size()) - 1;
  if (GRAPHBENCH_REAL(cuDeviceGetName, text.data(), size, device) == CUDA_SUCCESS)
    trace.add_fact(kGpuNameKey, text.data());
  if (GRAPHBENCH_REAL(cuDeviceGetPCIBusId, text.data(), size, device) == CUDA_SUCCESS)
    trace.add_fact(kGpuAddressKey, text.data());
  CUuuid uuid{};
  if (GRAPHBENCH_REAL_AS("cuDeviceGetUuid_v2", cuDeviceGetUuid, &uuid, device) == CUDA_SUCCESS)
    trace.add_fact(kGpuUuidKey, gpu_uuid_text(uuid.bytes));

  int number = 0;
  int minor = 0;
  if (GRAPHBENCH_REAL(cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                      device) == CUDA_SUCCESS &&
      GRAPHBENCH_REAL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                      device) == CUDA_SUCCESS)
    trace.add_fact(kComputeCapabilityKey, std::to_string(number) + "." + std::to_string(minor));
  if (GRAPHBENCH_REAL(cuDeviceGetCount, &number) == CUDA_SUCCESS)
    trace.add_fact(kGpuCountKey, std::to_string(number));
  if (GRAPHBENCH_REAL(cuDriverGetVersion, &number) == CUDA_SUCCESS)
    trace.add_fact(kDriverVersionKey, cuda_version_text(number));
}

void describe_launcher(TraceWriter& trace) {
  for (const char* name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const std::string text = environment_variable(name).value_or("");
    int rank = -1;
    if (std::from_chars(text.data(), text.data() + text.size(), rank).ec == std::errc())
      return trace.add_note(kRankNote, std::to_string(rank));
  }
}

}  // namespace graphbench::tap
