#pragma once

#include "analysis/trends/fleet.h"

namespace graphbench {

/// The groups, and each node that is not healthy with its worst rows.
std::string fleet_table(const Fleet& fleet);
/// Every node, with every row that counts against it.
std::string fleet_json(const Fleet& fleet);

}  // namespace graphbench
