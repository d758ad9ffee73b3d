#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/compare/description.h"
#include "analysis/report/html.h"

namespace graphbench::report {

struct Input {
  std::string name;
  Run run;
};

/// A page that needs no script, no network and no other file.
std::string whole_page(const std::string& title, const Html& body);

/// May change the markup of a table's row. It is given the row's texts, and whether it is the
/// heading.
using RowEditor = std::function<void(const Cells&, bool, HtmlRow&)>;
Html description_section(const Description& description, const RowEditor& edit_row = {});

/// The whole page of a `command` that gives a verdict, such as "sweep".
std::string verdict_page(const std::string& command, const std::string& subject,
                         const Description& description, const Html& charts = {});

/// The part of a page that shows the JSON or the bundle of `doctor`. Throws UsageError.
Html doctor_section(const std::string& name, std::string_view text);

/// Several inputs share their charts, and exactly two are also compared. `examinations` holds the
/// output of doctor_section(), and comes first on the page.
std::string report_page(const std::vector<Input>& inputs, const CompareOptions& options,
                        const Html& examinations = {});

}  // namespace graphbench::report
