#pragma once

#include "analysis/doctor/evidence.h"

namespace graphbench::doctor {

/// Replaces each of the `names`, where it is a whole word, by what stands for it, and likewise
/// whoever owns a path under /home.
std::string redacted(std::string text, const Context& names);

/// The same for every text in the evidence.
Evidence redacted(Evidence evidence, const Context& names);

}  // namespace graphbench::doctor
