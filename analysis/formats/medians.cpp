#include "analysis/formats/json_output.h"
#include "analysis/formats/run_writers.h"
#include "model/privacy.h"
#include "support/clock.h"
#include "support/descriptive.h"

namespace graphbench {

std::string medians_json(const Run& run) {
  OutputJson context = published_facts(run.context);
  context[kExportKey] = "medians";
  context["caches"] = OutputJson::array();  // Bencher refuses a file without it
  OutputJson rows = OutputJson::array();
  for (const Series& series : run.series) {
    std::vector<double> cpu_times;
    for (const Sample& sample : series.samples) {
      if (sample.outcome == Outcome::measured) cpu_times.push_back(sample.cpu_ns);
    }
    // Only gated times are exported. Dashboards would chart bytes or a count as a time.
    if (cpu_times.empty() || series.metric.unit != Unit::time ||
        series.metric.gating == Gating::none)
      continue;
    rows.push_back({{"name", series.name},
                    {"run_type", "iteration"},
                    {"threads", 1},
                    {"iterations", cpu_times.size()},
                    {"real_time", *series.median_time() / kMicrosecond},
                    {"cpu_time", median(cpu_times) / kMicrosecond},
                    {"time_unit", "us"}});
  }
  return json_document({{"context", context}, {"benchmarks", rows}});
}

}  // namespace graphbench
