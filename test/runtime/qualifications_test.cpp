// Qualification files.
#include "runtime/strategy/qualifications.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "runtime/strategy/processor.h"
#include "test/support/environment.h"

namespace warpsmith::runtime {
namespace {

class QualificationFile : public testing::Test {
 protected:
  std::string save(const char* id, std::size_t min_elements) {
    return write_qualifications(folder.path(), gpu,
                                {{.implementation_id = id, .automatic = true, .min_elements = min_elements}});
  }

  test::ScratchFolder folder;
  Processor gpu = described_processor("sm_86");
};

TEST_F(QualificationFile, KeepsTheRowsOfEarlierRuns) {
  save("helmert.fixed_q62", 10);
  save("merc.inverse.exp_series", 20);
  save("helmert.fixed_q62", 30);
  const SavedQualifications saved = read_qualifications(folder.path());
  EXPECT_TRUE(saved.warnings.empty());
  ASSERT_EQ(saved.rows.size(), 2U);
  EXPECT_EQ(find_qualification(saved.rows, "helmert.fixed_q62", gpu)->min_elements, 30U);
  EXPECT_EQ(find_qualification(saved.rows, "merc.inverse.exp_series", gpu)->min_elements, 20U);
  EXPECT_EQ(find_qualification(saved.rows, "helmert.fixed_q62", described_processor("sm_89")), nullptr);
}

TEST_F(QualificationFile, ForACpuSpeaksForThatModelOnly) {
  const Processor other{.name = "Another (R) CPU / 2"};
  write_qualifications(folder.path(), other, {{.implementation_id = "helmert.general"}});
  const std::vector<Qualification> rows = read_qualifications(folder.path()).rows;
  EXPECT_NE(find_qualification(rows, "helmert.general", other), nullptr);
  EXPECT_EQ(find_qualification(rows, "helmert.general", host_processor()), nullptr);
}

TEST_F(QualificationFile, DamagedOrForeignIsReportedAndIgnored) {
  const std::string path = save("helmert.fixed_q62", 777), good = read_file(path);
  const auto with = [&](const std::string& old, const char* text) {
    return std::string(good).replace(good.find(old), old.size(), text);
  };
  const std::pair<std::string, const char*> files[] = {
      {good.substr(0, good.size() / 2), "damaged"},
      {"", "damaged"},
      {with(": 777", ": 776"), "checksum"},
      {with("\"version\": 1", "\"version\": 2"), "version 2"},
      {"{\"format\": 7}", "not a qualification file"},
      {std::string(200'000, '['), "not a qualification file"}};
  for (const auto& [text, cause] : files) {
    write_file_atomically(path, text);
    const SavedQualifications saved = read_qualifications(folder.path());
    EXPECT_TRUE(saved.rows.empty());
    ASSERT_EQ(saved.warnings.size(), 1U);
    EXPECT_NE(saved.warnings[0].find(path), std::string::npos);
    EXPECT_NE(saved.warnings[0].find(cause), std::string::npos) << saved.warnings[0];
  }
}

}  // namespace
}  // namespace warpsmith::runtime
