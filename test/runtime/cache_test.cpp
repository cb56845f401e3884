#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include "base/files.h"
#include "base/parallel.h"
#include "runtime/cache/cache.h"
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

TEST(DiskStore, KeepsAValueByKindAndKey) {
  const test::ScratchFolder folder;
  DiskStore(folder.path(), 1 << 20).store("ptx", "key", "value");
  const DiskStore again(folder.path(), 1 << 20);
  EXPECT_EQ(again.load("ptx", "key"), "value");
  EXPECT_EQ(again.load("fit", "key"), std::nullopt);
  EXPECT_EQ(again.load("ptx", "other"), std::nullopt);
}

TEST(DiskStore, RebuildsAnEntryDamagedAnywhere) {
  const test::ScratchFolder folder;
  const DiskStore cache(folder.path(), 1 << 20);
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
  cache.store("ptx", "key", "value");
  EXPECT_EQ(read_file(path), whole);
}

TEST(DiskStore, StaysWithinItsSizeAndDeletesOnlyItsOwnFiles) {
  const test::ScratchFolder folder;
  std::filesystem::create_directory(folder / "0");
  write_file_atomically(folder / "0/notes.txt", "");
  const DiskStore cache(folder.path(), 64000);
  for (int i = 0; i < 300; ++i) cache.store("o", std::to_string(i), std::string(1000, 'x'));
  std::size_t total = 0;
  for (const auto& file : files_in(folder)) total += std::filesystem::file_size(file);
  EXPECT_LE(total, 64000);
  EXPECT_GT(total, 32000);
  EXPECT_TRUE(std::filesystem::exists(folder / "0/notes.txt"));
}

TEST(DiskStore, AReaderNeverSeesHalfOfAWrite) {
  const test::ScratchFolder folder;
  const std::string value(100000, 'v');
  DiskStore(folder.path(), 1 << 24).store("o", "key", value);
  parallel_for(200, 0, [&](std::size_t i) {
    const DiskStore cache(folder.path(), 1 << 24);
    if (i % 2) return cache.store("o", "key", value);
    EXPECT_TRUE(cache.load("o", "key") == value);
  });
  EXPECT_EQ(files_in(folder).size(), 1);
}

/// Points the caches at a folder of its own.
class Caches : public testing::Test {
 protected:
  void use(const std::string& path) { setenv("WARPSMITH_CACHE_DIR", path.c_str(), 1); }
  void SetUp() override { use(folder.path()); }
  void TearDown() override { before_ ? use(*before_) : void(unsetenv("WARPSMITH_CACHE_DIR")); }

  const test::ScratchFolder folder;

 private:
  const char* given_ = std::getenv("WARPSMITH_CACHE_DIR");
  std::optional<std::string> before_ = given_ ? std::optional<std::string>(given_) : std::nullopt;
};

TEST_F(Caches, ForgetTheEntryUsedLongestAgo) {
  use("");
  Cache<int> cache("test", 2);
  int made = 0;
  const auto get = [&](const char* key) { return *cache.get(key, [&] { return ++made; }); };
  EXPECT_EQ((std::vector{get("a"), get("b"), get("a"), get("c"), get("a"), get("b")}),
            (std::vector{1, 2, 1, 3, 1, 4}));
}

TEST_F(Caches, WorkWhereNothingCanBeWritten) {
  write_file_atomically(folder / "file", "");
  use(folder / "file/cache");
  EXPECT_EQ(*Cache<std::string>("test", 1).get("key", [] { return "made"; }), "made");
}

TEST_F(Caches, ShareAValueThroughTheDiskWhileItIsCurrent) {
  using Value = std::map<std::string, std::vector<std::optional<double>>>;
  const Value first = {{"a", {1.5, std::nullopt, HUGE_VAL}}, {"", {}}}, second = {{"b", {}}};
  const auto get = [&](const Value& made, const std::function<bool(const Value&)>& is_current = {}) {
    return *Cache<Value>("test", 1).get("key", [&] { return made; }, is_current);
  };
  get(first);
  EXPECT_EQ(get(second), first);
  EXPECT_EQ(get(second, [](const Value& value) { return value.contains("b"); }), second);
  EXPECT_EQ(get(first), second);
}

}  // namespace
}  // namespace warpsmith::runtime
