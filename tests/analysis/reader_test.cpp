#include <random>

#include "analysis/formats/json_text.h"
#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "analysis/formats/text_file.h"
#include "support/errors.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

std::string report(const std::string& rows) {
  return "{\n\"benchmarks\": [\n" + rows + "\n]}\n";
}

std::string row(const std::string& name, int time, const std::string& more = "") {
  return R"({"name": ")" + name + R"(", "real_time": )" + std::to_string(time) + more + "}";
}

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

class Reader : public testing::Test {
 protected:
  Runs read(const std::string& content) { return read_runs(scratch.write("run.json", content)); }
  Scratch scratch;
};

TEST_F(Reader, ACounterMayHaveTheNameOfAField) {
  for (const std::string name : {"rms", "big_o", "skipped", "label", "error_occurred",
                                 "error_message", "run_name", "aggregate_name", "control_us"}) {
    const Runs found =
        read(report(row("A", 7, R"(, "run_type": "iteration", ")" + name + R"(": 1.5)")));
    ASSERT_EQ(found.series.size(), 1) << name;
    const Sample& sample = found.series[0].samples.at(0);
    EXPECT_EQ(sample.outcome, Outcome::measured) << name;
    EXPECT_EQ(sample.real_ns, 7) << name;
    EXPECT_FALSE(sample.counters.contains("control_us"));
  }
}

TEST_F(Reader, SaysThatCsvOrATableIsNotJsonAndHowToGetThat) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"Running ./a\nname,iterations,real_time,cpu_time\n\"A\",1,2,3\n", "CSV"},
      {"\"name\";\"iterations\";\"real_time\"\r\n", "CSV"},
      {"-----\nBenchmark    Time     CPU   Iterations\n-----\n", "console table"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { read(each.first); },
                testing::ThrowsMessage<UsageError>(
                    AllOf(HasSubstr(each.second), HasSubstr("--benchmark_out_format=json"))));
  }
}

TEST_F(Reader, ReadsWhatGoogleBenchmarkWrites) {
  for (const std::string version : {"v171", "v195"}) {
    const auto file = [&](const char* kind) {
      return read_runs(GRAPHBENCH_SOURCE "/tests/data/" + version + kind);
    };
    const Comparison result = compare(file("_good.json"), file("_bad.json"), {});
    const auto verdict = [&](const std::string& name) {
      return row_named(result, name + "/iterations:1/manual_time").judgement.verdict;
    };
    EXPECT_EQ(verdict("ok"), Verdict::regressed);
    EXPECT_EQ(verdict("flaky"), Verdict::failed);
    EXPECT_EQ(verdict("gone"), Verdict::missing);
    EXPECT_EQ(row_named(result, "nonfinite/iterations:1/manual_time").ratio, 1);
    EXPECT_EQ(result.rows.size(), version == "v171" ? 8 : 9);  // 1.7.1 cannot skip
    EXPECT_THAT(result.warnings, Contains(HasSubstr("understates noise")));
  }
}

TEST_F(Reader, ConvertsUnitsAndTakesNanosecondsWhereThereIsNone) {
  const Runs run = read(report(row("A", 2, R"(, "time_unit": "s")") + "," + row("A", 3)));
  EXPECT_THAT(run.series.at(0).real_times(), ElementsAre(2e9, 3));
}

TEST_F(Reader, KnowsOldAggregatesByTheirNames) {
  const Runs run = read(report(row("A", 1) + "," + row("A", 3) + "," + row("A_mean", 2) + "," +
                               row("A_stddev", 1) + "," + row("B_mean", 7) + "," +
                               row("B_stddev", 1) + "," + row("running_mean", 9)));
  ASSERT_EQ(run.series.size(), 3);
  EXPECT_THAT(run.series[0].real_times(), ElementsAre(1, 3));
  EXPECT_EQ(run.series[1].name, "running_mean");
  EXPECT_THAT(run.series[2].real_times(), ElementsAre(7));
}

TEST_F(Reader, AggregatesAloneAreOneSample) {
  const Runs written = our_run({with_failures(steady("A", 1000, 4, 0.3), 1)});
  const Runs run = read(JsonWriter({.aggregates_only = true}).write(written));
  EXPECT_THAT(run.series.at(0).real_times(), ElementsAre(testing::DoubleEq(1100)));
  EXPECT_EQ(run.series.at(0).count(Outcome::failed), 1);
  EXPECT_THAT(run.caveats, ElementsAre(HasSubstr("only aggregates")));
}

TEST_F(Reader, AnotherProjectsNamesHaveNoMeaning) {
  for (const std::string name : {"Lifecycle/Create", "Lifecycle/LateAttach", "Init/FirstStart",
                                 "Worker/Exit", "Graph/HostBytes"}) {
    const auto repeated = [&](int time) {
      std::string rows = row(name, time);
      for (int i = 1; i < 10; ++i) rows += "," + row(name, time + i);
      return read(report(rows));
    };
    const Comparison result = compare(repeated(100'000), repeated(108'000), {});
    EXPECT_EQ(result.rows.at(0).judgement.reason, "8.0% slower, over the threshold of 5%") << name;
  }
}

