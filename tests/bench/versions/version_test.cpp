#include "bench/versions/version.h"

#include <gtest/gtest.h>

namespace graphbench::test {
namespace {

using versions::Version;
using versions::VersionRange;

std::string in_range(const std::string& range) {
  std::vector<Version> all;
  for (const char* text : {"11.8.87", "12.1.62", "12.1.105", "12.9.79", "12.10.1", "13.0.48"})
    all.push_back(Version::parse(text).value());
  return versions_text(VersionRange::parse(range).value().select(all), " ");
}

TEST(Version, ARangeHoldsEveryVersionThatBeginsWithEitherEnd) {
  EXPECT_EQ(in_range("12.0..12.9"), "12.1.62 12.1.105 12.9.79");
  EXPECT_EQ(in_range("12.1..12.1"), "12.1.62 12.1.105");
  EXPECT_EQ(in_range("12.1.100..12"), "12.1.105 12.9.79 12.10.1");
  EXPECT_EQ(in_range("12..12.1"), "12.1.62 12.1.105");
  EXPECT_EQ(in_range("13..12.9"), "13.0.48 12.10.1 12.9.79");
  EXPECT_EQ(in_range("12.2..12.8"), "");
}

TEST(Version, OnlyNumbersWithDotsAreOne) {
  EXPECT_EQ(Version::parse("595.45.04"), Version::parse("595.45.4"));
  for (const char* text : {"", "12.", ".1", "12..4", "v12", "12.4rc1", "-1", "99999999999", "1\n2"})
    EXPECT_FALSE(Version::parse(text)) << text;
  for (const char* text : {"..", "../12", "12..", "1..2..3"})
    EXPECT_FALSE(VersionRange::parse(text)) << text;
}

}  // namespace
}  // namespace graphbench::test
