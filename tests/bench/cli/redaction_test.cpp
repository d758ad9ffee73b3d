// report --redact, on files that the product wrote.
#include <sys/utsname.h>

#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Redaction : public RunTest {
 protected:
  std::string redacted(const std::string& input, const std::string& format) {
    const std::string out = "redacted." + format;
    const Finished finished = run_program({kGraphbench, "report", input, "--redact",
                                           "--format=" + format, "--out=" + scratch.path(out)});
    EXPECT_EQ(finished.status, 0) << finished.err;
    return scratch.read(out);
  }

  static auto has_nothing_private() {
    utsname system{};
    EXPECT_EQ(uname(&system), 0);
    return AllOf(Not(HasSubstr("secret")), Not(HasSubstr(GRAPHBENCH_FAKES)),
                 Not(HasSubstr("s test")), Not(HasSubstr('"' + std::string(system.nodename) + '"')),
                 Not(testing::ContainsRegex("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}")));
  }
};

TEST_F(Redaction, LeavesNothingPrivateOfAProgramThatFailed) {
  EXPECT_EQ(run({kUseFakeDriver, "--profilers=none", "--env=TOKEN=secret",
                 "--env=CUDA_CACHE_PATH=/home/secret/cache", "--env=CUDA_MODULE_LOADING=EAGER",
                 "--benchmark_context=owner=secret,gpu_name=secret", "--", "sh", "-c",
                 R"("$0"; echo secret; echo secret >&2; exit 1)", kFakeProgram})
                .status,
            1);
  for (const char* format : {"html", "json"}) {
    EXPECT_THAT(redacted(scratch.path("results.json"), format),
                AllOf(has_nothing_private(), HasSubstr("EAGER"), HasSubstr("status 1")));
  }
}

TEST_F(Redaction, KeepsOnlyWhatItKnowsToBeHarmless) {
  const std::string library = scratch.path("a secret folder");
  std::filesystem::create_directory_symlink(GRAPHBENCH_FAKES "/driver", library);
  ASSERT_EQ(run({kUseScriptedWorker, "--driver=" + library, "--profilers=none",
                 "--benchmark_context=gpu_owner=secret,driver_of=secret,kernel_team=secret",
                 "--benchmark_context=library_path=secret,gpu_name=secret"})
                .status,
            0);
  Json json = results();
  json["context"]["gpu_added_by_a_script"] = "secret";
  json["context"]["driver_library"] = "/opt/our secret folder/libcuda.so.580.1";
  json["added"] = "secret";
  Json& row = json["benchmarks"][0];
  row["added"] = row["label"] = "secret";
  row["error_occurred"] = true;
  row["error_message"] = "cannot open /mnt/a secret project/b: No such file";
  const std::string file = scratch.write("edited.json", json.dump());
  for (const char* format : {"html", "json"}) {
    EXPECT_THAT(redacted(file, format), AllOf(has_nothing_private(), HasSubstr("cannot open"),
                                              HasSubstr("libcuda.so.580.1")));
  }
}

TEST_F(Redaction, ARealRunKeepsEveryFigureAndItsDriver) {
  EXPECT_THAT(redacted(kStandardRun, "html"),
              AllOf(has_nothing_private(), HasSubstr("NVIDIA H200, driver 580.178.04")));
  const Json json = Json::parse(redacted(kStandardRun, "json"));
  EXPECT_EQ(json.at("context").at("host_name"), "host-1");
  for (const auto& [key, value] : json.at("context").items())
    EXPECT_THAT(value.dump(), Not(HasSubstr("\"/"))) << key;
  const Json comparison = Json::parse(run_program({kGraphbench, "compare", "--format=json",
                                                   kStandardRun, scratch.path("redacted.json")})
                                          .out);
  for (const Json& row : comparison.at("benchmarks")) {
    EXPECT_THAT(row.at("verdict"), testing::AnyOf("unchanged", "inconclusive", "skipped"));
    if (!row.at("ratio").is_null()) {
      EXPECT_NEAR(row.at("ratio"), 1, 1e-6) << row;
    }
  }
}

TEST_F(Redaction, AppliesToAReportOfDoctors) {
  const std::string file = scratch.write(
      "doctor.json",
      run_program({kGraphbench, "doctor", kUseFakeDriver, "--env=TOKEN=secret", "--format=json",
                   "--", "sh", "-c", R"("$0"; echo secret; exit 1)", kFakeProgram})
          .out);
  for (const char* format : {"html", "json"})
    EXPECT_THAT(redacted(file, format), AllOf(has_nothing_private(), HasSubstr("status 1")));
}

}  // namespace
}  // namespace graphbench::test
