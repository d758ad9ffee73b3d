#include "bench/worker/meeting.h"

#include <csignal>

#include "bench/worker/failure.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

TEST(Meeting, NobodyBeginsAlone) {
  const Scratch folder;
  EXPECT_THROW(worker::Meeting(folder.path(), 2).gather(20 * kMillisecond), worker::Failure);
  EXPECT_NO_THROW(worker::Meeting("", 1).gather(0));
}

TEST(Meeting, LastsUntilEveryOtherHasFinishedOrDied) {
  const Scratch folder;
  Program finishing({"/bin/sleep", "60"});
  Program dying({"/bin/sleep", "60"});
  for (const int pid : {finishing.pid(), dying.pid()})
    folder.write("arrived/" + std::to_string(pid), "");
  const worker::Meeting meeting(folder.path(), 3);
  meeting.gather(0);
  meeting.announce_finished();
  folder.write("finished/" + std::to_string(finishing.pid()), "");
  EXPECT_FALSE(meeting.have_all_finished());
  ASSERT_EQ(kill(dying.pid(), SIGKILL), 0);
  dying.wait();
  EXPECT_TRUE(meeting.have_all_finished());
}

}  // namespace
}  // namespace graphbench::test
