// The contract of every opcode of PTX ISA 9.0, and the special registers.
#include <algorithm>
#include <charconv>

#include "registry/text.h"
#include "warpsmith/registry.h"

namespace warpsmith {
namespace {

constexpr unsigned observable = 1;
constexpr unsigned clobbers = 2;
constexpr unsigned together = 4;  // Convergent.
constexpr unsigned brackets = 8;
constexpr unsigned result = 16;

constexpr unsigned computes = result;
constexpr unsigned loads = clobbers | brackets | result;
constexpr unsigned stores = clobbers | brackets;
constexpr unsigned exchanges = observable | together | result;

struct ContractRow {
  std::string_view prefixes;  // Separated by blanks. A bare opcode gives that opcode's default.
  unsigned flags;
};

// A load counts as clobbering: inline asm has no way to say that it only reads.
constexpr ContractRow rows[] = {
    {"abs add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt cvta div dp2a dp4a ex2 "
     "fma fns getctarank isspacep istypep lg2 lop3 mad mad24 madc mapa max min mov mul mul24 neg not or popc "
     "prmt rcp rem rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc szext tanh testp xor",
     computes},
    {"vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 "
     "vset "
     "vset2 vset4 vshl vshr vsub vsub2 vsub4",
     computes},
    {"createpolicy.range", computes | brackets},

    {"atom ld ldu suld suq tex tld4 txq multimem.ld_reduce", loads},
    {"applypriority discard multimem prefetch prefetchu red st sured sust tensormap", stores},
    {"alloca stacksave", clobbers | result},
    {"stackrestore", clobbers},

    {"activemask elect match redux shfl vote", exchanges},
    {"bar barrier", clobbers | together},
    {"bar.red bar.cta.red barrier.red barrier.cta.red", clobbers | together | result},
    {"fence membar griddepcontrol", clobbers},
    {"fence.proxy.tensormap::generic.acquire", stores},

    {"cp", stores},
    {"cp.async.commit_group cp.async.wait_group cp.async.wait_all cp.async.bulk.commit_group "
     "cp.async.bulk.wait_group",
     clobbers},
    {"mbarrier", loads},
    {"mbarrier.init mbarrier.inval mbarrier.expect_tx mbarrier.complete_tx", stores},
    {"mbarrier.pending_count clusterlaunchcontrol.query_cancel", computes},
    {"clusterlaunchcontrol", stores},
    {"tensormap.cp_fenceproxy", stores | together},

    {"mma movmatrix wmma", computes | together},
    {"ldmatrix wmma.load tcgen05.ld", loads | together},
    {"stmatrix wmma.store tcgen05.st tcgen05.alloc", stores | together},
    {"wgmma tcgen05.dealloc tcgen05.relinquish_alloc_permit tcgen05.wait", clobbers | together},
    {"wgmma.mma_async", clobbers | together | result},
    {"tcgen05", stores},
    {"tcgen05.fence", clobbers},

    {"nanosleep pmevent", observable},
    {"setmaxnreg", observable | together},
    {"bra brx ret exit trap brkpt", clobbers},
    {"call", clobbers | together},
};

/// One prefix a row, sorted.
const std::vector<ContractRow>& sorted_rows() {
  static const std::vector<ContractRow> sorted = [] {
    std::vector<ContractRow> single;
    for (const ContractRow& row : rows) {
      for (const std::string_view prefix : registry::split(row.prefixes, ' ')) {
        single.push_back({prefix, row.flags});
      }
    }
    std::ranges::sort(single, {}, &ContractRow::prefixes);
    return single;
  }();
  return sorted;
}

const ContractRow* longest_match(std::string_view spelling) {
  const std::vector<ContractRow>& sorted = sorted_rows();
  const std::string_view opcode = registry::opcode_of(spelling);
  const ContractRow* longest = nullptr;
  for (auto row = std::ranges::lower_bound(sorted, opcode, {}, &ContractRow::prefixes);
       row != sorted.end() && registry::opcode_of(row->prefixes) == opcode; ++row) {
    if (registry::has_prefix(spelling, row->prefixes)) longest = &*row;
  }
  return longest;
}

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

std::string_view name(Effects effects) {
  return effects == Effects::pure ? "pure" : effects == Effects::observable ? "observable" : "clobbers";
}

std::vector<std::string_view> opcodes() {
  std::vector<std::string_view> names;
  for (const ContractRow& row : sorted_rows()) {
    if (row.prefixes == registry::opcode_of(row.prefixes)) names.push_back(row.prefixes);
  }
  return names;
}

bool is_opcode(std::string_view opcode) {
  return opcode == registry::opcode_of(opcode) && longest_match(opcode) != nullptr;
}

std::optional<FormContract> form_contract(std::string_view spelling) {
  const ContractRow* row = longest_match(spelling);
  if (!row) return std::nullopt;
  const std::string_view opcode = registry::opcode_of(spelling);
  FormContract contract;
  contract.effects = (row->flags & clobbers)     ? Effects::clobbers
                     : (row->flags & observable) ? Effects::observable
                                                 : Effects::pure;
  contract.convergent = (row->flags & together) != 0;
  contract.brackets = (row->flags & brackets) != 0;
  contract.has_result = (row->flags & result) != 0;
  contract.reads_carry = opcode == "addc" || opcode == "subc" || opcode == "madc";
  contract.writes_carry = registry::has_modifier(spelling, "cc");
  return contract;
}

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
