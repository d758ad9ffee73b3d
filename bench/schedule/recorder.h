#pragma once

#include "analysis/formats/run_writers.h"
#include "bench/schedule/results_file.h"
#include "model/result.h"
#include "support/clock.h"

namespace graphbench::runner {

enum class Format { console, json, csv };

std::string render_run(const Run& run, Format format, const RowStyle& style, bool colour);

struct Destination {
  /// Empty if no file is written.
  std::string path;
  Format format = Format::json;
  RowStyle style;
};

/// Collects a run's results, and keeps its file up to date. The run counts as incomplete until
/// close() says otherwise. An earlier run's file is left alone until release_file().
class Recorder {
 public:
  /// `run` has no series yet. Throws UsageError if the file cannot be written.
  Recorder(Run run, Destination destination);

  /// Gives a row its metric and its place in the order, before it has samples.
  void add_series(const Series& named);
  void add(const std::string& name, Sample sample);
  /// A fact that the run already has is not overwritten.
  void add_facts(const Context& facts);
  void set_fact(const std::string& key, const std::string& value);
  /// Returns false if the run has this note already.
  bool add_note(const std::string& note);

  /// Whether more samples might make a file that is too large to be read.
  [[nodiscard]] bool is_full() const;

  void release_file();
  /// Writes what there is so far, unless that is in the file already.
  void checkpoint();
  /// Like checkpoint(), but does nothing once writing has taken half a second plus 5% of the run's
  /// time. Each write is of the whole file, so the cost would otherwise grow with the square of the
  /// run's length.
  void checkpoint_if_cheap();
  /// If an earlier run's file is still in place, writes a file beside it which says that this run
  /// has measured nothing.
  void write_attempt();
  /// Sets the run's completeness: an empty reason means complete. Does not write.
  void close(const std::string& incomplete_reason);
  /// Writes the file for the last time.
  void finish();

  /// Returns null if the run has no file.
  [[nodiscard]] const ResultsFile* file() const { return file_ ? &*file_ : nullptr; }
  [[nodiscard]] const Run& run() const { return run_; }

 private:
  std::string render();

  Run run_;
  SeriesIndex index_;
  Destination destination_;
  std::optional<ResultsFile> file_;
  Nanoseconds began_ = monotonic_now();
  Nanoseconds spent_writing_ = 0;
  std::size_t most_bytes_ = 0;
  bool has_news_ = true;
  JsonWriter json_;
};

}  // namespace graphbench::runner
