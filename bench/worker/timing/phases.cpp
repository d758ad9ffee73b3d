#include "bench/worker/timing/phases.h"

#include <nvtx3/nvToolsExt.h>

namespace graphbench::worker {

NvtxRange::NvtxRange(const std::string& name) : id_(nvtxRangeStartA(name.c_str())) {}

NvtxRange::~NvtxRange() {
  nvtxRangeEnd(id_);
}

void Phases::begin_row(const std::string& row) {
  end_row();
  row_ = row;
  row_range_.emplace(row);
}

void Phases::end_row() {
  phase_range_.reset();
  row_range_.reset();
  row_.clear();
}

void Phases::enter(const std::string& phase) {
  phase_ = phase;
  restart_deadline();
  phase_range_.emplace(phase);
}

void Phases::record(const std::string& phase, const Clocks& took) {
  recorded_[phase] = took;
  sender_.send(protocol::Span{phase, took});
}

void Phases::record_milestone(const std::string& phase, const Clocks& at) const {
  sender_.send(protocol::Milestone{phase, at});
}

}  // namespace graphbench::worker
