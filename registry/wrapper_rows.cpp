// The built-in wrappers, one pattern a row.
#include <fmt/core.h>

#include <algorithm>

#include "registry/forms.h"
#include "registry/text.h"
#include "warpsmith/registry.h"

namespace warpsmith {
namespace {

// "{a,b}" in a spelling stands for each of its choices. A choice written "a=b" is `a` in the spelling and `b`
// in the intrinsic's name, where <0>, <1>, … refer to the braces in order.
struct Row {
  std::string_view family;
  std::string_view spellings;
  std::string_view lowering;        // An intrinsic, or one of the two below.
  std::string_view arguments = {};  // See WrapperRecord. "$*" passes every source in order.
};

constexpr std::string_view core = "core";
constexpr std::string_view text = "asm";

constexpr Row rows[] = {
    // What the optimizer understands, and so can fold and combine.
    {"arithmetic", "{add,sub,mul.lo,mad.lo,min,max}.{u16,u32,u64,s16,s32,s64}", core},
    {"arithmetic", "mul.wide.{u16,u32,s16,s32}", core},
    {"arithmetic", "{neg,abs}.{s16,s32,s64,f32,f64}", core},
    // These two only by a constant that is neither 0 nor -1, where LLVM's result could be undefined.
    {"arithmetic", "{div,rem}.{u16,u32,u64,s16,s32,s64}", core},
    {"arithmetic", "{add,sub,mul,div,fma,sqrt}.rn.{f32,f64}", core},
    {"arithmetic", "{and,or,xor,not}.{pred,b16,b32,b64}", core},
    {"arithmetic", "shl.{b16,b32,b64}", core},
    {"arithmetic", "shr.{b16,b32,b64,u16,u32,u64,s16,s32,s64}", core},
    {"arithmetic", "{selp,mov}.{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}", core},
    {"setp", "setp.{eq,ne}.{b16,b32,b64}", core},
    {"setp", "setp.{eq,ne,lt,le,gt,ge}.{u16,u32,u64,s16,s32,s64}", core},
    {"setp", "setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.{f32,f64}", core},
    {"setp", "setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.{f16,bf16,f16x2,bf16x2}", text},
    {"cvt", "cvt.{u8,u16,u32,u64,s8,s16,s32,s64}.{u8,u16,u32,u64,s8,s16,s32,s64}", core},
    {"cvt", "cvt.rn.{f32,f64}.{u16,u32,u64,s16,s32,s64}", core},
    {"cvt", "cvt.{rn.f32.f64,f64.f32}", core},
    {"cvt", "cvt.{rni,rzi,rmi,rpi}.{u16,u32,u64,s16,s32,s64}.{f16,f32,f64}", text},
    {"cvt", "cvt.{rn,rz}{,.relu}.{f16,bf16,f16x2,bf16x2}.f32", text},
    {"cvt", "cvt.{f32.f16,f32.bf16,f64.f16,rn.f16.f64,rna.tf32.f32}", text},
    {"cvt", "cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2,e2m1x2,e2m3x2,e3m2x2}.f32", text},
    {"cvt", "cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2,e2m1x2,e2m3x2,e3m2x2}", text},
    {"memory", "{ld,st}{,.global,.shared,.local}.{b8,u8,s8}", core},
    {"memory", "{ld,st}{,.global,.shared,.local}{,.v2,.v4}.{b16,u16,s16,b32,u32,s32,f32}", core},
    {"memory", "{ld,st}{,.global,.shared,.local}{,.v2}.{b64,u64,s64,f64}", core},
    {"memory", "ld.const.{b8,u8,s8,b16,u16,s16,b32,u32,s32,f32,b64,u64,s64,f64}", core},
    {"memory", "ld.global.nc{,.v2,.v4}.{b32,f32}", text},
    {"memory", "{ld,st}.global.{v8.b32,v8.f32,v4.b64,v4.f64}", text},

    {"shfl", "shfl.sync.{up,down,bfly,idx}.b32", "shfl.sync.<0>.i32", "$3 $0 $1 $2"},
    {"vote", "vote.sync.{all,any,uni}.pred", "vote.<0>.sync", "$1 $0"},
    {"vote", "vote.sync.ballot.b32", "vote.ballot.sync", "$1 $0"},
    {"vote", "activemask.b32", "activemask"},
    {"match", "match.any.sync.b{32,64}", "match.any.sync.i<0>", "$1 $0"},
    {"match", "match.all.sync.b{32,64}", "match.all.sync.i<0>p", "$1 $0"},
    {"redux", "redux.sync.{add.u32=add,add.s32=add,min.s32=min,max.s32=max,min.u32=umin,max.u32=umax}",
     "redux.sync.<0>", "$*"},
    {"redux", "redux.sync.{and,or,xor}.b32", "redux.sync.<0>", "$*"},
    {"redux", "redux.sync.{min,max}{,.abs}{,.NaN}.f32", "redux.sync.f<0><1><2>", "$*"},
    {"elect", "elect.sync", "elect.sync", "$*"},

    {"barrier", "bar.sync", "barrier.cta.sync.aligned.all", "$0"},
    {"barrier", "bar.sync", "barrier.cta.sync.aligned.count", "$0 $1"},
    {"barrier", "barrier.sync{,.aligned}", "barrier.cta.sync<0>.all", "$0"},
    {"barrier", "barrier.sync{,.aligned}", "barrier.cta.sync<0>.count", "$0 $1"},
    {"barrier", "bar.arrive", "barrier.cta.arrive.aligned.count", "$*"},
    {"barrier", "barrier.arrive{,.aligned}", "barrier.cta.arrive<0>.count", "$*"},
    {"barrier", "bar.red.{popc.u32=popc,and.pred=and,or.pred=or}", "barrier.cta.red.<0>.aligned.all",
     "$0 $1"},
    {"barrier", "bar.warp.sync", "bar.warp.sync", "$*"},
    {"barrier", "barrier.cluster.{arrive,arrive.relaxed,wait}{,.aligned}", "barrier.cluster.<0><1>"},
    {"fence", "fence.{sc,acq_rel}.{cta,cluster,gpu,sys}", core},
    {"fence", "fence.{acquire,release}.{cta,cluster,gpu,sys}", text},
    {"fence", "membar.{cta,gl,sys}", "membar.<0>"},
    {"fence", "fence.mbarrier_init.release.cluster", "fence.mbarrier_init.release.cluster"},
    {"fence", "fence.proxy.{alias,async,async.global}", "fence.proxy.<0>"},
    {"fence", "fence.proxy.async.shared::{cta,cluster}", "fence.proxy.async.shared_<0>"},
    {"fence", "fence.proxy.tensormap::generic.release.{cta,cluster,gpu,sys}",
     "fence.proxy.tensormap_generic.release.<0>"},
    {"fence", "fence.proxy.tensormap::generic.acquire.{cta,cluster,gpu,sys}", text},
    {"fence", "griddepcontrol.{wait,launch_dependents}", text},

    {"atomic", "atom{,.global,.shared}.{add.u32,add.s32,add.u64,add.f32,add.f64,inc.u32,dec.u32}", text},
    {"atomic", "atom{,.global,.shared}.{min,max}.{u32,s32,u64,s64}", text},
    {"atomic", "atom{,.global,.shared}.{and,or,xor,exch,cas}.{b32,b64}", text},
    {"atomic", "atom{,.global,.shared}.add.noftz.{f16,f16x2,bf16,bf16x2}", text},
    {"atomic", "atom.{relaxed,acquire,release,acq_rel}.{cta,cluster,gpu,sys}.global.{add.u32,cas.b32}", text},
    {"atomic", "red{,.global,.shared}.add.{u32,s32,u64,f32,f64}", text},

    {"cp.async", "cp.async.{ca,cg}.shared.global", text},
    {"cp.async", "cp.async.{commit_group=commit.group,wait_all=wait.all}", "cp.async.<0>"},
    {"cp.async", "cp.async.wait_group", "cp.async.wait.group", "$*"},
    {"cp.async", "cp.async.mbarrier.arrive{,.noinc}{,.shared}.b64", "cp.async.mbarrier.arrive<0><1>", "$*"},
    {"bulk", "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes",
     "cp.async.bulk.global.to.shared.cluster", "$0 $3 $1 $2 0 0 0 0"},
    {"bulk", "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster",
     "cp.async.bulk.global.to.shared.cluster", "$0 $3 $1 $2 $4 0 1 0"},
    {"bulk", "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes",
     "cp.async.bulk.global.to.shared.cta", "$0 $3 $1 $2 0 0"},
    {"bulk", "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes", text},
    {"bulk", "cp.async.bulk.global.shared::cta.bulk_group", "cp.async.bulk.shared.cta.to.global", "$* 0 0"},
    {"bulk", "cp.async.bulk.prefetch.L2.global", "cp.async.bulk.prefetch.L2", "$* 0 0"},
    {"bulk", "cp.async.bulk.commit_group", "cp.async.bulk.commit.group"},
    {"bulk", "cp.async.bulk.wait_group{,.read}", "cp.async.bulk.wait.group<0>", "$*"},
    {"tensor", "cp.async.bulk.tensor.{1,2,3,4,5}d.shared::cluster.global.tile.mbarrier::complete_tx::bytes",
     text},
    {"tensor", "cp.async.bulk.tensor.{1,2,3,4,5}d.global.shared::cta.tile.bulk_group", text},
    {"tensor", "cp.async.bulk.prefetch.tensor.{1,2,3,4,5}d.L2.global.tile",
     "cp.async.bulk.tensor.prefetch.tile.<0>d", "$* 0 0"},

    {"mbarrier", "mbarrier.{init,inval,arrive,arrive_drop=arrive.drop,test_wait=test.wait}{,.shared}.b64",
     "mbarrier.<0><1>", "$*"},
    {"mbarrier", "mbarrier.arrive.noComplete{,.shared}.b64", "mbarrier.arrive.noComplete<0>", "$*"},
    {"mbarrier", "mbarrier.arrive.expect_tx.shared.b64", "mbarrier.arrive.expect.tx.scope.cta.space.cta",
     "$*"},
    {"mbarrier", "mbarrier.{expect,complete}_tx.shared.b64", "mbarrier.<0>.tx.scope.cta.space.cta", "$*"},
    {"mbarrier", "mbarrier.try_wait{,.parity}.shared.b64", "mbarrier.try.wait<0>.scope.cta.space.cta", "$*"},
    {"mbarrier", "mbarrier.test_wait.parity.shared.b64", text},
    {"mbarrier", "mbarrier.arrive{,.expect_tx}.release.cluster.shared::cluster.b64", text},
    {"mbarrier", "mbarrier.pending_count.b64", "mbarrier.pending.count", "$*"},

    {"ldmatrix", "ldmatrix.sync.aligned.m8n8.{x1,x2,x4}{,.trans}{,.shared}.b16",
     "ldmatrix.sync.aligned.m8n8.<0><1>.b16", "$*"},
    {"ldmatrix", "ldmatrix.sync.aligned.m16n16.{x1,x2}.trans.shared.b8",
     "ldmatrix.sync.aligned.m16n16.<0>.trans.b8", "$*"},
    {"stmatrix", "stmatrix.sync.aligned.m8n8.{x1,x2,x4}{,.trans}{,.shared}.b16",
     "stmatrix.sync.aligned.m8n8.<0><1>.b16", "$*"},
    {"stmatrix", "stmatrix.sync.aligned.m16n8.{x1,x2,x4}.trans.shared.b8",
     "stmatrix.sync.aligned.m16n8.<0>.trans.b8", "$*"},

    {"mma", "mma.sync.aligned.m8n8k4.{row,col}.{row,col}.{f16.f16.f16.f16=f16.f16,f32.f16.f16.f32=f32.f32}",
     "mma.m8n8k4.<0>.<1>.<2>", "$*"},
    {"mma",
     "mma.sync.aligned.{m16n8k8,m16n8k16}.row.col."
     "{f16.f16.f16.f16=f16.f16,f32.f16.f16.f32=f32.f32,f32.bf16.bf16.f32=bf16}",
     "mma.<0>.row.col.<1>", "$*"},
    {"mma", "mma.sync.aligned.{m16n8k4,m16n8k8}.row.col.f32.tf32.tf32.f32", "mma.<0>.row.col.tf32", "$*"},
    {"mma", "mma.sync.aligned.{m8n8k4,m16n8k4,m16n8k8,m16n8k16}.row.col.f64.f64.f64.f64",
     "mma.<0>.row.col.f64", "$*"},
    {"mma",
     "mma.sync.aligned.{m8n8k16,m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{s8.s8=s8,u8.u8=u8,s8.u8,u8.s8}."
     "s32",
     "mma.<0>.row.col<1>.<2>", "$*"},
    {"mma",
     "mma.sync.aligned.{m8n8k32,m16n8k32,m16n8k64}.row.col{,.satfinite}.s32.{s4.s4=s4,u4.u4=u4,s4.u4,u4.s4}."
     "s32",
     "mma.<0>.row.col<1>.<2>", "$*"},
    {"mma", "mma.sync.aligned.{m16n8k16,m16n8k32}.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32",
     "mma.<0>.row.col.f32.<1>.<2>.f32", "$*"},
    {"mma", "mma.sync.aligned.{m8n8k128,m16n8k128,m16n8k256}.row.col.s32.b1.b1.s32.{xor,and}.popc",
     "mma.<1>.popc.<0>.row.col.b1", "$*"},
    {"wgmma", "wgmma.{fence,commit_group,wait_group}.sync.aligned", "wgmma.<0>.sync.aligned", "$*"},
    {"wgmma",
     "wgmma.mma_async.sync.aligned.m64n{8,16,32,64,96,128,192,256}k{16.f16.f16.f16,16.f32.f16.f16,"
     "16.f32.bf16.bf16,8.f32.tf32.tf32,32.f32.e4m3.e4m3,32.f32.e5m2.e5m2,32.s32.s8.s8,32.s32.u8.u8}",
     text},

    {"tcgen05", "tcgen05.alloc.cta_group::{1,2}.sync.aligned.shared::cta.b32", "tcgen05.alloc.shared.cg<0>",
     "$*"},
    {"tcgen05", "tcgen05.dealloc.cta_group::{1,2}.sync.aligned.b32", "tcgen05.dealloc.cg<0>", "$*"},
    {"tcgen05", "tcgen05.relinquish_alloc_permit.cta_group::{1,2}.sync.aligned",
     "tcgen05.relinq.alloc.permit.cg<0>"},
    {"tcgen05", "tcgen05.{ld,st}.sync.aligned.{32x32b,16x64b,16x128b,16x256b}.x{1,2,4,8,16,32}.b32",
     "tcgen05.<0>.<1>.x<2>", "$* 0"},
    {"tcgen05", "tcgen05.{ld,st}.sync.aligned.32x32b.x{64,128}.b32", "tcgen05.<0>.32x32b.x<1>", "$* 0"},
    {"tcgen05", "tcgen05.wait::{ld,st}.sync.aligned", text},
    {"tcgen05", "tcgen05.fence::{before,after}_thread_sync", text},
    {"tcgen05", "tcgen05.commit.cta_group::{1,2}.mbarrier::arrive::one.shared::cluster.b64", text},
    {"tcgen05", "tcgen05.cp.cta_group::{1,2}.{128x256b,128x128b,4x256b}", text},
    {"tcgen05", "tcgen05.mma.cta_group::{1,2}.kind::{f16,tf32,f8f6f4,i8}", text},

    // A special register's record has the register in its spelling.
    {"sreg", "mov.u32 %{tid,ntid,ctaid,nctaid,clusterid,nclusterid}.{x,y,z}", "read.ptx.sreg.<0>.<1>"},
    {"sreg", "mov.u32 %cluster_{ctaid,nctaid}.{x,y,z}", "read.ptx.sreg.cluster.<0>.<1>"},
    {"sreg", "mov.u32 %cluster_{ctarank,nctarank}", "read.ptx.sreg.cluster.<0>"},
    {"sreg", "mov.u32 %lanemask_{eq,le,lt,ge,gt}", "read.ptx.sreg.lanemask.<0>"},
    {"sreg", "mov.u32 %{laneid,nwarpid,nsmid,clock,dynamic_smem_size,total_smem_size}", "read.ptx.sreg.<0>"},
    {"sreg", "mov.u64 %{clock64,globaltimer}", "read.ptx.sreg.<0>"},
    // LLVM takes the first two for constants, and %gridid for 32 bits wide.
    {"sreg", "mov.{u32 %smid,u32 %warpid,u64 %gridid,u32 %globaltimer_lo,u32 %globaltimer_hi}", text},
};

/// Spells out "$*".
std::string expand_arguments(std::string_view arguments, std::string_view spelling) {
  if (!arguments.starts_with("$*")) return std::string(arguments);
  const registry::Signature signature = registry::signatures(spelling).at(0);
  int count = 0;
  for (const registry::Slot& slot : signature.slots) {
    if (slot.role == registry::Slot::Role::destination || slot.optional) continue;
    count += slot.count;
  }
  std::string words;
  for (int i = 0; i < count; ++i) words += fmt::format("{}${}", i == 0 ? "" : " ", i);
  return words.append(arguments.substr(2));
}

/// Registers every spelling that continues `head` with one choice from each brace of `tail`.
void add_each(WrapperRegistry& registered, const Row& row, const std::string& head, std::string_view tail,
              const std::string& lowering, int brace) {
  const std::size_t open = tail.find('{');
  if (open == std::string_view::npos) {
    WrapperRecord record{.family = std::string(row.family), .spelling = head + std::string(tail)};
    if (lowering == core) {
      record.tier = WrapperRecord::Tier::core_ir;
    } else if (lowering != text) {
      record.tier = WrapperRecord::Tier::intrinsic;
      record.intrinsic = "llvm.nvvm." + lowering;
      record.arguments = expand_arguments(row.arguments, record.spelling);
    }
    registered.add(std::move(record));
    return;
  }
  const std::size_t close = tail.find('}');
  const std::size_t reference = lowering.find(fmt::format("<{}>", brace));
  for (std::size_t start = open + 1; start <= close;) {
    const std::string_view choice = tail.substr(start, tail.find_first_of(",}", start) - start);
    const std::size_t equals = choice.find('=');
    std::string named = lowering;
    if (reference != std::string::npos) named.replace(reference, 3, choice.substr(equals + 1));
    add_each(registered, row, fmt::format("{}{}{}", head, tail.substr(0, open), choice.substr(0, equals)),
             tail.substr(close + 1), named, brace + 1);
    start += choice.size() + 1;
  }
}

}  // namespace

const WrapperRegistry& wrappers() {
  static const WrapperRegistry built_in = [] {
    WrapperRegistry registered;
    for (const Row& row : rows) add_each(registered, row, "", row.spellings, std::string(row.lowering), 0);
    return registered;
  }();
  return built_in;
}

}  // namespace warpsmith
