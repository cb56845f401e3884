#include "runtime/crs/crs_record.h"

#include "runtime/cache/cache.h"
#include "runtime/crs/libproj.h"

namespace warpsmith::runtime {

static void fields(Archive& archive, CrsRecord& record) {
  archive(record.projjson, record.name, record.srid, record.north_first, record.epoch, record.es);
}

std::shared_ptr<const CrsRecord> find_crs_record(const std::string& crs) {
  static auto& cache = *new Cache<CrsRecord>("crs", 64);
  // libproj does not say which init file it has read.
  const auto is_current = [&](const CrsRecord&) { return crs.find("init=") == std::string::npos; };
  return cache.get(
      libproj::find_installation().state() + "\n" + crs, [&] { return libproj::crs_record(crs); },
      is_current);
}

bool have_same_coordinates(const std::string& first, const std::string& second) {
  if (first == second) return true;
  const auto one = find_crs_record(first), other = find_crs_record(second);
  const auto changes_nothing = [](const Survey::Operation& operation) {
    const OperationInfo& info = operation.info;
    return info.pipeline.starts_with("+proj=noop") && !info.ballpark && info.accuracy.value_or(0) == 0;
  };
  return one->projjson == other->projjson ||
         std::ranges::all_of(find_survey(one->projjson, other->projjson, {}).operations, changes_nothing);
}

}  // namespace warpsmith::runtime
