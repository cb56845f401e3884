#include <gtest/gtest.h>

#include <filesystem>

#include "base/files.h"
#include "base/parallel.h"
#include "runtime/cache/disk_cache.h"
#include "runtime/cache/memory_cache.h"
#include "test/support/environment.h"

namespace warpsmith::runtime {
namespace {

std::vector<std::filesystem::path> files_in(const test::ScratchFolder& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

TEST(DiskCache, KeepsAValueByKindAndKey) {
  const test::ScratchFolder folder;
  DiskCache(folder.path(), 1 << 20).store("ptx", "key", "value");
  const DiskCache again(folder.path(), 1 << 20);
  EXPECT_EQ(again.load("ptx", "key"), "value");
  EXPECT_EQ(again.load("fit", "key"), std::nullopt);
  EXPECT_EQ(again.load("ptx", "other"), std::nullopt);
}

TEST(DiskCache, RebuildsAnEntryDamagedAnywhere) {
  const test::ScratchFolder folder;
  const DiskCache cache(folder.path(), 1 << 20);
  cache.store("ptx", "key", "value");
  const std::string path = files_in(folder).at(0), whole = read_file(path);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, i)}) {
      write_file_atomically(path, damaged);
      EXPECT_EQ(cache.load("ptx", "key"), std::nullopt) << i;
    }
  }
  EXPECT_EQ(cache.load_or_make("ptx", "key", [] { return "value"; }), "value");
  EXPECT_EQ(read_file(path), whole);
}

TEST(DiskCache, StaysWithinItsSizeAndDeletesOnlyItsOwnFiles) {
  const test::ScratchFolder folder;
  std::filesystem::create_directory(folder / "0");
  write_file_atomically(folder / "0/notes.txt", "");
  const DiskCache cache(folder.path(), 64000);
  for (int i = 0; i < 300; ++i) cache.store("o", std::to_string(i), std::string(1000, 'x'));
  std::size_t total = 0;
  for (const auto& file : files_in(folder)) total += std::filesystem::file_size(file);
  EXPECT_LE(total, 64000);
  EXPECT_GT(total, 32000);
  EXPECT_TRUE(std::filesystem::exists(folder / "0/notes.txt"));
}

TEST(DiskCache, WorksWhereNothingCanBeWritten) {
  const test::ScratchFolder folder;
  write_file_atomically(folder / "file", "");
  EXPECT_EQ(DiskCache(folder / "file/cache", 1 << 20).load_or_make("o", "key", [] { return "made"; }),
            "made");
  EXPECT_EQ(DiskCache("", 1 << 20).load_or_make("o", "key", [] { return "made"; }), "made");
}

TEST(DiskCache, AReaderNeverSeesHalfOfAWrite) {
  const test::ScratchFolder folder;
  const std::string value(100000, 'v');
  DiskCache(folder.path(), 1 << 24).store("o", "key", value);
  parallel_for(200, 0, [&](std::size_t i) {
    const DiskCache cache(folder.path(), 1 << 24);
    if (i % 2) return cache.store("o", "key", value);
    EXPECT_TRUE(cache.load("o", "key") == value);
  });
  EXPECT_EQ(files_in(folder).size(), 1);
}

TEST(MemoryCache, ForgetsTheEntryUsedLongestAgo) {
  MemoryCache<int> cache(2);
  int made = 0;
  const auto get = [&](const char* key) {
    return *cache.find_or_make(key, [&] { return std::make_shared<int>(++made); });
  };
  EXPECT_EQ((std::vector{get("a"), get("b"), get("a"), get("c"), get("a"), get("b")}),
            (std::vector{1, 2, 1, 3, 1, 4}));
}

}  // namespace
}  // namespace warpsmith::runtime
