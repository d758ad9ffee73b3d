#pragma once

#include <functional>
#include <map>

#include "analysis/trace/call_log.h"
#include "model/audit.h"

/// Turns the stacks of a finding's calls into one place in the user's code.
namespace graphbench::audit {

struct SourceLine {
  /// Each is empty, or 0, if the binary does not say.
  std::string function;
  std::string file;
  int line = 0;
};

/// For each offset in a binary, its function and those into which that was inlined.
using SourceLines = std::map<std::uint64_t, std::vector<SourceLine>>;
using FindSourceLines = std::function<SourceLines(const std::string& binary,
                                                  const std::vector<std::uint64_t>& offsets)>;

/// Returns the text of a line of a source file, or an empty text if it cannot be read.
using ReadSourceLine = std::function<std::string(const std::string& file, std::uint64_t line)>;

/// The sites of some calls, each with its weight.
struct Sites {
  /// Most calls have no site, and those that have one stand for the others.
  void add(const trace::LoggedCall& call, double weight = 1) {
    if (call.site != 0) weights[call.site] += weight * call.site_stands_for;
  }

  std::map<std::uint64_t, double> weights;
  /// If set, the place reported is the innermost line that most of the stacks share. Otherwise it
  /// is their commonest innermost line.
  bool are_one_region = false;
};

inline constexpr const char* kUnknownPlace = "an unknown place";

/// Such as "server.py:43, in capture, from server.py:55; through torch/cuda/graphs.py:115, in
/// capture_begin".
std::string place_text(const Sites& sites, const trace::CallLog& log,
                       const FindSourceLines& find_lines);

/// The user's lines that have most of the sites, each with its share of them in `per_step`.
std::vector<CallPlace> call_places(const Sites& sites, const trace::CallLog& log,
                                   const FindSourceLines& find_lines,
                                   const ReadSourceLine& read_line);

}  // namespace graphbench::audit
