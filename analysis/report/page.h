#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/report/html.h"

namespace graphbench::report {

struct Input {
  std::string name;
  Run run;
};

/// A page that needs no script, no network and no other file.
std::string whole_page(const std::string& title, const Html& body);

/// How a page that has a verdict begins.
Html verdict_heading(const std::string& title, const std::string& subject, Gate gate,
                     const std::string& reason, const std::vector<std::string>& warnings);

/// The part of a page for the JSON or the bundle of `doctor`. Throws UsageError.
Html doctor_section(const std::string& name, std::string_view text);

/// Several inputs share their charts, and two are compared as well. `examinations` are
/// doctor_section()s, and come first.
std::string report_page(const std::vector<Input>& inputs, const CompareOptions& options,
                        const Html& examinations = {});

}  // namespace graphbench::report
