#pragma once

#include "analysis/doctor/diagnosis.h"

namespace graphbench::doctor {

/// The diagnosis and all the evidence. A bundle also holds the text report, for a person to read.
std::string doctor_json(const Evidence& evidence, const Diagnosis& diagnosis, bool as_bundle);

}  // namespace graphbench::doctor
