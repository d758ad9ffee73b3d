#pragma once

#include "model/result.h"

/// What a run shows, in plain words, for both the page and the short console form.
namespace graphbench::report {

struct RunFinding {
  std::string label;
  std::string text;
  bool is_bad = false;
};

/// Such as "NVIDIA H200, driver 580.178.04". Empty if the run names neither.
std::string run_title(const Run& run);

/// Says whether the run completed with no failure or stall.
RunFinding run_verdict(const Run& run);

/// Bad news first, then the real graphs, the start and the profilers.
std::vector<RunFinding> run_findings(const Run& run);

}  // namespace graphbench::report
