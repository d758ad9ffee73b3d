#pragma once

#include "analysis/doctor/diagnosis.h"

namespace graphbench::doctor {

/// What the failure of a start means, and what to do next.
Finding explain_failure(const Evidence& evidence, const Start& start);

}  // namespace graphbench::doctor
