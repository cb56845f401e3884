// Recording wrappers, and the queries over the records.
#include <algorithm>
#include <set>

#include "base/fail.h"
#include "warpsmith/registry.h"

namespace warpsmith {
namespace {

using Tier = WrapperRecord::Tier;

/// The distinct values of one field among the records of a tier, in order.
std::vector<std::string> distinct(const std::vector<WrapperRecord>& records, std::optional<Tier> tier,
                                  std::string WrapperRecord::* field) {
  std::vector<std::string> values;
  std::set<std::string_view> seen;
  for (const WrapperRecord& record : records) {
    if ((!tier || record.tier == *tier) && seen.insert(record.*field).second) values.push_back(record.*field);
  }
  return values;
}

}  // namespace

bool WrapperRegistry::add(WrapperRecord record) {
  const bool names_intrinsic = record.tier == Tier::intrinsic || record.tier == Tier::missing;
  if (names_intrinsic == record.intrinsic.empty()) {
    fail("the wrapper of '{}' must name an intrinsic exactly when its tier is intrinsic or missing",
         record.spelling);
  }
  for (const WrapperRecord* known : find(record.spelling)) {
    if (known->family == record.family && known->arguments == record.arguments) return false;
  }
  if (record.tier == Tier::intrinsic && !is_intrinsic(record.intrinsic)) record.tier = Tier::missing;
  if (record.tier == Tier::intrinsic) {
    const Intrinsic& found = intrinsic(record.intrinsic);
    check_ceiling(found, record.spelling);
    record.intrinsic = found.name;
  }
  by_spelling_.emplace(record.spelling, records_.size());
  records_.push_back(std::move(record));
  return true;
}

std::vector<std::string> WrapperRegistry::families() const {
  return distinct(records_, std::nullopt, &WrapperRecord::family);
}

std::vector<WrapperRecord> WrapperRegistry::records(const Families& families) const {
  std::vector<WrapperRecord> chosen;
  std::ranges::copy_if(records_, std::back_inserter(chosen), [&](const WrapperRecord& record) {
    return families.empty() || std::ranges::find(families, record.family) != families.end();
  });
  return chosen;
}

std::vector<std::string> WrapperRegistry::intrinsic_names(const Families& families) const {
  return distinct(records(families), Tier::intrinsic, &WrapperRecord::intrinsic);
}

std::vector<std::string> WrapperRegistry::asm_forms(const Families& families) const {
  return distinct(records(families), Tier::inline_asm, &WrapperRecord::spelling);
}

std::vector<std::string> WrapperRegistry::missing_intrinsics(const Families& families) const {
  return distinct(records(families), Tier::missing, &WrapperRecord::intrinsic);
}

std::vector<const WrapperRecord*> WrapperRegistry::find(std::string_view spelling) const {
  std::vector<const WrapperRecord*> found;
  for (auto [entry, end] = by_spelling_.equal_range(spelling); entry != end; ++entry) {
    found.push_back(&records_[entry->second]);
  }
  return found;
}

}  // namespace warpsmith