TEST_F(Reader, ReleaseOneNamesHaveAMeaningOnlyIfTheyAreOurs) {
  const Runs run = read(report(
      row("Mine/CopyBytes/profiler:none", 1, R"(, "graphbench_unit": "bytes")") + "," +
      row("Lifecycle/Create/profiler:none", 1) + "," + row("Graph/HostBytes/profiler:none", 1)));
  EXPECT_EQ(run.series.at(0).metric.unit, Unit::time);
  EXPECT_EQ(run.series.at(1).metric.gating, Gating::threshold);
  EXPECT_EQ(run.series.at(2).metric.unit, Unit::bytes);
}

TEST_F(Reader, AggregatesAloneKeepTheirMetric) {
  Runs written = our_run({steady("A", 1000)});
  written.series.at(0).metric.threshold = 0.3;
  EXPECT_EQ(
      read(JsonWriter({.aggregates_only = true}).write(written)).series.at(0).metric.threshold,
      0.3);
}

TEST_F(Reader, ARepairChangesNoText) {
  const Runs run =
      read(R"({"context": {"load_avg": [NaN, -inf]},)" + report(row(R"(a: NaN, \"inf\" \\ \q )"
                                                                    "\t",
                                                                    5))
                                                             .substr(1));
  EXPECT_EQ(run.series.at(0).name, "a: NaN, \"inf\" \\ \\q \t");
}

TEST_F(Reader, ATimeThatIsNoNumberIsAFailure) {
  const Runs run =
      read(report(R"({"name": "NaN", "real_time": -NaN}, {"name": "NaN", "real_time": -1})"));
  EXPECT_EQ(run.series.at(0).name, "NaN");
  EXPECT_EQ(run.series.at(0).count(Outcome::failed), 2);
}

TEST_F(Reader, SeesThroughEncodingsAndLogLines) {
  const std::string plain = report(row("größe", 5));
  const std::u16string wide =
      u"{\r\n\"benchmarks\": [{\"name\": \"größe\", \"real_time\": 5}]}\r\n";
  const std::vector<std::string> forms = {
      "\xEF\xBB\xBF" + plain,
      utf16(u"\uFEFF" + wide, false),
      utf16(u"\uFEFF" + wide, true),
      utf16(u"log\r\n" + wide, false),
      report(row("gr\xF6\xDF"
                 "e",
                 5)),
      "[info] options {a: 1}\n{\"level\": \"debug\"}\n" + plain + "done }\n",
      R"({"context": {"executable": "C:\users\x.exe"},)" + plain.substr(1)};
  for (const std::string& form : forms) EXPECT_EQ(read(form).series, read(plain).series) << form;
}

TEST_F(Reader, NamesTheFileThePlaceAndTheCause) {
  const std::map<std::string, std::string> message_by_content = {
      {" \n", "the file is empty"},
      {"log\n{\n\"benchmarks\": [\n  {\"na", "line 4, column 7: the file is cut off"},
      {"log\n{\n\"benchmarks\": [\n  {\"name\" 1}]}", "line 4, column 11: unexpected number"},
      {"name,real_time\n",
       "line 1: this is not the JSON object expected; it begins 'name,real_time'"},
      {"[1]", "line 1: this is not"},
      {R"({"a": 1})", R"(top level: no "benchmarks" list)"},
      {R"({"benchmarks": {}})", R"(top level: "benchmarks" is not a list)"},
      {report("1"), R"(top level: "benchmarks" is not a list)"},
      {report(R"({"real_time": 1})"), R"(benchmarks[0]: it has no "name")"},
      {report(row("A", 1) + R"(, {"name": "B"})"), R"(benchmarks[1] (B): it has no "real_time")"},
      {report(R"({"name": "A", "real_time": "1"})"),
       R"(benchmarks[0] (A): "real_time" is not a number)"},
      {report(row("A", 1, R"(, "time_unit": "h")")), "benchmarks[0] (A): the time unit 'h'"},
      {report(row("A", 1, R"(, "graphbench_metric": {"threshold": "5%"})")),
       R"(benchmarks[0] (A): "graphbench_metric": type must be number)"},
      {report(row("A", 1, R"(, "graphbench_metric": {"threshold": -1})")),
       "benchmarks[0] (A): its threshold is negative"},
      {report("") + report(""), "line 4, column 3: a second report"},
      {R"({"context": {"graphbench_schema": "2"}, "benchmarks": []})",
       "context: its graphbench_schema is '2'"},
      {"{\"x\":" + std::string(1'000'000, '['),
       "line 1, column 69: nested deeper than the limit of 64"},
      {"\xFF\xFE{", "byte 2: cut off"},
      {"\x1F\x8B\x08", "it is compressed"}};
  for (const auto& entry : message_by_content) {
    EXPECT_THAT([&] { read(entry.first); },
                testing::ThrowsMessage<UsageError>(HasSubstr("run.json: " + entry.second)));
  }
}

