#pragma once

#include "analysis/doctor/diagnosis.h"

namespace graphbench::doctor {

/// The verdict and the findings first, then what was ruled out, then the evidence.
std::string doctor_text(const Evidence& evidence, const Diagnosis& diagnosis);

/// The phases that the report shows, including those of a user's program that were not observed.
std::vector<std::string> shown_phases(const Evidence& evidence);

}  // namespace graphbench::doctor
