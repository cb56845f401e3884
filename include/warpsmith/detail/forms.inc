// The grammar of PTX ISA 9.0, one form a row: {spellings, operands}. Where several rows match a spelling, the
// first whose operands fit is used.
//
// Spellings: the dotted heads, then one group for each further modifier. `a|b` are alternatives and `?` makes
// a group optional. Modifiers may come in any order, except that groups marked `^` keep theirs. `*` in a
// modifier stands for a multiple of 8 up to 256. An alternative with a dot is two modifiers side by side. A few
// combinations that match a row are still no instruction; registry/form_floors.cpp gives those no target.
//
// Operands, in PTX order:
//   =x +x ?x      a destination; a destination that is also read; optional
//   x@m           present when modifier m is
//   T U V W       the spelling's first, second and third type; twice as wide as the first
//   x*v x*4       a vector, sized by the .v2/.v4/.v8 modifier (a scalar without one) or by a number
//   A B C D R     the matrix fragments; the registers of ldmatrix, stmatrix, tcgen05.ld and tcgen05.st
//   x|p x|?       a destination with a predicate beside it, always or optionally
//   # #0..7 #4,8  a constant; a third number, as in #24..256/8, is a step
//   [] [2]        an address in the spelling's first or second state space, generic if it names none
//   [shared] [generic] [tmem] [handle]; [c] is a tensor map, texture or surface with its coordinates
//   O             the im2col offsets
//   ...           anything more, unchecked

#define WS_INT "u16|u32|u64|s16|s32|s64"
#define WS_LONG "u32|u64|s32|s64"
#define WS_BITS "b16|b32|b64"
#define WS_ANY_INT "u8|s8|" WS_INT
#define WS_WORD WS_BITS "|" WS_INT "|f32|f64"
#define WS_DATA WS_WORD "|b8|u8|s8"
#define WS_HALF "f16|f16x2"
#define WS_BFLOAT "bf16|bf16x2"
#define WS_ROUND "rn|rz|rm|rp"
#define WS_WHOLE "rni|rzi|rmi|rpi"
#define WS_ORDER "eq|ne|lt|le|gt|ge"
#define WS_COMPARE WS_ORDER "|equ|neu|ltu|leu|gtu|geu|num|nan"
#define WS_UNSIGNED_COMPARE WS_ORDER "|lo|ls|hi|hs"
#define WS_SCOPE "cta|cluster|gpu|sys"
#define WS_LOCAL_SHARED "shared|shared::cta"
#define WS_SHARED WS_LOCAL_SHARED "|shared::cluster"
#define WS_L1 "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"
#define WS_L2 "L2::evict_normal|L2::evict_first|L2::evict_last"
#define WS_PREFETCH "L2::64B|L2::128B|L2::256B"
#define WS_HINT " ?L2::cache_hint "
#define WS_POLICY " b64@L2::cache_hint"
#define WS_ATOM "?relaxed|acquire|release|acq_rel ?" WS_SCOPE
#define WS_RED "?relaxed|release ?" WS_SCOPE
#define WS_ATOMIC_SPACE " ?global|" WS_SHARED
#define WS_SCOPED(order) order ".cta|" order ".cluster|" order ".gpu|" order ".sys"
#define WS_ARRIVE " ?release.cta|release.cluster|relaxed.cta|relaxed.cluster"
#define WS_WAIT " ?acquire.cta|acquire.cluster|relaxed.cta|relaxed.cluster"
#define WS_MULTI_LOAD "multimem.ld_reduce ?weak|" WS_SCOPED("relaxed") "|" WS_SCOPED("acquire") " ?global "
#define WS_MULTI_STORE "multimem.st ?weak|" WS_SCOPED("relaxed") "|" WS_SCOPED("release") " ?global "
#define WS_MULTI_RED "multimem.red ?" WS_SCOPED("relaxed") "|" WS_SCOPED("release") " ?global "
#define WS_MULTI_HALF "f16x2|bf16x2|v2.f16x2|v2.bf16x2|v4.f16x2|v4.bf16x2|v2.f16|v2.bf16|v4.f16|v4.bf16|v8.f16|v8.bf16"
#define WS_MULTI_FP8(type) type "x4|v2." type "x4|v4." type "x4|v2." type "x2|v4." type "x2|v8." type "x2"
#define WS_BULK_REDUCE "cp.reduce.async.bulk ^global ^shared::cta bulk_group" WS_HINT
#define WS_DECOMPRESS " ?b8x16.b6x16_p32|b8x16.b4x16_p64"
#define WS_BLOCK_SCALE                                                                                     \
  "kind::mxf8f6f4.block_scale|kind::mxf8f6f4.block_scale.scale_vec::1X|kind::mxf8f6f4.block_scale.block32|" \
  "kind::mxf4.block_scale|kind::mxf4.block_scale.scale_vec::2X|kind::mxf4.block_scale.block32|"             \
  "kind::mxf4nvf4.block_scale.scale_vec::2X|kind::mxf4nvf4.block_scale.scale_vec::4X|"                      \
  "kind::mxf4nvf4.block_scale.block16|kind::mxf4nvf4.block_scale.block32"
#define WS_DIMS "1d|2d|3d|4d|5d"
#define WS_COMPLETE "mbarrier::complete_tx::bytes"
#define WS_GROUP "cta_group::1|cta_group::2"
#define WS_FP8 "e4m3|e5m2"
#define WS_NARROW WS_FP8 "|e3m2|e2m3|e2m1"
#define WS_MMA "mma.sync.aligned "
#define WS_SPARSE "mma sp|sp::ordered_metadata sync aligned "
#define WS_ORDERED "mma sp::ordered_metadata sync aligned "
#define WS_SCALES " b32 u16*2 b32 u16*2"
#define WS_FP4_SCALE                                                                                            \
  "kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0|kind::mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0|" \
  "kind::mxf4nvf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0|"                                           \
  "kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3"
#define WS_WMMA "m16n16k16|m8n32k16|m32n8k16"
#define WS_WMMA_MEMORY " sync aligned ?global|" WS_LOCAL_SHARED
#define WS_WGMMA(dense, sparse) "wgmma.mma_async sync.aligned.m64n*" dense "|sp.sync.aligned.m64n*" sparse " "
#define WS_WGMMA_REST " b64 b32@sp #0..3@sp pred"
#define WS_TMEM_COUNT "x1|x2|x4|x8|x16|x32|x64|x128"
#define WS_TMEM_KIND "kind::f16|kind::tf32|kind::f8f6f4|kind::i8"
#define WS_COLLECT(buffer)                                                                      \
  "collector::" buffer "::fill|collector::" buffer "::use|collector::" buffer "::lastuse|" \
  "collector::" buffer "::discard"

