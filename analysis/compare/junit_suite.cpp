#include "analysis/compare/junit_suite.h"

#include <fmt/format.h>

#include "support/display.h"

namespace graphbench {

void JunitSuite::add(std::string_view name, Gate gate, bool is_skipped, std::string_view message) {
  std::string element = is_skipped ? "skipped" : "";
  if (gate != Gate::pass) element = gate == Gate::fail ? "failure" : "error";
  ++tests_;
  ++counts_[element];
  cases_ += fmt::format(R"(    <testcase classname="graphbench" name="{}">)", markup_text(name));
  // The message is written twice, because Jenkins shows the attribute and GitLab only the text.
  cases_ += element.empty()
                ? fmt::format("<system-out>{}</system-out>", markup_text(message))
                : fmt::format(R"(<{0} message="{1}">{1}</{0}>)", element, markup_text(message));
  cases_ += "</testcase>\n";
}

std::string JunitSuite::finish(const std::vector<std::string>& notes) {
  std::string lines;
  for (const std::string& note : notes) lines += markup_text(note) + "\n";
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="graphbench" tests="{}" failures="{}" errors="{}" skipped="{}">
{}    <system-out>{}</system-out>
  </testsuite>
</testsuites>
)",
                     tests_, counts_["failure"], counts_["error"], counts_["skipped"], cases_,
                     lines);
}

}  // namespace graphbench
