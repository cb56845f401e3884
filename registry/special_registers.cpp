// The special registers of PTX ISA 9.5.
#include <charconv>

#include "registry/text.h"
#include "warpsmith/registry.h"

namespace warpsmith {
namespace {

struct RegisterRow {
  std::string_view
      names;  // A trailing '.' stands for the components x, y and z; "#N" for the numbers below N.
  int bits;
  Effects effects;
  std::string_view floor;
};

constexpr RegisterRow register_rows[] = {
    {"tid. ntid. ctaid. nctaid. laneid nwarpid nsmid lanemask_eq lanemask_le lanemask_lt lanemask_ge "
     "lanemask_gt envreg#32",
     32, Effects::pure, "sm_50"},
    {"gridid", 64, Effects::pure, "sm_50"},
    {"total_smem_size dynamic_smem_size", 32, Effects::pure, "sm_50:4.1"},
    {"aggr_smem_size", 32, Effects::pure, "sm_90:8.1"},
    {"reserved_smem_offset_begin reserved_smem_offset_end reserved_smem_offset_cap reserved_smem_offset_#2",
     32, Effects::pure, "sm_80:7.6"},
    {"current_graph_exec", 64, Effects::pure, "sm_50:8.0"},
    {"clusterid. nclusterid. cluster_ctaid. cluster_nctaid. cluster_ctarank cluster_nctarank", 32,
     Effects::pure, "sm_90"},
    {"is_explicit_cluster", 1, Effects::pure, "sm_90"},
    {"perctamemorysize", 32, Effects::pure, "sm_80:9.4"},
    {"perctamemoryoffset", 64, Effects::pure, "sm_80:9.4"},
    {"locality_domain_id locality_domain_supplemental_sm", 32, Effects::observable, "sm_100:9.5"},
    // A preempted thread may resume in another warp slot or on another SM.
    {"warpid smid clock globaltimer_lo globaltimer_hi pm#8", 32, Effects::observable, "sm_50"},
    {"clock_hi", 32, Effects::observable, "sm_50:5.0"},
    {"clock64 globaltimer pm0_64 pm1_64 pm2_64 pm3_64 pm4_64 pm5_64 pm6_64 pm7_64", 64, Effects::observable,
     "sm_50"},
};

bool register_matches(std::string_view pattern, std::string_view name) {
  if (pattern.ends_with('.')) {
    return name.size() == pattern.size() + 1 && name.starts_with(pattern) && name.back() >= 'x' &&
           name.back() <= 'z';
  }
  const std::size_t hash = pattern.find('#');
  if (hash == std::string_view::npos) return name == pattern;
  if (!name.starts_with(pattern.substr(0, hash))) return false;
  int count = 0;
  std::from_chars(pattern.data() + hash + 1, pattern.data() + pattern.size(), count);
  for (int number = 0; number < count; ++number) {
    if (name.substr(hash) == std::to_string(number)) return true;
  }
  return false;
}

}  // namespace

std::optional<SpecialRegister> special_register(std::string_view name) {
  if (!name.starts_with('%')) return std::nullopt;
  for (const RegisterRow& row : register_rows) {
    for (const std::string_view pattern : registry::split(row.names, ' ')) {
      if (register_matches(pattern, name.substr(1))) {
        return SpecialRegister{row.bits, row.effects, Floor::parse(row.floor)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace warpsmith
