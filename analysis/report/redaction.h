#pragma once

#include "model/result.h"

/// Takes what is private out of results that are to be sent to others.
namespace graphbench::report {

/// Replaces each key of `names` by its value, where it is a whole word. It also hides the user's
/// name in a path under /home.
std::string without_names(std::string text, const Context& names);

/// Builds a copy of a run from only what may be shared, so that a field or a fact which it does not
/// know is left out. One redactor gives a host or a GPU the same stand-in in every run, so that
/// runs can still be compared.
class Redactor {
 public:
  Run redacted(const Run& run);

  /// Learns the host and user names to hide. Call it with a file's facts before redacting any of
  /// the file's texts.
  void learn_names(const Context& facts);
  /// The value as it may be shared, or nothing if the fact must be left out.
  std::optional<std::string> fact(const std::string& key, const std::string& value);
  /// One of graphbench's messages, with each line cut off at its first path.
  std::string sentence(const std::string& text);

 private:
  std::string notes(const std::string& lines);
  Sample redacted(const Sample& sample);

  Context names_;
  Context uuids_;
  std::size_t hosts_ = 0;
};

/// What stands in place of a value that is left out.
inline constexpr const char* kRedacted = "(redacted)";

/// Copies the JSON of `doctor`, with credentials masked and a mark that it is an export. It is also
/// redacted unless `redactor` is null. Throws ContentError.
std::string copy_of_doctor_json(std::string_view json, Redactor* redactor);

}  // namespace graphbench::report
