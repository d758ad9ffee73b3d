#pragma once

#include <nlohmann/json.hpp>

#include "model/metric.h"

/// A metric has one spelling, in a worker's catalogue and in a results file.
namespace graphbench {

// A word that this release does not know is read as the first entry, which is the default.
NLOHMANN_JSON_SERIALIZE_ENUM(Unit,
                             {{Unit::time, "time"}, {Unit::bytes, "bytes"}, {Unit::count, "count"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Gating, {{Gating::threshold, "threshold"},
                                      {Gating::stalls, "stalls"},
                                      {Gating::amount, "amount"},
                                      {Gating::none, "none"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Pace, {{Pace::host, "host"},
                                    {Pace::device, "device"},
                                    {Pace::memory, "memory"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Stage, {{Stage::steady, "steady"},
                                     {Stage::startup, "startup"},
                                     {Stage::lifecycle, "lifecycle"},
                                     {Stage::exit, "exit"}})

template <typename Json>
void to_json(Json& json, const Metric& metric) {
  json = {{"unit", metric.unit},      {"threshold", metric.threshold},
          {"gating", metric.gating},  {"pace", metric.pace},
          {"stage", metric.stage},    {"profiler", metric.profiler},
          {"case", metric.case_name}, {"axes", metric.axes}};
  if (metric.drift != 0) json["drift"] = metric.drift;
  if (!metric.control_case.empty()) json["control_case"] = metric.control_case;
}

template <typename Json>
void from_json(const Json& json, Metric& metric) {
  metric = {json.at("unit"),  json.at("threshold"), json.at("gating"), json.at("pace"),
            json.at("stage"), json.at("profiler"),  json.at("case"),   json.at("axes")};
  set_drift_and_control_case(metric);
  metric.drift = json.value("drift", metric.drift);
  metric.control_case = json.value("control_case", metric.control_case);
}

}  // namespace graphbench