TEST_F(Reader, RefusesAHugeFileWithoutReadingIt) {
  const std::string path = scratch.write("huge.json", "");
  std::filesystem::resize_file(path, (kLargestInputMiB << 20U) + 1);
  EXPECT_THAT([&] { read_runs(path); }, testing::ThrowsMessage<UsageError>(HasSubstr("512 MiB")));
}

TEST_F(Reader, AFolderPoolsOurSamplesAndTakesOneFromEachOtherFile) {
  scratch.write("theirs/1.json", report(row("A", 1) + "," + row("A", 2) + "," + row("A", 9)));
  scratch.write("theirs/2.json",
                report(row("A", 4) + "," + row("A", 0, R"(, "error_occurred": true)")));
  scratch.write("theirs/notes.txt", "not read");
  const Runs theirs = read_runs(scratch.path("theirs"));
  EXPECT_THAT(theirs.series.at(0).real_times(), ElementsAre(2));
  EXPECT_EQ(theirs.series.at(0).samples.size(), 2);
  EXPECT_THAT(theirs.caveats, ElementsAre(HasSubstr("passed over: notes.txt")));

  scratch.write("ours/1.json",
                JsonWriter({}).write(our_run({steady("A", 1)}, {{kInterleavedKey, "x"}})));
  scratch.write("ours/2.json",
                JsonWriter({}).write(our_run({steady("A", 1)}, {{kCompleteKey, "false"}})));
  const Runs ours = read_runs(scratch.path("ours"));
  EXPECT_EQ(ours.series.at(0).samples.size(), 20);
  EXPECT_FALSE(ours.is_complete());
  EXPECT_EQ(ours.fact(kInterleavedKey), "");
  EXPECT_THROW(read_runs(scratch.path()), UsageError);
}

Runs run_of_odd_texts(std::mt19937& random) {
  const auto text = [&] {
    constexpr std::array kPieces = {"\"", "\\", "\n", "{", "]", "NaN", "é", "\x1b", "_mean", "/"};
    return std::string(kPieces.at(random() % kPieces.size())) +
           kPieces.at(random() % kPieces.size());
  };
  Runs run = our_run({}, {{"note", text()}});
  for (int i = 0; i < 3; ++i) {
    Series series{.name = std::to_string(i) + text(),
                  .metric = {.threshold = 0.25,
                             .gating = Gating::stalls,
                             .pace = Pace::device,
                             .profiler = text(),
                             .case_name = text(),
                             .axes = {{text(), text()}}}};
    for (auto left = 1 + random() % 3; left > 0; --left) {
      const std::vector<Sample> choices = {{.real_ns = static_cast<double>(random()) / 7,
                                            .iterations = 5,
                                            .counters = {{text(), 0.1}},
                                            .label = text()},
                                           {.outcome = Outcome::failed,
                                            .message = text(),
                                            .failure = {.phase = text(), .output = text()}},
                                           {.outcome = Outcome::skipped, .message = text()}};
      series.samples.push_back(choices[random() % choices.size()]);
    }
    run.series.push_back(series);
  }
  return run;
}

TEST(ReaderProperties, WhatIsWrittenIsReadBack) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Runs run = run_of_odd_texts(random);
    const Runs again = parse_run(JsonWriter({.unit = {"ns", 1}}).write(run));
    ASSERT_EQ(again.series, run.series);
    ASSERT_EQ(again.fact("note"), run.fact("note"));
  }
}

TEST_F(Reader, BenchmarksThatShareANameStayApartInEveryVersion) {
  const auto counts = [](const std::vector<std::string>& rows) {
    std::string json;
    for (const std::string& row : rows)
      json += (json.empty() ? R"({"real_time": 1, )" : R"(, {"real_time": 1, )") + row + "}";
    std::map<std::string, std::size_t> by_name;
    for (const Series& series : parse_run(R"({"benchmarks": [)" + json + "]}").series)
      by_name[series.name] = series.samples.size();
    return by_name;
  };
  const std::map<std::string, std::size_t> apart = {{"A", 2}, {"A #2", 1}};
  const std::string plain = R"("name": "A")";
  EXPECT_EQ(counts({plain + R"(, "family_index": 4)", plain + R"(, "family_index": 5)",
                    plain + R"(, "family_index": 4)"}),
            apart);
  EXPECT_EQ(counts({plain + R"(, "repetition_index": 0)", plain + R"(, "repetition_index": 1)",
                    plain + R"(, "repetition_index": 0)"}),
            apart);
  EXPECT_EQ(counts({plain, plain, R"("name": "A_mean")", R"("name": "A_stddev")", plain}), apart);
}

TEST(ReaderProperties, EveryCutIsRefusedAndDamageNeverCrashes) {
  std::mt19937 random(2);
  const std::string whole = JsonWriter({}).write(run_of_odd_texts(random));
  for (std::size_t size = 0; size <= whole.rfind('}'); ++size) {
    ASSERT_THROW(parse_run(whole.substr(0, size)), ContentError) << size;
  }
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = std::string_view("{}[]\",:\\-N9e \n")[random() % 14];
    try {
      const Runs run = parse_run(damaged);
      ASSERT_NE(compare(run, run, {}).gate, Gate::fail);
    } catch (const ContentError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

}  // namespace

}  // namespace graphbench::test