// Integer arithmetic.
{"add|sub " WS_INT, "=T T T"},
{"add|sub sat s32", "=T T T"},
{"add u16x2|s16x2", "=T T T"},
{"add|sub cc " WS_LONG, "=T T T"},
{"addc|subc ?cc " WS_LONG, "=T T T"},
{"mul lo|hi " WS_INT, "=T T T"},
{"mul wide u16|u32|s16|s32", "=W T T"},
{"mad lo|hi " WS_INT, "=T T T T"},
{"mad wide u16|u32|s16|s32", "=W T T W"},
{"mad|mad24 hi sat s32", "=T T T T"},
{"mad lo|hi cc " WS_LONG, "=T T T T"},
{"madc lo|hi ?cc " WS_LONG, "=T T T T"},
{"mul24 lo|hi u32|s32", "=T T T"},
{"mad24 lo|hi u32|s32", "=T T T T"},
{"sad " WS_INT, "=T T T T"},
{"div|rem " WS_INT, "=T T T"},
{"abs|neg s16|s32|s64", "=T T"},
{"min|max " WS_INT "|u16x2|s16x2", "=T T T"},
{"min|max relu s32|s16x2", "=T T T"},
{"popc|clz b32|b64", "=u32 T"},
{"bfind ?shiftamt " WS_LONG, "=u32 T"},
{"fns b32", "=T T b32 s32"},
{"brev b32|b64", "=T T"},
{"bfe " WS_LONG, "=T T u32 u32"},
{"bfi b32|b64", "=T T T u32 u32"},
{"szext clamp|wrap u32|s32", "=T T u32"},
{"bmsk clamp|wrap b32", "=T T T"},
{"dp4a u32|s32 u32|s32", "=b32 T U b32"},
{"dp2a lo|hi u32|s32 u32|s32", "=b32 T U b32"},

// Floating point.
{"testp finite|infinite|number|notanumber|normal|subnormal f32|f64", "=pred T"},
{"copysign f32|f64", "=T T T"},
{"add|sub|mul ?" WS_ROUND " ?ftz ?sat f32", "=T T T"},
{"add|sub|mul ?" WS_ROUND " ?ftz f32x2", "=T T T"},
{"add|sub|mul ?" WS_ROUND " f64", "=T T T"},
{"add|sub|mul ?rn ?ftz ?sat " WS_HALF, "=T T T"},
{"add|sub|mul ?rn " WS_BFLOAT, "=T T T"},
{"add|sub ?" WS_ROUND " ?sat ^f32 ^f16|bf16", "=T U T"},
{"fma|mad " WS_ROUND " ?ftz ?sat f32", "=T T T T"},
{"fma|mad " WS_ROUND " f64", "=T T T T"},
{"fma " WS_ROUND " ?ftz f32x2", "=T T T T"},
{"fma rn ?ftz ?sat|relu " WS_HALF, "=T T T T"},
{"fma rn ?relu " WS_BFLOAT, "=T T T T"},
{"fma rn oob ?relu " WS_HALF "|" WS_BFLOAT, "=T T T T"},
{"fma " WS_ROUND " ?sat ^f32 ^f16|bf16", "=T U U T"},
{"div approx|full|" WS_ROUND " ?ftz f32", "=T T T"},
{"div " WS_ROUND " f64", "=T T T"},
{"abs|neg ?ftz f32|" WS_HALF, "=T T"},
{"abs|neg f64|" WS_BFLOAT, "=T T"},
{"min|max ?ftz ?NaN f32|" WS_HALF, "=T T T"},
{"min|max ?ftz ?NaN xorsign abs f32|" WS_HALF, "=T T T"},
{"min|max ?ftz ?NaN ?abs f32", "=T T T T"},
{"min|max ?NaN " WS_BFLOAT, "=T T T"},
{"min|max ?NaN xorsign abs " WS_BFLOAT, "=T T T"},
{"min|max f64", "=T T T"},
{"rcp|sqrt approx|" WS_ROUND " ?ftz f32", "=T T"},
{"rcp|sqrt " WS_ROUND " f64", "=T T"},
{"rcp approx ftz f64", "=T T"},
{"rsqrt approx ?ftz f32|f64", "=T T"},
{"sin|cos|lg2|ex2 approx ?ftz f32", "=T T"},
{"ex2 approx " WS_HALF, "=T T"},
{"ex2 approx ftz " WS_BFLOAT, "=T T"},
{"tanh approx f32|" WS_HALF "|" WS_BFLOAT, "=T T"},

// Comparison and selection.
{"setp eq|ne ?and|or|xor " WS_BITS, "=pred|? T T pred@and|or|xor"},
{"setp " WS_ORDER " ?and|or|xor s16|s32|s64", "=pred|? T T pred@and|or|xor"},
{"setp " WS_UNSIGNED_COMPARE " ?and|or|xor u16|u32|u64", "=pred|? T T pred@and|or|xor"},
{"setp " WS_COMPARE " ?and|or|xor ?ftz f32|f16", "=pred|? T T pred@and|or|xor"},
{"setp " WS_COMPARE " ?and|or|xor f64|bf16", "=pred|? T T pred@and|or|xor"},
{"setp " WS_COMPARE " ?and|or|xor ?ftz f16x2", "=pred|p T T pred@and|or|xor"},
{"setp " WS_COMPARE " ?and|or|xor bf16x2", "=pred|p T T pred@and|or|xor"},
{"set eq|ne ?and|or|xor ^u32|s32|f32|f16|bf16 ^" WS_BITS, "=T U U pred@and|or|xor"},
{"set " WS_ORDER " ?and|or|xor ^u32|s32|f32|f16|bf16 ^s16|s32|s64", "=T U U pred@and|or|xor"},
{"set " WS_UNSIGNED_COMPARE " ?and|or|xor ^u32|s32|f32 ^u16|u32|u64", "=T U U pred@and|or|xor"},
{"set " WS_ORDER " ?and|or|xor ^f16|bf16 ^u16|u32|u64", "=T U U pred@and|or|xor"},
{"set " WS_COMPARE " ?and|or|xor ?ftz ^u32|s32|f32|f16 ^f32", "=T U U pred@and|or|xor"},
{"set " WS_COMPARE " ?and|or|xor ^u32|s32|f32|f16|bf16 ^f64", "=T U U pred@and|or|xor"},
{"set " WS_COMPARE " ?and|or|xor ^bf16 ^f32|f16", "=T U U pred@and|or|xor"},
{"set " WS_COMPARE " ?and|or|xor ?ftz ^f16|u16|s16|u32|s32 ^f16", "=T U U pred@and|or|xor"},
{"set " WS_COMPARE " ?and|or|xor ^bf16|u16|s16|u32|s32 ^bf16", "=T U U pred@and|or|xor"},
{"set " WS_COMPARE " ?and|or|xor ?ftz ^f16x2|u32|s32 ^f16x2", "=T U U pred@and|or|xor"},
{"set " WS_COMPARE " ?and|or|xor ^bf16x2|u32|s32 ^bf16x2", "=T U U pred@and|or|xor"},
{"selp " WS_WORD, "=T T T pred"},
{"slct ^" WS_WORD " ^s32", "=T T T U"},
{"slct ?ftz ^" WS_WORD " ^f32", "=T T T U"},

// Logic and shifts.
{"and|or|xor pred|" WS_BITS, "=T T T"},
{"not pred|" WS_BITS, "=T T"},
{"cnot " WS_BITS, "=T T"},
{"lop3 b32", "=T T T T #0..255"},
{"lop3 or|and b32", "=T|p T T T #0..255 pred"},
{"shf l|r clamp|wrap b32", "=T T T u32"},
{"shl " WS_BITS, "=T T u32"},
{"shr " WS_BITS "|" WS_INT, "=T T u32"},
{"prmt b32 ?f4e|b4e|rc8|ecl|ecr|rc16", "=T T T T"},

