#include "bench/worker/barrier.h"

#include <csignal>

#include "model/failure.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

TEST(Barrier, NobodyBeginsAlone) {
  const Scratch folder;
  EXPECT_THROW(worker::Barrier(folder.path(), 2).wait_for_all(20 * kMillisecond), FailureError);
  EXPECT_NO_THROW(worker::Barrier("", 1).wait_for_all(0));
}

TEST(Barrier, LastsUntilEveryOtherHasFinishedOrDied) {
  const Scratch folder;
  Program finishing({"/bin/sleep", "60"});
  Program dying({"/bin/sleep", "60"});
  for (const int pid : {finishing.pid(), dying.pid()})
    folder.write("arrived/" + std::to_string(pid), "");
  const worker::Barrier barrier(folder.path(), 3);
  barrier.wait_for_all(0);
  barrier.announce_finished();
  folder.write("finished/" + std::to_string(finishing.pid()), "");
  EXPECT_FALSE(barrier.have_all_finished());
  ASSERT_EQ(kill(dying.pid(), SIGKILL), 0);
  dying.wait();
  EXPECT_TRUE(barrier.have_all_finished());
}

}  // namespace
}  // namespace graphbench::test
