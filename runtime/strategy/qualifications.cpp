// The built-in qualifications.
#include "runtime/strategy/qualifications.h"

#include <algorithm>

#include "runtime/strategy/registry.h"

namespace warpsmith::runtime {
namespace {

enum class Policies { none, automatic, accelerated, both };

struct Row {
  const char* id;
  Policies policies;
  std::size_t min_elements = 0;
};

struct MeasuredDevice {
  const char* device;
  int fp32_to_fp64_ratio;
  const char* hardware;
  std::span<const Row> rows;
};

#include "runtime/strategy/measured_rows.inc"

constexpr Row published_for_ada[] = {
    {"helmert.fixed_q62", Policies::both, 131'072},
    {"tmerc.forward.fixed_q62", Policies::accelerated},
    {"sinu.forward.fixed_q62", Policies::both, 524'288},
    {"sinu.inverse.convergent_newton", Policies::automatic, 1},
    {"sinu.inverse.meridional_recurrence", Policies::accelerated},
    {"ortho.forward.fixed_q62", Policies::both, 262'144},
    {"ortho.inverse.guarded_reframe", Policies::both, 524'288},
    {"gnom.inverse.guarded_rsqrt_reframe", Policies::accelerated},
    {"stere.inverse.fixed_q62", Policies::both, 1'000'000},
    {"geos.forward.fixed_q62", Policies::both, 2'097'152},
    {"laea.forward.polar.fixed_q62", Policies::both, 1'048'576},
    {"merc.forward.spherical.product_poly", Policies::both, 262'144},
    {"merc.forward.ellipsoidal.product_poly", Policies::accelerated},
    {"merc.inverse.exp_series", Policies::both, 65'536},
    {"lcc.forward.conformal_reframe", Policies::both, 65'536},
    {"lcc.inverse.conformal_reframe", Policies::both, 128},
    {"krovak.inverse.guarded_log_ratio", Policies::accelerated},
};

void append(std::vector<Qualification>& result, Qualification source, std::span<const Row> rows) {
  for (const Row& row : rows) {
    source.implementation_id = row.id;
    source.automatic = row.policies == Policies::automatic || row.policies == Policies::both;
    source.accelerated = row.policies == Policies::accelerated || row.policies == Policies::both;
    source.min_elements = row.min_elements;
    result.push_back(source);
  }
}

const SavedQualifications& saved() {
  static const SavedQualifications files = read_qualifications(qualification_folder());
  return files;
}

}  // namespace

std::vector<Qualification> built_in_qualifications() {
  std::vector<Qualification> result;
  append(result,
         {.device = "sm_89",
          .fp32_to_fp64_ratio = 64,
          .hardware = "NVIDIA GeForce RTX 4090",
          .evidence = "published by vibeProj for its kernels on an RTX 4090, not measured on ours"},
         published_for_ada);
  for (const MeasuredDevice& each : measured_devices) {
    append(result,
           {.device = each.device,
            .fp32_to_fp64_ratio = each.fp32_to_fp64_ratio,
            .hardware = each.hardware,
            .measured = true,
            .evidence = std::string("measured on ") + each.hardware},
           each.rows);
  }
  return result;
}

bool applies_to(const Qualification& row, const Processor& processor) {
  if (row.fp32_to_fp64_ratio != processor.fp32_to_fp64_ratio || row.device != device_class(processor)) {
    return false;
  }
  return processor.kind == Processor::Kind::cuda || row.file.empty() || row.hardware == processor.name;
}

const Qualification* find_qualification(std::span<const Qualification> rows, std::string_view id,
                                        const Processor& processor) {
  const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const Qualification& row) {
    return row.implementation_id == id && applies_to(row, processor);
  });
  return found == rows.rend() ? nullptr : &*found;
}

}  // namespace warpsmith::runtime

namespace warpsmith {

const std::vector<Qualification>& list_qualifications() {
  static const std::vector<Qualification> rows = [] {
    std::vector<Qualification> result = runtime::built_in_qualifications();
    result.insert(result.end(), runtime::saved().rows.begin(), runtime::saved().rows.end());
    return result;
  }();
  return rows;
}

const std::vector<std::string>& qualification_warnings() { return runtime::saved().warnings; }

}  // namespace warpsmith
