#pragma once

#include "analysis/trends/history.h"

namespace graphbench {

/// The changes of set-up over time, then the rows' changes grouped by when they came.
std::string history_table(const History& history);
std::string history_json(const History& history);

}  // namespace graphbench