// Moves and conversions.
{"mov pred|" WS_WORD "|b128", "=T T"},
{"mov v2|v4 b16|b32|u16|u32|s16|s32|f32", "=T*v T*v"},
{"mov v2 b64|u64|s64|f64", "=T*v T*v"},
{"mov b16", "=T b8*2"},
{"mov b16", "=b8*2 T"},
{"mov b32", "=T b16*2"},
{"mov b32", "=b16*2 T"},
{"mov b32", "=T b8*4"},
{"mov b32", "=b8*4 T"},
{"mov b64", "=T b32*2"},
{"mov b64", "=b32*2 T"},
{"mov b64", "=T b16*4"},
{"mov b64", "=b16*4 T"},
{"mov b128", "=T b64*2"},
{"mov b128", "=b64*2 T"},
{"mov b128", "=T b32*4"},
{"mov b128", "=b32*4 T"},
{"cvt ^" WS_ANY_INT " ^" WS_ANY_INT, "=T U"},
{"cvt sat ^u8|u16|u32|u64 ^s8|s16|s32|s64", "=T U"},
{"cvt sat ^s8 ^u8|" WS_INT, "=T U"},
{"cvt sat u8.u16|u8.u32|u8.u64|u16.u32|u16.u64|u32.u64|s16.u16|s16.u32|s16.u64|s16.s32|s16.s64|s32.u32|s32.u64|s32.s64|s64.u64", "=T U"},
{"cvt " WS_ROUND " ?sat ^f16|f64 ^" WS_ANY_INT, "=T U"},
{"cvt " WS_ROUND " ?ftz ?sat ^f32 ^" WS_ANY_INT "|f64", "=T U"},
{"cvt " WS_ROUND " ^bf16 ^" WS_ANY_INT "|f64", "=T U"},
{"cvt " WS_WHOLE " ?ftz ?sat ^" WS_ANY_INT " ^f32", "=T U"},
{"cvt " WS_WHOLE " ?sat ^" WS_ANY_INT " ^f16|f64", "=T U"},
{"cvt " WS_WHOLE " ^" WS_ANY_INT " ^bf16", "=T U"},
{"cvt ?" WS_WHOLE " ?ftz ?sat ^f32 ^f32", "=T U"},
{"cvt ?" WS_WHOLE " ?sat ^f64 ^f64", "=T U"},
{"cvt ?" WS_WHOLE " ?sat ^f16 ^f16", "=T U"},
{"cvt ?" WS_WHOLE " ^bf16 ^bf16", "=T U"},
{"cvt ?ftz ?sat ^f32 ^f16", "=T U"},
{"cvt ?ftz ?sat ^f64 ^f32", "=T U"},
{"cvt ?sat ^f64 ^f16", "=T U"},
{"cvt ?ftz ^f32 ^bf16", "=T U"},
{"cvt ^f64 ^bf16", "=T U"},
{"cvt ?" WS_ROUND " ^f16 ^bf16", "=T U"},
{"cvt ?" WS_ROUND " ^bf16 ^f16", "=T U"},
{"cvt " WS_ROUND " ?ftz ?sat ^f16 ^f32", "=T U"},
{"cvt " WS_ROUND " ?sat ^f16 ^f64", "=T U"},
{"cvt " WS_ROUND " ?ftz ^bf16 ^f32", "=T U"},
{"cvt rn|rz ?relu ?satfinite ^f16|bf16|tf32 ^f32", "=T U"},
{"cvt rna ?satfinite ^tf32 ^f32", "=T U"},
{"cvt rn|rz|rs ?relu ?satfinite ^f16x2|bf16x2 ^f32", "=T U U b32@rs"},
{"cvt rn satfinite ?relu ^e4m3x2|e5m2x2|e2m1x2|e2m3x2|e3m2x2 ^f32", "=T U U"},
{"cvt rn satfinite ?relu ^e4m3x2|e5m2x2 ^f16x2", "=T U"},
{"cvt rn ?relu ^f16x2 ^e4m3x2|e5m2x2|e2m1x2|e2m3x2|e3m2x2", "=T U"},
{"cvt rs ?relu satfinite ^e4m3x4|e5m2x4|e2m1x4|e2m3x4|e3m2x4 ^f32", "=T U*4 b32"},
{"cvt rz|rp ?satfinite ^ue8m0x2 ^f32", "=T U U"},
{"cvt rz|rp ?satfinite ^ue8m0x2 ^bf16x2", "=T U"},
{"cvt rn ^bf16x2 ^ue8m0x2", "=T U"},
{"cvt.pack sat ^u16|s16 ^s32", "=u32 s32 s32"},
{"cvt.pack sat ^u8|s8|u4|s4|u2|s2 ^s32 ^b32", "=u32 s32 s32 b32"},
{"cvta ?to global|const|local|param|param::entry|" WS_SHARED " u64", "=T T"},
{"isspacep global|const|local|param|param::entry|" WS_SHARED, "=pred u64"},
{"mapa shared::cluster u32|u64", "=T T u32"},
{"mapa u64", "=T T u32"},
{"getctarank shared::cluster u32|u64", "=u32 T"},
{"getctarank u64", "=u32 T"},

// Loads and stores.
{"ld ?weak ?global|const|local|param|param::entry|" WS_SHARED " ?ca|cg|cs|lu|cv ?v2|v4 " WS_DATA "|b128", "=T*v []"},
{"ld ?weak ?global ?ca|cg|cs|lu|cv|" WS_L1 WS_HINT "?" WS_PREFETCH " ?v2|v4 " WS_DATA "|b128", "=T*v []" WS_POLICY},
{"ld global nc ?ca|cg|cs|" WS_L1 WS_HINT "?" WS_PREFETCH " ?v2|v4 " WS_DATA "|b128", "=T*v []" WS_POLICY},
{"ld global ?nc ?" WS_L1 " ?" WS_L2 WS_HINT "?" WS_PREFETCH " v8 b32|u32|s32|f32", "=T*v []" WS_POLICY},
{"ld global ?nc ?" WS_L1 " " WS_L2 WS_HINT "?" WS_PREFETCH " v4 b64|u64|s64|f64", "=T*v []" WS_POLICY},
{"ld volatile" WS_ATOMIC_SPACE " ?v2|v4 " WS_DATA "|b128", "=T*v []"},
{"ld volatile ?global " WS_PREFETCH " ?v2|v4 " WS_DATA "|b128", "=T*v []"},
{"ld relaxed|acquire " WS_SCOPE " " WS_SHARED " ?v2|v4 " WS_DATA "|b128", "=T*v []"},
{"ld relaxed|acquire " WS_SCOPE " ?global ?" WS_L1 WS_HINT "?" WS_PREFETCH " ?v2|v4 " WS_DATA "|b128", "=T*v []" WS_POLICY},
{"ld mmio relaxed sys ?global " WS_DATA "|b128", "=T []"},
{"ldu ?global ?v2|v4 " WS_DATA "|b128", "=T*v []"},
{"st ?weak ?global|local|" WS_SHARED " ?wb|cg|cs|wt ?v2|v4 " WS_DATA "|b128", "[] T*v"},
{"st ?weak ?global ?wb|cg|cs|wt|" WS_L1 WS_HINT "?v2|v4 " WS_DATA "|b128", "[] T*v" WS_POLICY},
{"st global ?" WS_L1 " ?" WS_L2 WS_HINT "v8 b32|u32|s32|f32", "[] T*v" WS_POLICY},
{"st global ?" WS_L1 " " WS_L2 WS_HINT "v4 b64|u64|s64|f64", "[] T*v" WS_POLICY},
{"st volatile" WS_ATOMIC_SPACE " ?v2|v4 " WS_DATA "|b128", "[] T*v"},
{"st relaxed|release " WS_SCOPE " " WS_SHARED " ?v2|v4 " WS_DATA "|b128", "[] T*v"},
{"st relaxed|release " WS_SCOPE " ?global ?" WS_L1 WS_HINT "?v2|v4 " WS_DATA "|b128", "[] T*v" WS_POLICY},
{"st mmio relaxed sys ?global " WS_DATA "|b128", "[] T"},
{"st.async ?weak ?shared::cluster " WS_COMPLETE " ?v2|v4 b32|u32|s32|f32", "[] T*v []"},
{"st.async ?weak ?shared::cluster " WS_COMPLETE " ?v2 b64|u64|s64|f64", "[] T*v []"},
{"st.async ?mmio release gpu|sys ?global " WS_WORD, "[] T"},
{"st.bulk ?weak ?shared::cta", "[] u64 #0"},
{"prefetch ?global|local L1|L2", "[]"},
{"prefetch global L2::evict_last|L2::evict_normal", "[]"},
{"prefetch ?const|param tensormap", "[]"},
{"prefetchu L1", "[]"},
{"applypriority ?global L2::evict_normal", "[] #128"},
{"discard ?global L2", "[] #128"},
{"createpolicy fractional ^L2::evict_unchanged|" WS_L2 " ^?L2::evict_first|L2::evict_unchanged b64", "=T ?f32"},
{"createpolicy.range ?global ^L2::evict_unchanged|" WS_L2 " ^?L2::evict_first|L2::evict_unchanged b64", "=T [] u32 u32"},
{"createpolicy.cvt L2 b64", "=T T"},
{"alloca u64", "=T T ?#1,2,4,8,16,32,64,128,256"},
{"stacksave u64", "=T"},
{"stackrestore u64", "T"},

