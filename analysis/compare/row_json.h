#pragma once

#include "analysis/compare/verdict.h"
#include "analysis/formats/json_output.h"

namespace graphbench {

/// The rule's name, or null for Rule::none.
OutputJson rule_json(Rule rule);

/// The fields of a row in the JSON of `compare` and `sweep`, without its name.
OutputJson judged_row_json(const RowComparison& row);

}  // namespace graphbench
