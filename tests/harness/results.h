#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/harness/program.h"

namespace graphbench::test {

using Json = nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Runs the real graphbench with a script for the fakes, and reads what it wrote. Every test also
/// checks that no process is left behind.
class RunTest : public testing::Test {
 protected:
  void TearDown() override;

  /// With three rounds, and results going to results.json.
  [[nodiscard]] Arguments command(const Arguments& flags) const;
  [[nodiscard]] Environment variables(const std::string& script) const;
  [[nodiscard]] Finished run(const Arguments& flags, const std::string& script = "",
                             Environment more = {}) const;

  /// Parsed strictly: bare NaN or broken UTF-8 would throw.
  [[nodiscard]] Json results() const;
  [[nodiscard]] std::string context(const std::string& key) const;
  /// The iteration rows of one name.
  [[nodiscard]] std::vector<Json> rows(const std::string& name) const;
  /// A letter for each: '.' measured, 'F' failed, 's' skipped.
  [[nodiscard]] std::string outcomes(const std::string& name) const;
  [[nodiscard]] std::string first_error(const std::string& name) const;

  /// The pids that reached a place of the fakes' script; all places if it is empty.
  [[nodiscard]] std::vector<int> arrivals(const std::string& place) const;

  /// Whether both places were reached, and `first` before `second`.
  [[nodiscard]] bool arrived_in_order(const std::string& first, const std::string& second) const;

  Scratch scratch;
};

}  // namespace graphbench::test
