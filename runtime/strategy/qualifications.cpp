#include "runtime/strategy/qualifications.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpsmith::runtime {
namespace {

enum class Policies { automatic, accelerated, both };

struct Row {
  const char* id;
  Policies policies;
  std::size_t min_elements = 0;
};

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

const SavedQualifications& saved() {
  static const SavedQualifications files = read_qualifications(qualification_folder());
  return files;
}

}  // namespace

std::vector<Qualification> built_in_qualifications() {
  std::vector<Qualification> result;
  for (const Row& row : published_for_ada) {
    result.push_back(
        {.implementation_id = row.id,
         .device = "sm_89",
         .fp32_to_fp64_ratio = 64,
         .automatic = row.policies != Policies::accelerated,
         .accelerated = row.policies != Policies::automatic,
         .min_elements = row.min_elements,
         .hardware = "NVIDIA GeForce RTX 4090",
         .evidence = "published by vibeProj for its kernels on an RTX 4090, not measured on ours"});
  }
  return result;
}

std::string_view benchmarked_hardware(const Processor& processor) {
  const std::string device = processor.device_class();
  if (device == "sm_90") return "NVIDIA H100 and H200";
  return device == "x86-64" ? "Intel Xeon and AMD EPYC" : "";
}

const Qualification* find_qualification(std::span<const Qualification> rows, std::string_view id,
                                        const Processor& processor) {
  const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const Qualification& row) {
    return row.implementation_id == id && row.applies_to(processor);
  });
  return found == rows.rend() ? nullptr : &*found;
}

}  // namespace warpsmith::runtime

namespace warpsmith {

bool Qualification::applies_to(const Processor& processor) const {
  if (fp32_to_fp64_ratio != processor.fp32_to_fp64_ratio || device != processor.device_class()) return false;
  return processor.kind == Processor::Kind::cuda || hardware == processor.name;
}

std::string Qualification::provenance() const {
  if (release.empty()) return evidence;
  return fmt::format("{}; saved {}by Warpsmith {}{}", evidence, date.empty() ? "" : "on " + date + " ",
                     release, release == version() ? "" : ", whose kernels may differ from this release's");
}

const std::vector<Qualification>& list_qualifications() {
  static const std::vector<Qualification> rows = [] {
    std::vector<Qualification> result = runtime::built_in_qualifications();
    result.insert(result.end(), runtime::saved().rows.begin(), runtime::saved().rows.end());
    return result;
  }();
  return rows;
}

const Qualification* find_qualification(const std::string& id, const Processor& processor) {
  return runtime::find_qualification(list_qualifications(), id, processor);
}

const std::vector<std::string>& qualification_warnings() { return runtime::saved().warnings; }

std::string save_qualifications(const Processor& processor, std::vector<Qualification> rows) {
  return runtime::write_qualifications(runtime::qualification_folder(), processor, std::move(rows));
}

}  // namespace warpsmith