// Atomics and reductions.
{"atom " WS_ATOM WS_ATOMIC_SPACE " and|or|xor|exch" WS_HINT "b32|b64", "=T [] T" WS_POLICY},
{"atom " WS_ATOM WS_ATOMIC_SPACE " exch" WS_HINT "b128", "=T [] T" WS_POLICY},
{"atom " WS_ATOM WS_ATOMIC_SPACE " cas " WS_BITS "|b128", "=T [] T T"},
{"atom " WS_ATOM WS_ATOMIC_SPACE " add" WS_HINT "u32|s32|u64|f32|f64", "=T [] T" WS_POLICY},
{"atom " WS_ATOM WS_ATOMIC_SPACE " inc|dec" WS_HINT "u32", "=T [] T" WS_POLICY},
{"atom " WS_ATOM WS_ATOMIC_SPACE " min|max" WS_HINT WS_LONG, "=T [] T" WS_POLICY},
{"atom " WS_ATOM WS_ATOMIC_SPACE " add noftz" WS_HINT WS_HALF "|" WS_BFLOAT, "=T [] T" WS_POLICY},
{"atom " WS_ATOM " ?global add" WS_HINT "v2|v4 f32", "=T*v [] T*v" WS_POLICY},
{"atom " WS_ATOM " ?global add|min|max noftz" WS_HINT "v2|v4|v8 f16|bf16", "=T*v [] T*v" WS_POLICY},
{"atom " WS_ATOM " ?global add|min|max noftz" WS_HINT "v2|v4 f16x2|bf16x2", "=T*v [] T*v" WS_POLICY},
{"red " WS_RED WS_ATOMIC_SPACE " and|or|xor" WS_HINT "b32|b64", "[] T" WS_POLICY},
{"red " WS_RED WS_ATOMIC_SPACE " add" WS_HINT "u32|s32|u64|f32|f64", "[] T" WS_POLICY},
{"red " WS_RED WS_ATOMIC_SPACE " inc|dec" WS_HINT "u32", "[] T" WS_POLICY},
{"red " WS_RED WS_ATOMIC_SPACE " min|max" WS_HINT WS_LONG, "[] T" WS_POLICY},
{"red " WS_RED WS_ATOMIC_SPACE " add noftz" WS_HINT WS_HALF "|" WS_BFLOAT, "[] T" WS_POLICY},
{"red " WS_RED " ?global add" WS_HINT "v2|v4 f32", "[] T*v" WS_POLICY},
{"red " WS_RED " ?global add|min|max noftz" WS_HINT "v2|v4|v8 f16|bf16", "[] T*v" WS_POLICY},
{"red " WS_RED " ?global add|min|max noftz" WS_HINT "v2|v4 f16x2|bf16x2", "[] T*v" WS_POLICY},
{"red.async relaxed cluster ?shared::cluster " WS_COMPLETE " inc|dec u32", "[] T []"},
{"red.async relaxed cluster ?shared::cluster " WS_COMPLETE " min|max u32|s32", "[] T []"},
{"red.async relaxed cluster ?shared::cluster " WS_COMPLETE " and|or|xor b32", "[] T []"},
{"red.async relaxed cluster ?shared::cluster " WS_COMPLETE " add u32|s32|u64", "[] T []"},
{"red.async ?mmio release gpu|sys ?global add " WS_LONG, "[] T"},
{WS_MULTI_LOAD "and|or|xor b32|b64", "=T []"},
{WS_MULTI_LOAD "min|max " WS_LONG "|" WS_MULTI_HALF "|" WS_MULTI_FP8("e4m3") "|" WS_MULTI_FP8("e5m2"), "=T*v []"},
{WS_MULTI_LOAD "add u32|s32|u64|f32|v2.f32|v4.f32|f64", "=T*v []"},
{WS_MULTI_LOAD "add ?acc::f32 " WS_MULTI_HALF, "=T*v []"},
{WS_MULTI_LOAD "add ?acc::f16 " WS_MULTI_FP8("e4m3") "|" WS_MULTI_FP8("e5m2"), "=T*v []"},
{WS_MULTI_STORE WS_LONG "|b32|b64|f32|v2.f32|v4.f32|f64|" WS_MULTI_HALF "|" WS_MULTI_FP8("e4m3") "|" WS_MULTI_FP8("e5m2"), "[] T*v"},
{WS_MULTI_RED "and|or|xor b32|b64", "[] T"},
{WS_MULTI_RED "min|max " WS_LONG, "[] T"},
{WS_MULTI_RED "add u32|s32|u64|f32|v2.f32|v4.f32|f64|" WS_MULTI_HALF, "[] T*v"},

