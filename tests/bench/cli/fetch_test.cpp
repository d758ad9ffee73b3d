#include <csignal>

#include "support/strings.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Fetch : public RunTest {
 protected:
  using Path = std::filesystem::path;

  void SetUp() override {
    std::filesystem::create_directory(scratch.path("bin"));
    for (const char* name : {"bin/pip", "bin/micromamba"}) {
      std::filesystem::create_symlink(GRAPHBENCH_SOURCE "/tests/fakes/fake_installer.sh",
                                      scratch.path(name));
    }
  }

  [[nodiscard]] Environment with_installers(const std::string& mode = "",
                                            const std::string& cache = "cache") const {
    return {{"PATH", scratch.path("bin")},
            {"HOME", scratch.path("home")},
            {"GRAPHBENCH_CACHE", scratch.path(cache)},
            {"GRAPHBENCH_INSTALL", "auto"},
            {"FAKE_INSTALLER", mode},
            {"FAKE_INSTALLER_LOG", scratch.path("installers")}};
  }

  [[nodiscard]] Finished fetch(const Arguments& flags, const std::string& mode = "") const {
    return run_program(Arguments{kGraphbench, "fetch"} + flags, with_installers(mode));
  }

  [[nodiscard]] Finished measure(const Arguments& flags, const Environment& variables) const {
    return run(Arguments{kUseScriptedWorker, "--benchmark_filter=Graph/A/profiler:none"} + flags,
               "", variables);
  }

  /// Every file of a package that is anywhere in the cache, by its folder.
  [[nodiscard]] std::map<std::string, std::string> libraries() const {
    std::map<std::string, std::string> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
      if (entry.path().filename().string().starts_with("libcu"))
        found[entry.path().parent_path().filename()] = read_system_file(entry).value_or("");
    }
    return found;
  }

  [[nodiscard]] long installer_lines(const std::string& start) const {
    return std::ranges::count_if(split(scratch.read("installers"), '\n'),
                                 [&](const std::string& line) { return line.starts_with(start); });
  }
};

using testing::Pair;

TEST_F(Fetch, TakesOnlyTheSourceFromTheUsersSettingsAndLeavesTheirHomeAlone) {
  scratch.write("home/.conda/environments.txt", "mine\n");
  Environment settings = with_installers();
  settings.insert({{"PIP_QUIET", "1"},
                   {"PIP_REQUIRE_VIRTUALENV", "true"},
                   {"PIP_CONSTRAINT", scratch.write("pins.txt", "nvidia-cuda-cupti-cu12==12.8.90")},
                   {"PIP_INDEX_URL", "file:///mirror"}});
  EXPECT_EQ(run_program({kGraphbench, "fetch", "--cupti=12.1"}, settings).status, 0);
  EXPECT_EQ(scratch.read("installers.source"), "index file:///mirror\n");
  EXPECT_EQ(fetch({"--driver=595"}).status, 0);
  EXPECT_THAT(libraries(), ElementsAre(testing::Key("12.1.62"), testing::Key("595.45.04")));
  EXPECT_EQ(scratch.read("home/.conda/environments.txt"), "mine\n");
}

TEST_F(Fetch, FillsTheCacheSaysSoAndListsIt) {
  const Arguments wanted = {"--driver=system,595", "--cupti=12.1", "--cupti=12.4..12.9"};
  EXPECT_THAT(fetch(wanted + Arguments{"--dry-run"}).err,
              AllOf(HasSubstr("would fetch CUPTI 12.1.62, 12.4.99, 12.4.127"),
                    HasSubstr("cuda-compat-impl 595.45.04")));
  EXPECT_THAT(libraries(), IsEmpty());
  ASSERT_EQ(fetch(wanted).status, 0);
  EXPECT_THAT(
      libraries(),
      ElementsAre(Pair("12.1.62", "12.1.62 whole\n"), Pair("12.4.127", "12.4.127 whole\n"),
                  Pair("12.4.99", "12.4.99 whole\n"), Pair("595.45.04", "595.45.04 whole\n")));
  EXPECT_EQ(fetch(wanted).err, "");
  EXPECT_EQ(installer_lines("half"), 4);
  for (const char* mode : {"", "offline"}) {
    EXPECT_THAT(fetch({}, mode).out, AllOf(HasSubstr("590.48.01  not cached"),
                                           HasSubstr("595.45.04  cached"), HasSubstr("13.0.48")));
  }
}

TEST_F(Fetch, AMeasurementFetchesItsVersionOnceAndRecordsTheWholeNumber) {
  for (int time = 0; time < 2; ++time)
    ASSERT_EQ(measure({"--driver=590", "--cupti=12.4"}, with_installers()).status, 0);
  EXPECT_THAT(context("graphbench_setup"), HasSubstr("--driver=590.48.01 --cupti=12.4.127"));
  EXPECT_EQ(installer_lines("search") + installer_lines("create"), 2);
}

