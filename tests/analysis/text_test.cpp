#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "analysis/formats/run_writers.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

TEST(Text, DurationsHaveThreeDigits) {
  EXPECT_EQ(duration_text(0), "0 ns");
  EXPECT_EQ(duration_text(2814), "2.81 us");
  EXPECT_EQ(duration_text(99'970), "100 us");
  EXPECT_EQ(duration_text(999'700), "1.00 ms");
  EXPECT_EQ(duration_text(80e9), "80.0 s");
  EXPECT_EQ(short_number(0.012345), "0.0123");
  EXPECT_EQ(short_number(12345.6), "12346");
}

TEST(Text, PrintableKeepsLanguagesAndEscapesControls) {
  EXPECT_EQ(printable("größe 大 😀"), "größe 大 😀");
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xc0\xaf"), R"(a\x1b[2J\x0a\xc2\x9b\xc0\xaf)");
}

TEST(Text, AnyBytesBecomeValidUtf8ThatIsStable) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string bytes(random() % 8, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string shown = printable(bytes);
    ASSERT_NO_THROW(static_cast<void>(nlohmann::json(shown).dump()));
    ASSERT_EQ(printable(shown), shown);
  }
}

TEST(Text, CsvFieldsAreNeverFormulas) {
  EXPECT_EQ(csv_text(R"(a,"b")"), R"("a,""b""")");
  EXPECT_EQ(csv_text("=1+1"), "\"'=1+1\"");
  EXPECT_EQ(csv_text(" @x"), "\"' @x\"");
}

}  // namespace
}  // namespace graphbench
