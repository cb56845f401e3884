#include "base/files.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "test/support/environment.h"
#include "warpsmith/error.h"

namespace warpsmith {
namespace {

namespace fs = std::filesystem;

TEST(AtomicFile, LeavesTheOldFileAndNothingElseWithoutACommit) {
  const test::ScratchFolder folder;
  write_file_atomically(folder / "out", "old");
  AtomicFile(folder / "out").write("new");
  EXPECT_EQ(read_file(folder / "out"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(AtomicFile, WritesThroughALinkAndKeepsThePermissions) {
  const test::ScratchFolder folder;
  write_file_atomically(folder / "target", "old");
  fs::permissions(folder / "target", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(folder / "target", folder / "link");
  write_file_atomically(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "target"), "new");
  EXPECT_EQ(fs::status(folder / "target").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Files, RefusesWhatCannotBeOpened) {
  const test::ScratchFolder folder;
  EXPECT_THROW(read_file(folder / "missing"), InvalidInput);
  EXPECT_THROW(read_file(folder.path()), InvalidInput);
  EXPECT_THROW(write_file_atomically(folder / "missing/out", ""), InvalidInput);
}

}  // namespace
}  // namespace warpsmith
