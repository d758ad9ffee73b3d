#include "analysis/formats/json_input.h"
#include "analysis/formats/json_text.h"
#include "analysis/formats/start_json.h"
#include "analysis/report/page.h"
#include "analysis/report/start_text.h"
#include "support/errors.h"

namespace graphbench::report {
namespace {

Html each_item(const JsonValue& list, const std::function<Html(const JsonValue&)>& show) {
  Html all;
  for (std::size_t index = 0; index < list.size(); ++index) all += show(list.item(index));
  return all;
}

Html text_items(const JsonValue& list) {
  return each_item(list, [](const JsonValue& line) { return html("<li>{}</li>", line.text()); });
}

Html doctor_finding(const JsonValue& finding) {
  const double lost = finding.at("seconds_lost").number();
  const std::optional<JsonValue> where = finding.find("where");
  return html("<h3 class=bad>{}</h3><p class=note>{}: {}{}{}</p><ul>{}</ul><p><b>Try:</b> {}</p>\n",
              finding.at("summary").text(), finding.at("cause").text(), finding.at("basis").text(),
              lost > 0 ? fmt::format(", {} lost", duration_text(lost * 1e9)) : "",
              where && !where->text().empty() ? ", at " + where->text() : "",
              text_items(finding.at("evidence")), finding.at("fix").text());
}

Html reason_list(const JsonValue& list, std::string_view title) {
  const Html items = each_item(list, [](const JsonValue& reason) {
    return html("<li><b>{}</b>: {}</li>", reason.at("cause").text(), reason.at("reason").text());
  });
  return items.empty() ? items : folded(title, html("<ul>{}</ul>", items));
}

Html machine_table(const JsonValue& facts) {
  std::vector<HtmlRow> rows = {text_row({"Fact", "Value"})};
  for (const std::string_view key : facts.keys())
    rows.push_back(text_row({std::string(key), facts.at(key).text()}));
  return folded("The machine", table(rows, "ll"));
}

Html examination(const std::string& name, const JsonValue& report) {
  const JsonValue schema = report.at("graphbench_doctor_schema");
  if (schema.text() != "1") schema.fail("this graphbench reads up to 1");
  const Context verdicts = {{"healthy", "CUDA starts well here."},
                            {"problem", "CUDA's start has a problem here."},
                            {"no_gpu", "CUDA cannot start here."},
                            {"incomplete", "No verdict: not all of the start was seen."}};
  const JsonValue verdict = report.at("verdict");
  if (!verdicts.contains(verdict.text())) verdict.fail("it is no verdict of doctor's");
  Html body = html(
      "<h2>{}</h2><p class=note>From doctor: {}</p>\n{}<ul>{}</ul>\n", verdicts.at(verdict.text()),
      name, each_item(report.at("findings"), doctor_finding), text_items(report.at("notes")));
  const JsonValue starts = report.at("starts");
  const std::optional<JsonValue> account =
      starts.size() > 0 ? starts.item(0).find("account") : std::nullopt;
  if (account && !account->is_null()) body += start_section({read_start(*account)});
  body += reason_list(report.at("not_ruled_out"), "Not ruled out");
  body += reason_list(report.at("ruled_out"), "Ruled out");
  const JsonValue machine = report.at("machine");
  body += machine_table(machine.at("facts"));
  // Only a bundle contains the text report.
  if (const std::optional<JsonValue> lines = report.find("report")) {
    const Html text =
        each_item(*lines, [](const JsonValue& line) { return html("{}\n", line.text()); });
    body += section("The whole report", "With the time of every phase and start.",
                    html("<pre>{}</pre>", text));
  }
  return body;
}

}  // namespace

Html doctor_section(const std::string& name, std::string_view text) {
  try {
    const nlohmann::json json = parse_bounded_json(text, kDoctorLimits);
    return examination(name, JsonValue(json));
  } catch (const ContentError& error) {
    throw UsageError(fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace graphbench::report
