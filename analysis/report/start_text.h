#pragma once

#include "analysis/report/html.h"
#include "model/start_account.h"

/// Puts the account of a start into words, for `audit`, `doctor`, a run's summary and the pages.
namespace graphbench::report {

/// An account, and perhaps a second one to show beside it.
struct ShownStart {
  const StartAccount& account;
  /// May be null.
  const StartAccount* second = nullptr;
  const char* title = "cold";
  const char* second_title = "warm";
};

/// Such as "The start takes 2.15 s, until the first step."
std::string start_sentence(const ShownStart& start);

struct StartLine {
  std::string words;
  double time = 0;
  double second_time = 0;
  /// Such as "torch 1.10 s, triton 80.0 ms".
  std::string details;
};

/// Gives a line to each part that takes at least 1% of either start, and one line to all the rest.
std::vector<StartLine> start_lines(const ShownStart& start);

/// The sentence, and a table of those lines. Empty for an empty account.
std::string start_text(const ShownStart& start, std::size_t width);

/// The sentence, and those lines as bars that are laid end to end.
Html start_section(const ShownStart& start);

std::string cache_sentence(const CacheSaving& cache, const StartAccount& cold);

}  // namespace graphbench::report
