#include "analysis/formats/run_writers.h"
#include "support/strings.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

const std::string kNasty = "=a|<b>&\"c\"\x1b[2J`*";

class CompareCommand : public testing::Test {
 protected:
  Finished compare_files(const Arguments& flags, const std::string& columns = "130") {
    const Runs base = our_run(
        {steady("Same", 1000), steady("Slower", 1000), steady(kNasty, 1000), steady("Gone", 5)},
        {{"kernel_module", "580"}});
    const Runs next = our_run(
        {steady("Same", 1000), steady("Slower", 1200), steady(kNasty, 3000), steady("Once", 5, 1)},
        {{"kernel_module", "590"}});
    return run_program(
        Arguments{kGraphbench, "compare", scratch.write("a", JsonWriter({}).write(base)),
                  scratch.write("b", JsonWriter({}).write(next))} +
            flags,
        {{"COLUMNS", columns}});
  }
  Scratch scratch;
};

TEST_F(CompareCommand, ARunIsNeverPartOfItsOwnBase) {
  int number = 0;
  for (const double time : {1000, 1010, 1300})
    scratch.write(fmt::format("runs/{}.json", ++number),
                  JsonWriter({}).write(our_run({steady("Row", time)})));
  std::filesystem::create_symlink("3.json", scratch.path("runs/latest.json"));
  scratch.write("copy.json", Json::parse(scratch.read("runs/3.json")).dump(1));
  for (const char* name : {"runs/3.json", "runs/latest.json", "copy.json"}) {
    const Finished finished =
        run_program({kGraphbench, "compare", scratch.path("runs"), scratch.path(name)});
    EXPECT_EQ(finished.status, 1) << name;
    EXPECT_THAT(finished.out, HasSubstr("has the same run: 3.json"));
  }
}

TEST_F(CompareCommand, TheTableHasTheVerdictTheDifferencesAndThenTheWorstRows) {
  const Finished finished = compare_files({});
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.out, R"(FAIL: 2 regressed, 1 missing

Warning: not compared: 1 of 5 rows, which the base lacks

What differs
  kernel_module: '580' became '590'

  Verdict    Benchmark               Base      New  Ratio    95% interval
  regressed  =a|<b>&"c"\x1b[2J`*  1.00 us  3.00 us  3.000  2.886 to 3.118
      3.00 times as slow, over the threshold of 5% [slower]
  regressed  Slower               1.00 us  1.20 us  1.200  1.155 to 1.247
      20.0% slower, over the threshold of 5% [slower]
  missing    Gone                 5.00 ns
      ran in the base, but is absent from the new run [missing]
  new        Once                          5.00 ns
      not measured in the base

1 unchanged row (--all lists them)

FAIL: 2 regressed, 1 missing
)");
  EXPECT_THAT(compare_files({"--all"}).out, HasSubstr("unchanged  Same"));
}

TEST_F(CompareCommand, ANarrowTableLosesNoReason) {
  for (const std::size_t width : {50, 80, 100}) {
    const std::string table = compare_files({}, std::to_string(width)).out;
    for (const std::string& line : split(table, '\n')) EXPECT_LE(line.size(), width) << table;
    EXPECT_THAT(table, AllOf(HasSubstr("20.0% slower"), HasSubstr("1.155 to 1.247")));
  }
}

TEST_F(CompareCommand, DifferencesThatAreTooWideForATableBecomeSentences) {
  EXPECT_THAT(compare_files({}, "25").out, HasSubstr("kernel_module: '580'\n  became '590'"));
}

TEST_F(CompareCommand, JsonKeepsTheContract) {
  const Json json = Json::parse(compare_files({"--format=json"}).out);
  EXPECT_EQ(json.at("verdict"), "fail");
  const Json& rows = json.at("benchmarks");
  EXPECT_EQ(rows.at(0).at("name"), kNasty);
  EXPECT_EQ(rows.at(1).at("verdict"), "regressed");
  EXPECT_NEAR(rows.at(1).at("ratio").get<double>(), 1.2, 1e-9);
  EXPECT_EQ(rows.at(1).at("interval").size(), 2);
  EXPECT_TRUE(rows.at(2).at("ratio").is_null() && rows.at(2).at("interval").is_null());
}

TEST_F(CompareCommand, NamesStayTextInEveryFormat) {
  EXPECT_THAT(
      compare_files({"--format=markdown"}).out,
      AllOf(HasSubstr(R"(| regressed | =a&#124;&#60;b&#62;&#38;"c"&#92;x1b&#91;2J&#96;&#42; |)"),
            HasSubstr("<summary>1 unchanged row</summary>")));
  EXPECT_THAT(compare_files({"--format=junit"}).out,
              AllOf(HasSubstr(R"(name="=a|&lt;b&gt;&amp;&quot;c&quot;\x1b[2J`*"><failure)"),
                    HasSubstr(R"(tests="6" failures="4" errors="0")")));
  EXPECT_THAT(compare_files({"--format=csv"}).out,
              HasSubstr("\n"
                        R"("'=a|<b>&""c""\x1b[2J`*",regressed,fail,)"));
}

TEST_F(CompareCommand, ExitStatuses) {
  EXPECT_EQ(compare_files({"--benchmark_filter=Same"}).status, 0);
  EXPECT_EQ(compare_files({"--benchmark_filter=Once"}).status, 3);
  const std::string policy =
      scratch.write("policy", R"({"rules": [{"pattern": "", "threshold_percent": 25}]})");
  EXPECT_EQ(compare_files({"--benchmark_filter=^S", "--policy=" + policy}).status, 0);
  for (const char* flag :
       {"--benchmark_filter=Nothing", "--format=pdf", "--policy=/no/such", "third"}) {
    const Finished finished = compare_files({flag});
    EXPECT_EQ(finished.status, 2) << flag;
    EXPECT_EQ(finished.out, "") << flag;
  }
  EXPECT_THAT(run_program({kGraphbench, "compare", "/no/such", "/no/other"}).err,
              HasSubstr("/no/such: No such file"));
}

}  // namespace
}  // namespace graphbench::test