// Warps, barriers and fences.
{"shfl sync up|down|bfly|idx b32", "=T|? T b32 b32 b32"},
{"shfl up|down|bfly|idx b32", "=T|? T b32 b32"},
{"vote ?sync all|any|uni pred", "=T pred b32@sync"},
{"vote ?sync ballot b32", "=T pred b32@sync"},
{"match any sync b32|b64", "=b32 T b32"},
{"match all sync b32|b64", "=b32|? T b32"},
{"activemask b32", "=T"},
{"redux sync add|min|max u32|s32", "=T T b32"},
{"redux sync and|or|xor b32", "=T T b32"},
{"redux sync min|max ?abs ?NaN f32", "=T T b32"},
{"elect sync", "=b32|p b32"},
{"bar.sync|bar.cta.sync", "u32 ?u32"},
{"bar.arrive|bar.cta.arrive", "u32 u32"},
{"bar.red|bar.cta.red popc u32", "=T u32 ?u32 pred"},
{"bar.red|bar.cta.red and|or pred", "=T u32 ?u32 pred"},
{"bar.warp.sync", "b32"},
{"barrier.sync|barrier.cta.sync ?aligned", "u32 ?u32"},
{"barrier.arrive|barrier.cta.arrive ?aligned", "u32 u32"},
{"barrier.red|barrier.cta.red popc ?aligned u32", "=T u32 ?u32 pred"},
{"barrier.red|barrier.cta.red and|or ?aligned pred", "=T u32 ?u32 pred"},
{"barrier.cluster.arrive ?release|relaxed ?aligned", ""},
{"barrier.cluster.wait ?acquire ?aligned", ""},
{"membar cta|gl|sys", ""},
{"membar.proxy.alias|fence.proxy.alias", ""},
{"fence ?sc|acq_rel|acquire|release " WS_SCOPE, ""},
{"fence.mbarrier_init release cluster", ""},
{"fence|fence.proxy.async::generic acquire sync_restrict::shared::cluster cluster", ""},
{"fence|fence.proxy.async::generic release sync_restrict::shared::cta cluster", ""},
{"fence.proxy.async ?global|shared::cta|shared::cluster", ""},
{"fence.proxy.tensormap::generic.release " WS_SCOPE, ""},
{"fence.proxy.tensormap::generic.acquire " WS_SCOPE, "[] #128"},
{"griddepcontrol launch_dependents|wait", ""},
{"clusterlaunchcontrol.try_cancel async ?shared::cta " WS_COMPLETE " ?multicast::cluster::all b128", "[] []"},
{"clusterlaunchcontrol.query_cancel is_canceled ^pred ^b128", "=T U"},
{"clusterlaunchcontrol.query_cancel get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z ^b32 ^b128", "=T U"},
{"clusterlaunchcontrol.query_cancel get_first_ctaid v4 ^b32 ^b128", "=T*v U"},

// Barrier objects.
{"mbarrier.init ?" WS_LOCAL_SHARED " b64", "[] u32"},
{"mbarrier.inval ?" WS_LOCAL_SHARED " b64", "[]"},
{"mbarrier.expect_tx|mbarrier.complete_tx ?relaxed.cta|relaxed.cluster ?" WS_SHARED " b64", "[] u32"},
{"mbarrier.arrive|mbarrier.arrive_drop" WS_ARRIVE " ?" WS_LOCAL_SHARED " b64", "=T []"},
{"mbarrier.arrive|mbarrier.arrive_drop ?expect_tx" WS_ARRIVE " ?" WS_LOCAL_SHARED " b64", "=T [] u32"},
{"mbarrier.arrive|mbarrier.arrive_drop" WS_ARRIVE " shared::cluster b64", "=_ []"},
{"mbarrier.arrive|mbarrier.arrive_drop ?expect_tx" WS_ARRIVE " shared::cluster b64", "=_ [] u32"},
{"mbarrier.arrive|mbarrier.arrive_drop noComplete ?release.cta ?" WS_LOCAL_SHARED " b64", "=T [] u32"},
{"mbarrier.test_wait" WS_WAIT " ?" WS_LOCAL_SHARED " b64", "=pred [] T"},
{"mbarrier.test_wait parity" WS_WAIT " ?" WS_LOCAL_SHARED " b64", "=pred [] u32"},
{"mbarrier.try_wait" WS_WAIT " ?" WS_LOCAL_SHARED " b64", "=pred [] T ?u32"},
{"mbarrier.try_wait parity" WS_WAIT " ?" WS_LOCAL_SHARED " b64", "=pred [] u32 ?u32"},
{"mbarrier.pending_count b64", "=u32 T"},

// Asynchronous copies.
{"cp.async ca ^" WS_LOCAL_SHARED " ^global" WS_HINT "?" WS_PREFETCH, "[] [2] #4,8,16 ?u32" WS_POLICY},
{"cp.async cg ^" WS_LOCAL_SHARED " ^global" WS_HINT "?" WS_PREFETCH, "[] [2] #16 ?u32" WS_POLICY},
{"cp.async ca|cg ^" WS_LOCAL_SHARED " ^global" WS_HINT "?" WS_PREFETCH, "[] [2] #16,8,4 pred" WS_POLICY},
{"cp.async.commit_group|cp.async.wait_all|cp.async.bulk.commit_group", ""},
{"cp.async.wait_group", "#0..2147483647"},
{"cp.async.bulk.wait_group ?read", "#0..2147483647"},
{"cp.async.mbarrier.arrive ?noinc ?" WS_LOCAL_SHARED " b64", "[]"},
{"cp.async.bulk ^shared::cta ^global " WS_COMPLETE WS_HINT, "[] [2] u32 []" WS_POLICY},
{"cp.async.bulk ^shared::cluster ^global " WS_COMPLETE " ?multicast::cluster" WS_HINT, "[] [2] u32 [] b16@multicast::cluster" WS_POLICY},
{"cp.async.bulk ^shared::cluster ^shared::cta " WS_COMPLETE, "[] [2] u32 []"},
{"cp.async.bulk ^global ^shared::cta bulk_group" WS_HINT "?cp_mask", "[] [2] u32" WS_POLICY " b16@cp_mask"},
{"cp.async.bulk.prefetch L2 global" WS_HINT, "[] u32" WS_POLICY},
{"cp.reduce.async.bulk ^shared::cluster ^shared::cta " WS_COMPLETE " add.u32|add.s32|add.u64|min.u32|min.s32|max.u32|max.s32|inc.u32|dec.u32|and.b32|or.b32|xor.b32", "[] [2] u32 []"},
{WS_BULK_REDUCE "add.u32|add.s32|add.u64|add.f32|add.f64|add.noftz.f16|add.noftz.bf16|inc.u32|dec.u32", "[] [2] u32" WS_POLICY},
{WS_BULK_REDUCE "min|max " WS_LONG "|f16|bf16", "[] [2] u32" WS_POLICY},
{WS_BULK_REDUCE "and|or|xor b32|b64", "[] [2] u32" WS_POLICY},
{"cp.async.bulk.tensor " WS_DIMS " ^shared::cta|shared::cluster ^global ?tile " WS_COMPLETE " ?multicast::cluster ?" WS_GROUP WS_HINT, "[] [c] [] b16@multicast::cluster" WS_POLICY},
{"cp.async.bulk.tensor 2d ^shared::cta|shared::cluster ^global tile::gather4 " WS_COMPLETE " ?multicast::cluster ?" WS_GROUP WS_HINT, "[] [c] [] b16@multicast::cluster" WS_POLICY},
{"cp.async.bulk.tensor 3d|4d|5d ^shared::cta|shared::cluster ^global im2col|im2col::w|im2col::w::128 " WS_COMPLETE " ?multicast::cluster ?" WS_GROUP WS_HINT, "[] [c] [] O b16@multicast::cluster" WS_POLICY},
{"cp.async.bulk.tensor " WS_DIMS " ^global ^shared::cta ?tile bulk_group" WS_HINT, "[c] [2]" WS_POLICY},
{"cp.async.bulk.tensor 2d ^global ^shared::cta tile::scatter4 bulk_group" WS_HINT, "[c] [2]" WS_POLICY},
{"cp.async.bulk.tensor 3d|4d|5d ^global ^shared::cta im2col_no_offs bulk_group" WS_HINT, "[c] [2]" WS_POLICY},
{"cp.reduce.async.bulk.tensor " WS_DIMS " ^global ^shared::cta add|min|max|inc|dec|and|or|xor ?tile|im2col_no_offs bulk_group" WS_HINT, "[c] [2]" WS_POLICY},
{"cp.async.bulk.prefetch.tensor " WS_DIMS " L2 global ?tile" WS_HINT, "[c]" WS_POLICY},
{"cp.async.bulk.prefetch.tensor 2d L2 global tile::gather4" WS_HINT, "[c]" WS_POLICY},
{"cp.async.bulk.prefetch.tensor 3d|4d|5d L2 global im2col|im2col::w|im2col::w::128" WS_HINT, "[c] O" WS_POLICY},
{"tensormap.replace tile global_address ?global|shared::cta b1024 b64", "[] T"},
{"tensormap.replace tile rank ?global|shared::cta b1024 b32", "[] T"},
{"tensormap.replace tile box_dim|global_dim|element_stride ?global|shared::cta b1024 b32", "[] #0..4 T"},
{"tensormap.replace tile global_stride ?global|shared::cta b1024 b64", "[] #0..4 T"},
{"tensormap.replace tile elemtype|interleave_layout|swizzle_mode|swizzle_atomicity|fill_mode ?global|shared::cta b1024 b32", "[] #0..15"},
{"tensormap.cp_fenceproxy ^global ^shared::cta tensormap::generic release " WS_SCOPE " sync aligned", "[] [2] #128"},

