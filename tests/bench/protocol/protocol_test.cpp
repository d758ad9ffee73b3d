#include <gtest/gtest.h>

#include "bench/protocol/events.h"
#include "bench/protocol/request.h"

namespace graphbench::protocol {
namespace {

// Other builds' workers send these very lines.
TEST(Protocol, VersionOneKeepsItsSpelling) {
  for (
      const std::string line : {
          R"({"event":"hello","pid":7,"profiler_files":["/a"],"protocol":1})",
          R"({"event":"phase","phase":"Measure","row":"A/B"})",
          R"({"event":"span","phase":"cuInit","took":{"system":3,"user":2,"wall":1}})",
          R"({"at":{"system":3,"user":2,"wall":1},"event":"milestone","phase":"Total"})",
          R"({"counters":{"a":1.5},"cpu_ns":2.0,"event":"sample","iterations":5,"real_ns":1.0,"row":"A/B"})",
          R"({"counters":{"a":1.5},"event":"counters"})",
          R"({"event":"facts","facts":{"a":"b"}})",
          R"({"event":"skip","reason":"old","row":"A/B"})",
          R"({"cause":"error","cuda_error":700,"event":"failure","message":"m"})",
          R"({"event":"crash","signal":11})",
          R"({"at":{"system":3,"user":2,"wall":1},"event":"done"})",
      }) {
    EXPECT_EQ(encode(decode(line)), line + "\n");
  }
}

TEST(Protocol, AHelloNeedsNoFiles) {
  EXPECT_EQ(std::get<Hello>(decode(R"({"event":"hello","pid":7,"protocol":1})")).pid, 7);
}

TEST(Protocol, AFailureNeedsNoErrorCode) {
  const Event event = decode(R"({"cause":"wrong_result","event":"failure","message":"m"})");
  EXPECT_EQ(std::get<Failure>(event).kind, Failure::Kind::wrong_result);
}

TEST(Protocol, PassesOverWhatALaterBuildAdds) {
  EXPECT_TRUE(std::holds_alternative<Unknown>(decode(R"({"event":"novel"})")));
  const Event event =
      decode(R"({"event":"catalogue","rows":[{"name":"A","isolation":"x","y":1}]})");
  EXPECT_EQ(std::get<Catalogue>(event).rows.at(0).isolation, Isolation::own_process);
}

TEST(Protocol, RefusesMalformedEvents) {
  for (const char* line : {"", "[]", "{}", R"({"event":"sample","row":"A"})",
                           R"({"event":"hello","protocol":1})", R"({"event":"hello","pid":7})"}) {
    EXPECT_THROW(decode(line), ProtocolError) << line;
  }
}

TEST(Protocol, ARequestSurvivesTheCommandLine) {
  const Request request{true, true, "s", "2", "/a b", "/c=d", {"A", "B"}, {"cuInit"}, 4, true};
  std::vector<std::string> arguments = to_arguments(request);
  arguments.emplace_back("--benchmark_filter=x");
  EXPECT_EQ(take_request(arguments), request);
  EXPECT_EQ(arguments, std::vector<std::string>{"--benchmark_filter=x"});
}

}  // namespace
}  // namespace graphbench::protocol
