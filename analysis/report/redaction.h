#pragma once

#include "model/result.h"

/// Takes what is private out of results that are to be sent to others.
namespace graphbench::report {

/// Replaces each of the `names`, where it is a whole word, by what stands for it, and likewise
/// whoever owns a path under /home.
std::string without_names(std::string text, const Context& names);

/// Removes host and user names, UUIDs, paths and command lines. One redactor gives a host or a GPU
/// the same stand-in in every run, so that runs can still be compared.
class Redactor {
 public:
  Run redacted(Run run);
  /// The same for the JSON of `doctor`. Throws ContentError.
  std::string redacted_doctor_json(std::string_view json);

 private:
  void learn_names(const Context& facts);
  std::string clean(const std::string& text);
  std::string clean_fact(const std::string& key, const std::string& value);

  Context names_;
  Context uuids_;
  std::size_t hosts_ = 0;
};

}  // namespace graphbench::report