// Warp matrices.
{"ldmatrix sync aligned m8n8 x1|x2|x4 ?trans ?" WS_LOCAL_SHARED " b16", "=R []"},
{"ldmatrix sync aligned m16n16 x1|x2 trans ?" WS_LOCAL_SHARED " b8", "=R []"},
{"ldmatrix sync aligned m16n16 x1|x2 trans ?" WS_LOCAL_SHARED " b8x16 b6x16_p32|b4x16_p64", "=R []"},
{"ldmatrix sync aligned m8n16 x1|x2|x4 ?" WS_LOCAL_SHARED " b8x16 b6x16_p32|b4x16_p64", "=R []"},
{"stmatrix sync aligned m8n8 x1|x2|x4 ?trans ?" WS_LOCAL_SHARED " b16", "[] R"},
{"stmatrix sync aligned m16n8 x1|x2|x4 trans ?" WS_LOCAL_SHARED " b8", "[] R"},
{"movmatrix sync aligned m8n8 trans b16", "=b32 b32"},
{WS_MMA "m8n8k4 row|col row|col ^f32 ^f16 ^f16 ^f32|f16", "=D A B C"},
{WS_MMA "m8n8k4 row|col row|col f16 f16 f16 f16", "=D A B C"},
{WS_MMA "m16n8k8|m16n8k16 ^row ^col f16 f16 f16 f16", "=D A B C"},
{WS_MMA "m16n8k8|m16n8k16 ^row ^col ^f32 ^f16 ^f16 ^f32", "=D A B C"},
{WS_MMA "m16n8k8|m16n8k16 ^row ^col ^f32 ^bf16 ^bf16 ^f32", "=D A B C"},
{WS_MMA "m16n8k4|m16n8k8 ^row ^col ^f32 ^tf32 ^tf32 ^f32", "=D A B C"},
{WS_MMA "m8n8k4|m16n8k4|m16n8k8|m16n8k16 ^row ^col ?" WS_ROUND " f64 f64 f64 f64", "=D A B C"},
{WS_MMA "m16n8k16|m16n8k32 ^row ^col ^f32 ^" WS_FP8 " ^" WS_FP8 " ^f32", "=D A B C"},
{WS_MMA "m16n8k16|m16n8k32 ^row ^col ^f16 ^" WS_FP8 " ^" WS_FP8 " ^f16", "=D A B C"},
{WS_MMA "m16n8k32 ^row ^col kind::f8f6f4 ^f32 ^" WS_NARROW " ^" WS_NARROW " ^f32", "=D A B C"},
{WS_MMA "m16n8k32 ^row ^col kind::f8f6f4 ^f16 ^" WS_NARROW " ^" WS_NARROW " ^f16", "=D A B C"},
{WS_MMA "m8n8k16|m16n8k16|m16n8k32 ^row ^col ?satfinite ^s32 ^s8|u8 ^s8|u8 ^s32", "=D A B C"},
{WS_MMA "m8n8k32|m16n8k32|m16n8k64 ^row ^col ?satfinite ^s32 ^s4|u4 ^s4|u4 ^s32", "=D A B C"},
{WS_MMA "m8n8k128|m16n8k128|m16n8k256 ^row ^col ^s32 ^b1 ^b1 ^s32 xor|and popc", "=D A B C"},
{WS_MMA "m16n8k32 ^row ^col kind::mxf8f6f4 block_scale ?scale_vec::1X ^f32 ^" WS_NARROW " ^" WS_NARROW " ^f32 ^ue8m0", "=D A B C" WS_SCALES},
{WS_MMA "m16n8k64 ^row ^col " WS_FP4_SCALE, "=D A B C" WS_SCALES},
{WS_SPARSE "m16n8k16|m16n8k32 ^row ^col f16 f16 f16 f16", "=D A B C b32 #0..3"},
{WS_SPARSE "m16n8k16|m16n8k32 ^row ^col ^f32 ^f16 ^f16 ^f32", "=D A B C b32 #0..3"},
{WS_SPARSE "m16n8k16|m16n8k32 ^row ^col ^f32 ^bf16 ^bf16 ^f32", "=D A B C b32 #0..3"},
{WS_SPARSE "m16n8k8|m16n8k16 ^row ^col ^f32 ^tf32 ^tf32 ^f32", "=D A B C b32 #0..3"},
{WS_SPARSE "m16n8k64 ^row ^col ^f32 ^" WS_FP8 " ^" WS_FP8 " ^f32", "=D A B C b32 #0"},
{WS_SPARSE "m16n8k32|m16n8k64 ^row ^col ?satfinite ^s32 ^s8|u8 ^s8|u8 ^s32", "=D A B C b32 #0..1"},
{WS_SPARSE "m16n8k64|m16n8k128 ^row ^col ?satfinite ^s32 ^s4|u4 ^s4|u4 ^s32", "=D A B C b32 #0..1"},
{WS_ORDERED "m16n8k64 ^row ^col kind::f8f6f4 ^f32 ^" WS_NARROW " ^" WS_NARROW " ^f32", "=D A B C b32 #0"},
{WS_ORDERED "m16n8k64 ^row ^col kind::f8f6f4 ^f16 ^" WS_NARROW " ^" WS_NARROW " ^f16", "=D A B C b32 #0"},
{WS_ORDERED "m16n8k64 ^row ^col kind::mxf8f6f4 block_scale ?scale_vec::1X ^f32 ^" WS_NARROW " ^" WS_NARROW " ^f32 ^ue8m0", "=D A B C b32 #0" WS_SCALES},
{WS_ORDERED "m16n8k128 ^row ^col " WS_FP4_SCALE, "=D A B C b32 #0" WS_SCALES},
{"wmma.load.a|wmma.load.b row|col " WS_WMMA WS_WMMA_MEMORY " f16|bf16|s8|u8", "=R [] ?u32"},
{"wmma.load.a|wmma.load.b|wmma.load.c row|col m8n8k4" WS_WMMA_MEMORY " f64", "=R [] ?u32"},
{"wmma.load.a|wmma.load.b row|col m16n16k8" WS_WMMA_MEMORY " tf32", "=R [] ?u32"},
{"wmma.load.a|wmma.load.b row|col m8n8k32" WS_WMMA_MEMORY " s4|u4", "=R [] ?u32"},
{"wmma.load.a|wmma.load.b row|col m8n8k128" WS_WMMA_MEMORY " b1", "=R [] ?u32"},
{"wmma.load.c row|col " WS_WMMA WS_WMMA_MEMORY " f16|f32|s32", "=R [] ?u32"},
{"wmma.load.c row|col m16n16k8" WS_WMMA_MEMORY " f32", "=R [] ?u32"},
{"wmma.load.c row|col m8n8k32|m8n8k128" WS_WMMA_MEMORY " s32", "=R [] ?u32"},
{"wmma.store.d row|col " WS_WMMA WS_WMMA_MEMORY " f16|f32|s32", "[] R ?u32"},
{"wmma.store.d row|col m16n16k8" WS_WMMA_MEMORY " f32", "[] R ?u32"},
{"wmma.store.d row|col m8n8k32|m8n8k128" WS_WMMA_MEMORY " s32", "[] R ?u32"},
{"wmma.store.d row|col m8n8k4" WS_WMMA_MEMORY " f64", "[] R ?u32"},
{"wmma.mma sync aligned row|col row|col " WS_WMMA " f16|f32 f16|f32", "=D A B C"},
{"wmma.mma sync aligned row|col row|col " WS_WMMA " s32.s8.s8.s32|s32.u8.u8.s32 ?satfinite", "=D A B C"},
{"wmma.mma sync aligned row|col row|col " WS_WMMA " ^f32 ^bf16 ^bf16 ^f32", "=D A B C"},
{"wmma.mma sync aligned row|col row|col m16n16k8 ^f32 ^tf32 ^tf32 ^f32", "=D A B C"},
{"wmma.mma sync aligned row|col row|col m8n8k4 ?" WS_ROUND " f64 f64 f64 f64", "=D A B C"},
{"wmma.mma sync aligned ^row ^col m8n8k32 s32.s4.s4.s32|s32.u4.u4.s32 ?satfinite", "=D A B C"},
{"wmma.mma xor|and popc sync aligned ^row ^col m8n8k128 ^s32 ^b1 ^b1 ^s32", "=D A B C"},

