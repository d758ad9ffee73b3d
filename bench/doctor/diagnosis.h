#pragma once

#include "bench/doctor/evidence.h"

namespace graphbench::doctor {

/// How far the evidence goes.
enum class Basis {
  shown,      ///< an experiment removed the delay, or the driver named the fault
  suspected,  ///< the signs fit, and nothing tested them
  unknown,    ///< only the delay itself is known
};

struct Finding {
  /// A key of docs/doctor.md, such as "persistence".
  std::string cause;
  Basis basis = Basis::unknown;
  std::string summary;
  /// The time lost in each start that it affects.
  Nanoseconds lost = 0;
  std::vector<std::string> evidence;
  std::string fix;
  /// The slow phases that it accounts for.
  std::vector<std::string> phases;
  /// A place in the user's program, or empty.
  std::string where;
};

struct Reason {
  std::string cause;
  std::string text;
};

enum class Health { healthy, problem, no_gpu, incomplete };

struct Diagnosis {
  Health health = Health::healthy;
  /// Failures first, then by time lost.
  std::vector<Finding> findings;
  std::vector<Reason> ruled_out;
  std::vector<Reason> not_ruled_out;
  /// Worth knowing, and not blamed for anything.
  std::vector<std::string> notes;
};

Diagnosis diagnose(const Evidence& evidence);

std::string_view basis_name(Basis basis);
std::string_view health_name(Health health);

}  // namespace graphbench::doctor
