#pragma once

#include "bench/doctor/diagnosis.h"
#include "bench/doctor/evidence.h"

namespace graphbench::doctor {

inline constexpr std::size_t kReportWidth = 100;

/// The verdict and the findings first, then what was ruled out, then the evidence.
std::string doctor_text(const Evidence& evidence, const Diagnosis& diagnosis);

/// The account of a user's program's start. Empty if the tap saw none.
std::string program_time_text(const Evidence& evidence);

/// A table of the first start's processes, if it has several.
std::string processes_text(const Evidence& evidence);

/// The phases that the report shows, including those of a user's program that were not observed.
std::vector<std::string> shown_phases(const Evidence& evidence);

/// The diagnosis and all the evidence. A bundle also holds the text report, for a person to read.
std::string doctor_json(const Evidence& evidence, const Diagnosis& diagnosis, bool as_bundle);

/// For a bundle: with report::without_names() applied to every text in it, and with no more of the
/// user's program than its identity.
Evidence redacted(Evidence evidence, const Context& names);

}  // namespace graphbench::doctor
