// The targets and PTX versions that each instruction needs. A spelling's floor is the intersection of every
// rule that it matches. The conformance test holds the rules to ptxas's verdict on every target.
#include <algorithm>

#include "registry/text.h"
#include "warpsmith/registry.h"

namespace warpsmith {
namespace {

struct Rule {
  // Blank-separated conditions, each with '|' between alternatives. The first lists prefixes of the spelling
  // ('*' for any); each other lists modifiers of which one must be present, or with '!', none.
  // Where the operands are known they count as modifiers too: "#3" for three sources, "#pred" if one is a
  // predicate, "#constant" if the last is one.
  std::string_view conditions;
  std::string_view floor;
};

constexpr std::string_view blackwell = "sm_100f sm_100a sm_110f sm_120f sm_120a";
constexpr std::string_view tensor_memory = "sm_100f sm_100a sm_110f";
constexpr std::string_view sm_120_family = "sm_120f sm_120a";

constexpr Rule rules[] = {
    // Combinations that fit a row of the grammar, and that no target takes.
    {"atom|red L2::cache_hint shared|shared::cta|shared::cluster", ""},
    {"ld|st|ldu v2|v4 b128", ""},
    {"ld|st v4 b64|u64|s64|f64 const|local|param|param::entry|shared|shared::cta|shared::cluster", ""},
    {"ldu|suld|sust v4 b64|u64|s64|f64", ""},
    {"cp tensor multicast::cluster shared::cta", ""},
    {"cp im2col_no_offs 1d|2d", ""},
    {"wmma.load.a col m8n8k32|m8n8k128", ""},
    {"wmma.load.b row m8n8k32|m8n8k128", ""},
    {"tcgen05 16x128b|16x256b x128", ""},
    {"tcgen05 16x256b x64", ""},
    {"tcgen05 ashift collector::a::fill|collector::a::use", ""},
    {"tex.level 2dms|a2dms", ""},
    {"tex 2dms|a2dms f32.f32|u32.f32|s32.f32|f16.f32|f16x2.f32", ""},
    {"tex cube|acube f32.s32|u32.s32|s32.s32|f16.s32|f16x2.s32", ""},

    // Modifiers that mean the same on every instruction.
    {"* shared::cta !ca|cg", "sm_50:7.8"},
    {"ld|st shared::cta", "sm_50:7.8"},
    {"* cluster|shared::cluster", "sm_90"},
    {"* param::entry|param::func", "sm_50:8.3"},
    {"* L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate", "sm_70:7.4"},
    {"* L2::cache_hint|L2::256B", "sm_80:7.4"},
    {"* L2::64B|L2::128B", "sm_75:7.4"},

    // Arithmetic and logic.
    {"add|sub|mul|fma|set|setp f16|f16x2", "sm_53"},
    {"add|sub|mul|set|setp bf16|bf16x2", "sm_90"},
    {"add|sub|fma f32 f16|bf16", "sm_100"},
    {"add|sub|mul|fma f32x2", "sm_100"},
    {"add|min|max u16x2|s16x2", "sm_90:8.0"},
    {"add|sub|mad|addc|subc|madc cc u64|s64", "sm_50:4.3"},
    {"fma|neg|abs bf16|bf16x2", "sm_80"},
    {"fma relu", "sm_80"},
    {"fma oob", "sm_90:8.1"},
    {"neg f16|f16x2", "sm_53:6.0"},
    {"abs f16|f16x2", "sm_53:6.5"},
    {"min|max NaN|f16|f16x2|bf16|bf16x2", "sm_80"},
    {"min|max xorsign", "sm_86:7.2"},
    {"min|max abs !xorsign", "sm_100:8.8"},
    {"min|max #3", "sm_100:8.8"},
    {"min|max relu", "sm_90:8.0"},
    {"set u16.f16|s16.f16|u32.f16|s32.f16|u32.f16x2|s32.f16x2", "sm_53:6.5"},
    {"tanh", "sm_75:7.0"},
    {"ex2 f16|f16x2", "sm_75:7.0"},
    {"tanh|ex2 bf16|bf16x2", "sm_90"},
    {"dp2a|dp4a", "sm_61"},
    {"fns", "sm_50:6.0"},
    {"bmsk|szext", "sm_70:7.6"},
    {"lop3", "sm_50:4.3"},
    {"lop3 or|and", "sm_70:8.2"},

    // Conversions.
    {"cvt relu|f16x2|bf16|bf16x2|tf32", "sm_80"},
    {"cvt f32.bf16", "sm_80:7.1"},
    {"cvt bf16 u8|s8|u16|s16|u32|s32|u64|s64|f16|f64|rni|rzi|rmi|rpi", "sm_90"},
    {"cvt f32.bf16 ftz", "sm_90"},
    {"cvt bf16 !f32", "sm_90"},
    {"cvt tf32 rn|rz", "sm_90"},
    {"cvt tf32 rn|rz satfinite", "sm_100"},
    {"cvt satfinite f16|bf16|f16x2|bf16x2|tf32 !e4m3x2|e5m2x2", "sm_70:8.1"},
    {"cvt e4m3x2|e5m2x2", "sm_89:8.1 sm_90"},
    {"cvt e2m1x2|e2m3x2|e3m2x2|ue8m0x2", blackwell},
    {"cvt rs", "sm_100a:8.7 sm_103a"},
    {"cvt.pack", "sm_72:6.5"},
    {"cvt.pack u4|s4|u2|s2", "sm_75:6.5"},
    {"cvta|isspacep param|param::entry", "sm_70:7.7"},
    {"mapa|getctarank", "sm_90"},

    // Memory.
    {"ld|st weak|relaxed|acquire|release", "sm_70"},
    {"ld|st mmio", "sm_70:8.2"},
    {"ld|st|ldu|mov b128", "sm_70:8.3"},
    {"ld|st|atom b128 sys", "sm_70:8.4"},
    {"ld|st v8|L2::evict_normal|L2::evict_first|L2::evict_last", "sm_100:8.8"},
    {"ld|st v4 b64|u64|s64|f64", "sm_100:8.8"},
    {"atom|red cta|gpu|sys", "sm_60"},
    {"atom|red relaxed|acquire|release|acq_rel", "sm_70"},
    {"atom|red f64", "sm_60"},
    {"atom|red f16x2", "sm_60:6.2"},
    {"atom|red f16|b16", "sm_70:6.3"},
    {"atom|red bf16|bf16x2", "sm_90"},
    {"atom|red v2|v4|v8", "sm_90:8.1"},
    {"atom b128", "sm_90:8.3"},
    {"st.async|red.async|multimem", "sm_90:8.1"},
    {"st.async|red.async mmio|release|global", "sm_100:8.7"},
    {"multimem acc::f32", "sm_90:8.2"},
    {"multimem e4m3|e5m2|e4m3x2|e5m2x2|e4m3x4|e5m2x4|acc::f16", "sm_100f sm_100a sm_110f sm_120a sm_121a"},
    {"st.bulk|clusterlaunchcontrol", "sm_100"},
    {"clusterlaunchcontrol multicast::cluster::all", blackwell},
    {"applypriority|discard|createpolicy", "sm_80:7.4"},
    {"prefetch L2::evict_last|L2::evict_normal", "sm_80:7.4"},
    {"prefetch tensormap", "sm_90:8.0"},
    {"alloca|stacksave|stackrestore", "sm_52:7.3"},
    {"tex|tld4 f16|f16x2", "sm_53"},
    {"tex.grad cube|acube", "sm_50:4.3"},
    {"tld4 a2d|cube|acube", "sm_50:4.3"},
    {"txq.level", "sm_50:4.3"},
    {"txq|suq array_size|num_mipmap_levels|num_samples", "sm_50:4.1"},
    {"suq memory_layout", "sm_50:4.2"},
    {"sured min|max u64|s64|b64", "sm_50:8.1"},

    // Warps, barriers and fences.
    {"shfl|vote sync", "sm_50:6.0"},
    {"shfl|vote !sync", "sm_50 !sm_70"},
    {"activemask", "sm_50:6.2"},
    {"match", "sm_70"},
    {"redux", "sm_80"},
    {"redux f32", "sm_100f sm_100a"},
    {"elect", "sm_90:8.0"},
    {"barrier|bar.warp", "sm_50:6.0"},
    {"bar|barrier cta", "sm_50:7.8"},
    {"barrier.cluster acquire|release|relaxed", "sm_90:8.0"},
    {"fence", "sm_70"},
    {"fence.proxy", "sm_70:7.5"},
    {"membar.proxy", "sm_60:7.5"},
    {"fence async|mbarrier_init", "sm_90:8.0"},
    {"fence tensormap::generic", "sm_90:8.3"},
    {"fence sync_restrict::shared::cta|sync_restrict::shared::cluster", "sm_90:8.6"},
    {"griddepcontrol", "sm_90"},
    {"nanosleep", "sm_70:6.2"},
    {"brx", "sm_50:6.0"},
    {"setmaxnreg", "sm_90a sm_100f sm_100a sm_110f sm_120f sm_120a"},

    // Asynchronous copies and their barriers.
    {"cp|mbarrier", "sm_80"},
    {"cp #pred", "sm_80:7.5"},
    {"mbarrier.arrive|mbarrier.arrive_drop #2 !noComplete", "sm_90"},
    {"cp bulk", "sm_90:8.0"},
    {"cp.async.bulk.shared::cta.global", "sm_90:8.6"},
    {"cp.async.bulk.tensor shared::cta mbarrier::complete_tx::bytes", "sm_90:8.6"},
    {"cp cp_mask", "sm_100"},
    {"cp cta_group::1|cta_group::2|im2col::w::128", tensor_memory},
    {"cp tile::scatter4", tensor_memory},
    {"cp tile::gather4|im2col::w !shared::cta", tensor_memory},
    {"cp tile::gather4|im2col::w", "sm_100"},
    {"mbarrier parity", "sm_80:7.1"},
    {"mbarrier.try_wait", "sm_90"},
    {"mbarrier acquire|release|cta", "sm_80:8.0"},
    {"mbarrier expect_tx|complete_tx|relaxed|cluster|shared::cluster", "sm_90:8.0"},
    {"mbarrier relaxed !expect_tx|complete_tx", "sm_90:8.6"},
    {"mbarrier.arrive|mbarrier.arrive_drop relaxed", "sm_90:8.6"},
    {"tensormap", "sm_90:8.3"},
    {"tensormap.replace", "sm_90a sm_100f sm_100a sm_110f sm_120f sm_120a"},
    {"tensormap swizzle_atomicity", blackwell},

    // Matrices.
    {"ldmatrix", "sm_75:6.5"},
    {"movmatrix", "sm_75:7.8"},
    {"stmatrix", "sm_90"},
    {"ldmatrix|stmatrix m16n16|m8n16|m16n8", blackwell},
    {"wmma", "sm_70:6.3"},
    {"wmma s8|u8|s32", "sm_72:6.3"},
    {"wmma m8n8k32|m8n8k128", "sm_75"},
    {"wmma bf16|tf32|f64|m16n16k8", "sm_80"},
    {"mma", "sm_70:6.4"},
    {"mma !m8n8k4", "sm_75:6.5"},
    {"mma m8n8k128", "sm_75:7.0"},
    {"mma bf16|tf32|f64|m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256", "sm_80"},
    {"mma|wmma and", "sm_80:7.1"},
    {"mma f64 !m8n8k4", "sm_90"},
    {"mma sp", "sm_80:7.1"},
    {"mma sp::ordered_metadata", "sm_80:8.5"},
    {"mma e4m3|e5m2", "sm_89:8.4"},
    {"mma e4m3|e5m2 f16|m16n8k16", "sm_89:8.7"},
    {"mma kind::f8f6f4", "sm_100f sm_110f sm_120f sm_120a"},
    {"mma sp::ordered_metadata kind::f8f6f4 f16", sm_120_family},
    {"mma e3m2|e2m3|e2m1|block_scale", sm_120_family},
    {"mma sp::ordered_metadata kind::mxf4|kind::mxf4nvf4", "sm_120a sm_121a"},
    {"wgmma", "sm_90a"},
    {"wgmma sp", "sm_90a:8.2"},
    {"wgmma s8 u8", "sm_90a:8.4"},
    {"tcgen05", tensor_memory},
    {"tcgen05.shift", "sm_100a sm_103a sm_110a"},
    {"tcgen05.ld.red", "sm_103f sm_110f"},
    {"tcgen05.mma #constant", "sm_100f sm_100a"},
    {"tcgen05 kind::i8", "sm_100a sm_110a"},
    {"tcgen05 kind::mxf4nvf4", "sm_100f sm_100a:8.7 sm_110f"},
    {"tcgen05 sp kind::mxf4|kind::mxf4nvf4", "sm_100a sm_103a sm_110a"},
    {"tcgen05 scale_vec::1X|scale_vec::2X|scale_vec::4X", "sm_100a sm_103a sm_110a"},
    {"tcgen05 block_scale !scale_vec::1X|scale_vec::2X|scale_vec::4X", "sm_100f:8.8 sm_110f"},
};

struct ParsedRule {
  struct Condition {
    bool negated;
    std::vector<std::string_view> modifiers;
  };

