#pragma once

#include <filesystem>

#include "bench/protocol/request.h"
#include "bench/tools/discovery.h"
#include "model/result.h"

namespace graphbench::runner {

/// A worker build, and the GPU, libraries and environment that a target gets.
struct Setup {
  /// The worker's path. Empty means the one beside this program.
  std::string worker;
  std::string device = "0";
  /// If --device was not given, a user's program sees every GPU.
  bool is_device_given = false;
  /// These hold what the user gave, until validated() turns them into paths. Empty means the
  /// system's.
  std::string driver;
  std::string cupti;
  /// Set if the library was chosen by its version.
  std::string driver_version;
  std::string cupti_version;
  /// Variables to set on top of graphbench's own environment.
  Environment environment;
  /// Keyed by the name of the tool's flag.
  std::map<std::string, ToolChoice> tools;
  /// Where the tools' traces go; empty for nowhere.
  std::string kept_traces;
  protocol::ReplayChoice replay;
};

/// The time in which a worker must answer a request that touches no GPU.
inline constexpr Nanoseconds kCatalogueTimeout = 30 * kSecond;

/// Turns versions into paths, which may fetch them, and makes the paths absolute. Throws UsageError
/// if one does not lead to what it should.
Setup validated(Setup setup);

Environment worker_environment(const Setup& setup);

/// `request` says what to run; the set-up adds where.
Command worker_command(const Setup& setup, protocol::Request request);

/// The probe for the GPU at `pci_address`, or for every GPU if that is "all".
Command probe_command(const Setup& setup, const std::string& pci_address, bool has_mps = false);

struct CuptiChoice {
  std::string library;
  /// If there is no library, this says why.
  std::string absence;
};

/// Has the worker load CUPTI for this state, without touching a GPU.
CuptiChoice find_cupti(const Setup& setup, const std::string& state, const Executor& execute);

/// Chooses the program for each tool that the rows need. An absent tool is only noted, unless its
/// state is among the `named` or its flag was given. Then this throws UsageError, as it does for a
/// named CUPTI state with no CUPTI.
Setup with_profilers(Setup setup, const std::vector<protocol::Row>& rows,
                     const std::vector<std::string>& named, const Executor& execute);

/// The CUDA_VISIBLE_DEVICES that shows only the given ones of the GPUs visible in `environment`.
std::string visible_devices(const Environment& environment, const std::vector<int>& gpus);

/// The set-up with only those GPUs visible, and the first of them chosen. An empty list changes
/// nothing.
Setup seeing_only(Setup setup, const std::vector<int>& gpus);

/// The value of --device or, under CUDA_VISIBLE_DEVICES, the entry of that list which it chooses.
/// Empty if the list has no such entry.
std::string device_entry(const Setup& setup);

/// Replaces {host} by the host's name, and {device} by device_entry().
std::string with_placeholders_filled(std::string path, const Setup& setup);

/// A run with no results yet, whose context holds all that is known without touching a GPU.
Run describe_setup(const Setup& setup);

}  // namespace graphbench::runner