// Warpgroup matrices. A comes from a shared-memory descriptor, or from four registers.
{"wgmma.fence|wgmma.commit_group sync aligned", ""},
{"wgmma.wait_group sync aligned", "#0..2147483647"},
{WS_WGMMA("k16", "k32") "f16.f16.f16|f32.f16.f16|f32.bf16.bf16", "+D b64" WS_WGMMA_REST " #1,-1 #1,-1 #0..1 #0..1"},
{WS_WGMMA("k16", "k32") "f16.f16.f16|f32.f16.f16|f32.bf16.bf16", "+D b32*4" WS_WGMMA_REST " #1,-1 #1,-1 #0..1"},
{WS_WGMMA("k8", "k16") "^f32 ^tf32 ^tf32", "+D b64" WS_WGMMA_REST " #1,-1 #1,-1"},
{WS_WGMMA("k8", "k16") "^f32 ^tf32 ^tf32", "+D b32*4" WS_WGMMA_REST " #1,-1 #1,-1"},
{WS_WGMMA("k32", "k64") "^f32|f16 ^" WS_FP8 " ^" WS_FP8, "+D b64" WS_WGMMA_REST " #1,-1 #1,-1"},
{WS_WGMMA("k32", "k64") "^f32|f16 ^" WS_FP8 " ^" WS_FP8, "+D b32*4" WS_WGMMA_REST " #1,-1 #1,-1"},
{WS_WGMMA("k32", "k64") "?satfinite ^s32 ^s8|u8 ^s8|u8", "+D b64" WS_WGMMA_REST},
{WS_WGMMA("k32", "k64") "?satfinite ^s32 ^s8|u8 ^s8|u8", "+D b32*4" WS_WGMMA_REST},
{"wgmma.mma_async sync aligned m64n*k256 ^s32 ^b1 ^b1 and popc", "+D b64 b64 pred"},
{"wgmma.mma_async sync aligned m64n*k256 ^s32 ^b1 ^b1 and popc", "+D b32*4 b64 pred"},

// Tensor memory.
{"tcgen05.alloc " WS_GROUP " sync aligned ?shared::cta b32", "[] u32"},
{"tcgen05.dealloc " WS_GROUP " sync aligned b32", "b32 u32"},
{"tcgen05.relinquish_alloc_permit " WS_GROUP " sync aligned", ""},
{"tcgen05.ld sync aligned 32x32b|16x64b|16x128b|16x256b|16x32bx2 " WS_TMEM_COUNT " ?pack::16b b32", "=R [tmem] #@16x32bx2"},
{"tcgen05.ld.red sync aligned 32x32b|16x32bx2 x2|x4|x8|x16|x32|x64|x128 min|max ?abs ?NaN f32", "=R =T [tmem] #@16x32bx2"},
{"tcgen05.ld.red sync aligned 32x32b|16x32bx2 x2|x4|x8|x16|x32|x64|x128 min|max u32|s32", "=R =T [tmem] #@16x32bx2"},
{"tcgen05.st sync aligned 32x32b|16x64b|16x128b|16x256b|16x32bx2 " WS_TMEM_COUNT " ?unpack::16b b32", "[tmem] #@16x32bx2 R"},
{"tcgen05.wait::ld|tcgen05.wait::st sync aligned", ""},
{"tcgen05.fence::before_thread_sync|tcgen05.fence::after_thread_sync", ""},
{"tcgen05.commit " WS_GROUP " mbarrier::arrive::one ?shared::cluster ?multicast::cluster b64", "[] b16@multicast::cluster"},
{"tcgen05.cp " WS_GROUP " 128x256b|4x256b|128x128b" WS_DECOMPRESS, "[tmem] b64"},
{"tcgen05.cp " WS_GROUP " 64x128b warpx2::02_13|warpx2::01_23" WS_DECOMPRESS, "[tmem] b64"},
{"tcgen05.cp " WS_GROUP " 32x128b warpx4" WS_DECOMPRESS, "[tmem] b64"},
{"tcgen05.shift " WS_GROUP " down", "[tmem]"},
{"tcgen05.mma ?sp cta_group::1 " WS_TMEM_KIND " ?" WS_COLLECT("a"), "[tmem] b64 b64 [tmem]@sp b32 b32*4 pred ?#0..15@kind::f16|kind::tf32"},
{"tcgen05.mma ?sp cta_group::2 " WS_TMEM_KIND " ?" WS_COLLECT("a"), "[tmem] b64 b64 [tmem]@sp b32 b32*8 pred ?#0..15@kind::f16|kind::tf32"},
{"tcgen05.mma ?sp " WS_GROUP " " WS_TMEM_KIND " ?" WS_COLLECT("a"), "[tmem] b64 b64 [tmem]@sp b32 pred ?#0..15@kind::f16|kind::tf32"},
{"tcgen05.mma ?sp cta_group::1 " WS_TMEM_KIND " ?ashift ?" WS_COLLECT("a"), "[tmem] [tmem] b64 [tmem]@sp b32 b32*4 pred ?#0..15@kind::f16|kind::tf32"},
{"tcgen05.mma ?sp cta_group::2 " WS_TMEM_KIND " ?ashift ?" WS_COLLECT("a"), "[tmem] [tmem] b64 [tmem]@sp b32 b32*8 pred ?#0..15@kind::f16|kind::tf32"},
{"tcgen05.mma ?sp " WS_GROUP " " WS_TMEM_KIND " ?ashift ?" WS_COLLECT("a"), "[tmem] [tmem] b64 [tmem]@sp b32 pred ?#0..15@kind::f16|kind::tf32"},
{"tcgen05.mma ?sp " WS_GROUP " " WS_BLOCK_SCALE " ?" WS_COLLECT("a"), "[tmem] b64 b64 [tmem]@sp b32 [tmem] [tmem] pred"},
{"tcgen05.mma ?sp " WS_GROUP " " WS_BLOCK_SCALE " ?" WS_COLLECT("a"), "[tmem] [tmem] b64 [tmem]@sp b32 [tmem] [tmem] pred"},
{"tcgen05.mma.ws ?sp cta_group::1 " WS_TMEM_KIND " ?" WS_COLLECT("b0") "|" WS_COLLECT("b1") "|" WS_COLLECT("b2") "|" WS_COLLECT("b3"), "[tmem] b64 b64 [tmem]@sp b32 pred ?b64"},
{"tcgen05.mma.ws ?sp cta_group::1 " WS_TMEM_KIND " ?" WS_COLLECT("b0") "|" WS_COLLECT("b1") "|" WS_COLLECT("b2") "|" WS_COLLECT("b3"), "[tmem] [tmem] b64 [tmem]@sp b32 pred ?b64"},