  std::vector<std::string_view> prefixes;
  std::vector<Condition> conditions;
  Floor floor;

  bool matches(std::string_view spelling) const {
    const auto starts = [&](std::string_view prefix) {
      return prefix == "*" || registry::has_prefix(spelling, prefix);
    };
    const auto present = [&](std::string_view modifier) {
      return registry::has_modifier(spelling, modifier);
    };
    return std::ranges::any_of(prefixes, starts) &&
           std::ranges::all_of(conditions, [&](const Condition& condition) {
             return std::ranges::any_of(condition.modifiers, present) != condition.negated;
           });
  }
};

std::vector<ParsedRule> parse_rules() {
  std::vector<ParsedRule> parsed;
  for (const Rule& rule : rules) {
    const std::vector<std::string_view> words = registry::split(rule.conditions, ' ');
    ParsedRule& row = parsed.emplace_back();
    row.prefixes = registry::split(words[0], '|');
    for (const std::string_view word : std::span(words).subspan(1)) {
      const bool negated = word.starts_with('!');
      row.conditions.push_back({negated, registry::split(word.substr(negated ? 1 : 0), '|')});
    }
    row.floor = Floor::parse(rule.floor);
  }
  return parsed;
}

}  // namespace

Floor form_floor(std::string_view spelling) {
  static const std::vector<ParsedRule> parsed = parse_rules();
  if (!is_opcode(registry::opcode_of(spelling))) return {};
  Floor floor = Floor::everywhere();
  for (const ParsedRule& rule : parsed) {
    if (rule.matches(spelling)) floor = floor & rule.floor;
  }
  return floor;
}

}  // namespace warpsmith
