#pragma once

#include "bench/doctor/quick_check.h"

/// A quick check, in the words and exit statuses of each monitor.
namespace graphbench::doctor {

struct QuickReport {
  std::string text;
  int exit_status = 0;
};

/// `format` is text, json, npd, nagios or prometheus.
QuickReport quick_report(const QuickCheck& check, const std::string& format);

}  // namespace graphbench::doctor
