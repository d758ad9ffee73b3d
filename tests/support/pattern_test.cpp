#include "support/pattern.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace graphbench {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Patterns, PastALimitAreRefusedWithThatLimit) {
  const std::map<std::string, std::string> cause_by_pattern = {
      {repeated("(", 50'000) + "a" + repeated(")", 50'000), "nests over 32"},
      {"((a{200}){200}){200}", "repeats are written out"},
      {"a{100}{100}{100}", "repeats are written out"},
      {"a{99999999999999999999999}", "repeats are written out"},
      {repeated("(", 30) + "a" + repeated(")+", 30), "repeats are written out"},
      {repeated("a?", 30'000), "repeats are written out"},
      {"[]](a{900}){900}", "repeats are written out"},

      {"(^|$){400}", "repeats an anchor"},
      {repeated("(^|$)", 5), "over 4 anchors"},
      {R"((a*)*\1)", "back-reference"}};
  for (const auto& entry : cause_by_pattern) {
    EXPECT_THAT([&] { const Pattern pattern(entry.first); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(entry.second)));
  }
}

TEST(Patterns, WithinTheLimitsMatch) {
  EXPECT_TRUE(Pattern(R"(\btrips:([0-9]+)/body:\1\b)").is_in("While/trips:10/body:10"));
  EXPECT_TRUE(Pattern(repeated("(", 32) + "a" + repeated(")", 32)).is_in("a"));
  EXPECT_TRUE(Pattern(repeated(R"([(]\([[:alpha:](])", 40)).is_in(repeated("((x", 40)));
  EXPECT_TRUE(
      Pattern(repeated("^Graph/RoundTrip/shape:chain/nodes:100/profiler:none$|", 1000) + "x{2,5}")
          .is_in("xx"));
}

}  // namespace
}  // namespace graphbench