// Textures and surfaces.
{"tex ?base|level 1d|2d|3d|a1d|a2d|cube|acube|2dms|a2dms v4 ^f32|u32|s32|f16 ^f32|s32", "=T*v|? [c] U@level ..."},
{"tex ?base|level 1d|2d|3d|a1d|a2d|cube|acube|2dms|a2dms v2 ^f16x2 ^f32|s32", "=T*v|? [c] U@level ..."},
{"tex grad 1d|a1d v4 ^f32|u32|s32|f16 ^f32", "=T*v|? [c] f32*1 f32*1 ..."},
{"tex grad 2d|a2d v4 ^f32|u32|s32|f16 ^f32", "=T*v|? [c] f32*2 f32*2 ..."},
{"tex grad 3d|cube|acube v4 ^f32|u32|s32|f16 ^f32", "=T*v|? [c] f32*4 f32*4 ..."},
{"tld4 r|g|b|a 2d|a2d|cube|acube v4 ^f32|u32|s32 ^f32", "=T*v|? [c] ..."},
{"txq width|height|depth|channel_data_type|channel_order|normalized_coords|array_size|num_mipmap_levels|num_samples|filter_mode|addr_mode_0|addr_mode_1|addr_mode_2 b32", "=T [handle]"},
{"txq.level width|height|depth b32", "=T [handle] s32"},
{"suq width|height|depth|channel_data_type|channel_order|array_size|memory_layout b32", "=T [handle]"},
{"istypep texref|samplerref|surfref", "=pred u64"},
{"suld.b 1d|2d|3d|a1d|a2d ?ca|cg|cs|cv ?v2|v4 b32|b16|b8|b64 trap|clamp|zero", "=T*v [c]"},
{"sust.b 1d|2d|3d|a1d|a2d ?wb|cg|cs|wt ?v2|v4 b32|b16|b8|b64 trap|clamp|zero", "[c] T*v"},
{"sust.p 1d|2d|3d ?v2|v4 b32 trap|clamp|zero", "[c] T*v"},
{"sured.b add 1d|2d|3d u32|s32|u64 trap|clamp|zero", "[c] T"},
{"sured.b min|max 1d|2d|3d " WS_LONG " trap|clamp|zero", "[c] T"},
{"sured.b and|or 1d|2d|3d b32 trap|clamp|zero", "[c] T"},
{"sured.p min|max|add|and|or 1d|2d|3d b32 trap|clamp|zero", "[c] T"},
{"sured.p min|max 1d|2d|3d b64 trap|clamp|zero", "[c] T"},

// Video instructions. Their operands may carry byte and half-word selectors.
{"vadd|vsub|vabsdiff|vmin|vmax u32|s32 u32|s32 u32|s32 ?sat ?add|min|max", "=T U V b32@add|min|max ..."},
{"vshl|vshr ^u32|s32 ^u32|s32 ^u32 ?sat clamp|wrap ?add|min|max", "=T U V b32@add|min|max ..."},
{"vmad u32|s32 u32|s32 u32|s32 ?po ?sat ?shr7|shr15", "=T U V b32"},
{"vset u32|s32 u32|s32 " WS_ORDER " ?add|min|max", "=u32 T U b32@add|min|max ..."},
{"vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2|vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4 u32|s32 u32|s32 u32|s32 ?sat|add", "=T U V b32"},
{"vset2|vset4 u32|s32 u32|s32 " WS_ORDER " ?add", "=u32 T U b32"},

// Control. The builder has its own calls for the first five rows.
{"st param|param::func ?v2|v4 " WS_DATA, "..."},
{"ld param::func ?v2|v4 " WS_DATA, "..."},
{"bra|call ?uni", "..."},
{"brx.idx ?uni", "..."},
{"ret ?uni", ""},
{"exit|trap|brkpt", ""},
{"nanosleep u32", "T"},
{"pmevent", "#0..15"},
{"pmevent mask", "#1..65535"},
{"setmaxnreg inc|dec sync aligned u32", "#24..256/8"},

#undef WS_INT
#undef WS_LONG
#undef WS_BITS
#undef WS_ANY_INT
#undef WS_WORD
#undef WS_DATA
#undef WS_HALF
#undef WS_BFLOAT
#undef WS_ROUND
#undef WS_WHOLE
#undef WS_ORDER
#undef WS_COMPARE
#undef WS_UNSIGNED_COMPARE
#undef WS_SCOPE
#undef WS_LOCAL_SHARED
#undef WS_SHARED
#undef WS_L1
#undef WS_L2
#undef WS_PREFETCH
#undef WS_HINT
#undef WS_POLICY
#undef WS_ATOM
#undef WS_RED
#undef WS_ATOMIC_SPACE
#undef WS_SCOPED
#undef WS_ARRIVE
#undef WS_WAIT
#undef WS_MULTI_LOAD
#undef WS_MULTI_STORE
#undef WS_MULTI_RED
#undef WS_MULTI_HALF
#undef WS_MULTI_FP8
#undef WS_BULK_REDUCE
#undef WS_DECOMPRESS
#undef WS_BLOCK_SCALE
#undef WS_DIMS
#undef WS_COMPLETE
#undef WS_GROUP
#undef WS_FP8
#undef WS_NARROW
#undef WS_MMA
#undef WS_SPARSE
#undef WS_ORDERED
#undef WS_SCALES
#undef WS_FP4_SCALE
#undef WS_WMMA
#undef WS_WMMA_MEMORY
#undef WS_WGMMA
#undef WS_WGMMA_REST
#undef WS_TMEM_COUNT
#undef WS_TMEM_KIND
#undef WS_COLLECT