TEST_F(Fetch, APathThatExistsWins) {
  scratch.write("595/libcuda.so.1", "");
  const Finished finished = run_program(Arguments{"/usr/bin/env", "--chdir=" + scratch.path()} +
                                            command({kUseScriptedWorker, "--driver=595"}),
                                        with_installers());
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(context("graphbench_setup"),
              HasSubstr("--driver=" + shell_quoted(scratch.path("595"))));
  EXPECT_EQ(installer_lines(""), 0);
}

TEST_F(Fetch, ACopiedCacheNeedsNoNetworkAndAMissingVersionNamesTheCommand) {
  ASSERT_EQ(fetch({"--driver=595", "--cupti=12.4..12.4"}).status, 0);
  std::filesystem::rename(scratch.path("cache"), scratch.path("moved"));
  const Environment offline = with_installers("offline", "moved");
  EXPECT_EQ(measure({"--driver=595"}, offline).status, 0);
  const auto sweep = [&](const std::string& range) {
    return run_program({kGraphbench, "sweep", kUseScriptedWorker, "--benchmark_filter=Graph/A",
                        "--cupti=" + range, "--benchmark_out=" + scratch.path()},
                       offline);
  };
  EXPECT_EQ(sweep("12.3..12.9").status, 0);
  EXPECT_THAT(sweep("12.0..12.9").err, HasSubstr("graphbench fetch --cupti=12.1.62,12.2.142\""));

  Environment forbidden = with_installers();
  forbidden["GRAPHBENCH_INSTALL"] = "never";
  Environment bare = with_installers();
  bare["PATH"] = "/no/such";
  for (const auto& [variables, cause] : {std::pair{offline, "Network is unreachable"},
                                         {forbidden, "GRAPHBENCH_INSTALL"},
                                         {bare, "micromamba is not on the PATH"}}) {
    const Finished finished = measure({"--driver=590.48.01"}, variables);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, AllOf(HasSubstr(cause), HasSubstr("fetch --driver=590.48.01")));
  }
}

TEST_F(Fetch, AnEntryThatWasCutShortIsRefused) {
  const std::string said = fetch({"--cupti=13"}).out;
  std::filesystem::resize_file(trimmed(said.substr(said.find('/'))), 3);
  const Finished finished = measure({"--cupti=13"}, with_installers());
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("libcupti.so.12 is missing or cut short"));
  EXPECT_THAT(fetch({}).out, HasSubstr("damaged"));
}

TEST_F(Fetch, AFailedInterruptedOrKilledFetchLeavesNothing) {
  const Finished broken = fetch({"--cupti=13"}, "broken");
  EXPECT_EQ(broken.status, 2);
  EXPECT_THAT(broken.err, HasSubstr("No space left"));
  for (const int signal : {SIGINT, SIGKILL}) {
    const long before = installer_lines("half");
    Program program({kGraphbench, "fetch", "--cupti=13"}, with_installers("waiting"));
    ASSERT_TRUE(eventually([&] { return installer_lines("half") > before; }));
    const Path scratch_folder = [&] {
      for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
        if (entry.path().filename().string().starts_with(".fetch")) return entry.path();
      }
      return Path();
    }();
    ASSERT_EQ(kill(program.pid(), signal), 0);
    EXPECT_EQ(program.wait().status, signal == SIGINT ? 128 + SIGINT : -SIGKILL);
    ASSERT_TRUE(eventually([&] { return !std::filesystem::exists(scratch_folder); }));
    EXPECT_THAT(libraries(), IsEmpty());
  }
}

TEST_F(Fetch, TwoAtOnceGiveOneWholeEntry) {
  Program one({kGraphbench, "fetch", "--driver=595"}, with_installers("waiting"));
  Program other({kGraphbench, "fetch", "--driver=595"}, with_installers("waiting"));
  ASSERT_TRUE(eventually([&] { return installer_lines("half") == 2; }));
  scratch.write("installers.go", "");
  EXPECT_EQ(one.wait().status, 0);
  EXPECT_EQ(other.wait().status, 0);
  EXPECT_THAT(libraries(), ElementsAre(Pair("595.45.04", "595.45.04 whole\n")));
}

TEST_F(Fetch, RefusesWhatIsNoVersion) {
  EXPECT_THAT(fetch({"--cupti=--pre"}).err, HasSubstr("'--pre' is not a version"));
  EXPECT_THAT(fetch({"--driver=580"}).err, HasSubstr("The versions are 590.48.01, 595.45.04"));
  for (const std::string several : {"--driver=590,595", "--cupti=12.0..12.9"})
    EXPECT_THAT(measure({several}, with_installers()).err,
                HasSubstr("graphbench sweep " + several));
  EXPECT_THAT(libraries(), IsEmpty());
}

}  // namespace
}  // namespace graphbench::test
