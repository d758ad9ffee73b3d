#pragma once

#include "bench/protocol/catalogue.h"
#include "model/name_filter.h"

namespace graphbench::runner {

struct Selection {
  NameFilter filter;
  std::string suite = "standard";
  /// Empty means each row's default states; {"all"} means every state.
  std::vector<std::string> profilers;
};

/// The chosen rows, in the catalogue's order. Throws UsageError if there are none, or for a
/// profiler state that the worker does not have.
std::vector<protocol::Row> select_rows(const std::vector<protocol::Row>& catalogue,
                                       const Selection& selection);

}  // namespace graphbench::runner
