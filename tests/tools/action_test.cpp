// The script of action.yml, in a checkout such as actions/checkout makes.
#include "support/strings.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Action : public testing::Test {
 protected:
  /// The base has moved on since the event, and the checkout has only the merge.
  void SetUp() override {
    shell(
        R"(git init -qb main origin && cd origin && commit() { git commit -q --allow-empty -m $1; }
             commit old && git tag old && git checkout -qb change && commit change
             git checkout -q main && commit new && git checkout -qb merge && git merge -qm m change
             git clone -q --depth=1 "file://$PWD" ../checkout)");
    std::filesystem::permissions(
        scratch.write("graphbench-ci", "#!/bin/sh\nprintf '%s\\n' \"$@\"; exit 3"),
        std::filesystem::perms::owner_all);
  }

  [[nodiscard]] Finished in_scratch(const std::string& script, Environment variables) const {
    variables.insert({{"PATH", scratch.path() + ":" + std::getenv("PATH")},
                      {"GIT_AUTHOR_NAME", "test"},
                      {"GIT_COMMITTER_NAME", "test"},
                      {"EMAIL", "test"}});
    return run_program({"sh", "-ec", "cd \"$0\"\n" + script, scratch.path(), GRAPHBENCH_SOURCE},
                       variables);
  }

  std::string shell(const std::string& script) {
    const Finished finished = in_scratch(script, {});
    EXPECT_EQ(finished.status, 0) << finished.err;
    return std::string(trimmed(finished.out));
  }

  std::string commit(const std::string& name) { return shell("git -C origin rev-parse " + name); }

  [[nodiscard]] Finished act(const Environment& variables) const {
    return in_scratch(R"(cd checkout; python3 "$1/tools/action.py")", variables);
  }

  Scratch scratch;
};

TEST_F(Action, ChecksAgainstTheBaseOfTheMergeAndExpandsNothing) {
  const Finished finished = act({{"INPUT_COMMAND", "python 'my server.py' \\\n  $(id) *\n"},
                                 {"INPUT_SETUP", "make a\n\nmake 'b c'\n"},
                                 {"INPUT_CHECK_FLAGS", "--strict"},
                                 {"INPUT_RUN_FLAGS", "--step='a b'"},
                                 {"EVENT_BASE", commit("old")},
                                 {"EVENT_HEAD", commit("change")}});
  EXPECT_EQ(finished.status, 3) << finished.err;
  EXPECT_THAT(
      split(trimmed(finished.out), '\n'),
      ElementsAre("check", "--against=" + commit("main"), "--setup=make a", "--setup=make 'b c'",
                  "--strict", "--", "--step=a b", "--", "python", "my server.py", "$(id)", "*"));
  EXPECT_EQ(shell("git -C checkout cat-file -t " + commit("main")), "commit");
}

TEST_F(Action, FetchesAnotherRevision) {
  EXPECT_THAT(act({{"INPUT_COMMAND", "true"}, {"EVENT_BASE", commit("old")}}).out,
              HasSubstr("--against=" + commit("old")));
  EXPECT_THAT(act({{"INPUT_COMMAND", "true"}, {"INPUT_AGAINST", "origin/change"}}).out,
              HasSubstr("--against=" + commit("change")));
}

TEST_F(Action, RefusesMistakesByName) {
  for (const auto& [variables, cause] : std::vector<std::pair<Environment, std::string>>{
           {{}, "'command' is empty"},
           {{{"INPUT_COMMAND", "'open"}}, "No closing quotation"},
           {{{"INPUT_COMMAND", "true"}}, "give the input 'against'"},
           {{{"INPUT_COMMAND", "true"}, {"EVENT_BASE", commit("merge")}}, "no change to check"},
           {{{"INPUT_COMMAND", "true"}, {"INPUT_AGAINST", "--absent"}}, "origin --absent"}}) {
    const Finished finished = act(variables);
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace graphbench::test
