#include "support/output_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/errors.h"
#include "tests/harness/scratch.h"

namespace graphbench {
namespace {

namespace fs = std::filesystem;

TEST(OutputFile, LeavesTheFileAloneUntilWrittenAndKeepsItsPermissions) {
  const test::Scratch scratch;
  const std::string path = scratch.write("out", "old");
  fs::permissions(path, fs::perms(0640));
  const OutputFile file(path);
  EXPECT_EQ(scratch.read("out"), "old");
  file.checkpoint("new");
  EXPECT_EQ(scratch.read("out"), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_THAT(scratch.names(), testing::ElementsAre(".out.lock", "out"));
}

TEST(OutputFile, WritesThroughALink) {
  const test::Scratch scratch;
  fs::create_symlink("target", scratch.path("link"));
  OutputFile(scratch.path("link")).finish("text");
  EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
  EXPECT_EQ(scratch.read("target"), "text");
}

TEST(OutputFile, GivesAPipeOnlyTheLastContent) {
  const Pipe pipe = Pipe::open();
  const OutputFile file("/dev/fd/" + std::to_string(pipe.writer.get()));
  file.checkpoint("first");
  file.finish("last");
  EXPECT_EQ(read_some(pipe.reader.get()), "last");
}

TEST(OutputFile, ReportsAFullDisk) {
  EXPECT_THROW(OutputFile("/dev/full").finish("text"), UsageError);
}

}  // namespace
}  // namespace graphbench
