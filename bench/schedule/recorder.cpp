#include "bench/schedule/recorder.h"

#include <algorithm>

#include "analysis/formats/text_file.h"
#include "analysis/report/run_text.h"
#include "model/program.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::runner {

namespace {

std::size_t most_row_bytes(const std::string& name, const Sample& sample) {
  constexpr std::size_t kFields = 700;
  constexpr std::size_t kCounter = 48;
  return kFields + 3 * name.size() + kCounter * sample.counters.size() +
         2 * (sample.message.size() + sample.failure.output.size());
}

}  // namespace

std::string render_run(const Run& run, Format format, const RowStyle& style, bool colour) {
  if (format == Format::json) return JsonWriter(style).write(run);
  return format == Format::csv ? run_csv(run, style) : run_console(run, style, colour);
}

Recorder::Recorder(Run run, Destination destination)
    : run_(std::move(run)), destination_(std::move(destination)), json_(destination_.style) {
  close("graphbench is still running, or was killed");
  if (!destination_.path.empty()) file_.emplace(destination_.path);
}

void Recorder::add_series(const Series& named) {
  // Allows for the series' four aggregate rows.
  if (!index_.contains(named.name)) most_bytes_ += 4 * most_row_bytes(named.name, {});
  Series& series = index_.find_or_add(run_, named.name);
  series.metric = named.metric;
  if (series.graph.fingerprint.empty()) series.graph = named.graph;
}

void Recorder::add(const std::string& name, Sample sample) {
  has_news_ = true;
  most_bytes_ += most_row_bytes(name, sample);
  index_.find_or_add(run_, name).samples.push_back(std::move(sample));
}

void Recorder::add_facts(const Context& facts) {
  has_news_ = true;
  run_.context.insert(facts.begin(), facts.end());
}

void Recorder::set_fact(const std::string& key, const std::string& value) {
  has_news_ = true;
  run_.context[key] = value;
}

bool Recorder::add_note(const std::string& note) {
  const std::string line = printable(note);
  std::string& notes = run_.context[kNotesKey];
  if (std::ranges::count(split(notes, '\n'), line) > 0) return false;
  has_news_ = true;
  notes += (notes.empty() ? "" : "\n") + line;
  return true;
}

bool Recorder::is_full() const {
  // The last quarter is left for the results of one more process.
  return most_bytes_ > (kLargestInputMiB << 20) * 3 / 4;
}

void Recorder::release_file() {
  if (file_) file_->release();
}

void Recorder::checkpoint() {
  if (!file_ || file_->is_held() || !std::exchange(has_news_, false)) return;

  const Nanoseconds began = monotonic_now();
  file_->checkpoint(render());
  spent_writing_ += monotonic_now() - began;
}

void Recorder::checkpoint_if_cheap() {
  if (spent_writing_ < kSecond / 2 + (monotonic_now() - began_) / 20) checkpoint();
}

void Recorder::write_attempt() {
  if (file_ && file_->is_held()) file_->write_attempt(JsonWriter({}).write(run_));
}

void Recorder::close(const std::string& incomplete_reason) {
  has_news_ = true;
  move_rows_of_injected_tracer(run_, kNoProfiler, kExternalProfiler);
  ungate_occasional_rows(run_);
  run_.context[kCompleteKey] = incomplete_reason.empty() ? "true" : "false";
  run_.context[kIncompleteReasonKey] = incomplete_reason;
  if (incomplete_reason.empty()) run_.context.erase(kIncompleteReasonKey);
}

void Recorder::finish() {
  if (!file_) return;
  if (file_->has_attempt()) write_attempt();
  file_->finish(render(), run_);
}

std::string Recorder::render() {
  // Rows keep the names by which they are scheduled until the run ends, so only a copy is renamed.
  if (run_.context.contains(kInjectedTracerKey)) {
    Run shown = run_;
    move_rows_of_injected_tracer(shown, kNoProfiler, kExternalProfiler);
    return render_run(shown, destination_.format, destination_.style, false);
  }
  if (destination_.format == Format::json) return json_.write(run_);
  return render_run(run_, destination_.format, destination_.style, false);
}

}  // namespace graphbench::runner
