// PTX ISA 9.5, one record a form: its spellings, its operands, what it does, and the rules for its floor.
//
//   WS_FORM("fma <round> {ftz} {sat} f32", {out(T), T, T, T}, computes, {since("sm_53").with("ftz")})
//
// Spellings are written as in NVIDIA's manual, with blanks for the dots: `a|b` are alternatives, braces make a
// modifier optional, and <name> stands for a set that WS_SET defines. A `*` is a multiple of 8 up to 256. Dotted
// words stand side by side. All others come in any order, except that types, state spaces, layouts and eviction
// priorities each keep theirs.
//
// The rest of a record is C++, in the words of registry/notation.h. T, U and V are the spelling's types. A floor
// such as "sm_90:8.3" names the first target and PTX version. Of the forms that a spelling has, the first whose
// operands fit is used. The tests of test/registry hold every record to ptxas.
//
// Whoever includes this file defines the macros for the parts that they want.
#ifndef WS_SET
#define WS_SET(...)
#endif
#ifndef WS_FLOOR
#define WS_FLOOR(...)
#define WS_OPERANDS(...)
#define WS_RULES(...)
#endif
#ifndef WS_FORM
#define WS_FORM(...)
#endif

WS_SET("<int>", "u16|u32|u64|s16|s32|s64")
WS_SET("<long>", "u32|u64|s32|s64")
WS_SET("<bits>", "b16|b32|b64")
WS_SET("<any_int>", "u8|s8|<int>")
WS_SET("<word>", "<bits>|<int>|f32|f64")
WS_SET("<data>", "<word>|b8|u8|s8")
WS_SET("<32>", "b32|u32|s32|f32")
WS_SET("<64>", "b64|u64|s64|f64")
WS_SET("<half>", "f16|f16x2")
WS_SET("<bfloat>", "bf16|bf16x2")
WS_SET("<round>", "rn|rz|rm|rp")
WS_SET("<scope>", "cta|cluster|gpu|sys")
WS_SET("<own_shared>", "shared|shared::cta")
WS_SET("<shared>", "<own_shared>|shared::cluster")
WS_SET("<parameter>", "param|param::entry|param::func")
WS_SET("<dimensions>", "1d|2d|3d|4d|5d")
WS_SET("<cta_group>", "cta_group::1|cta_group::2")
WS_SET("<fp8>", "e4m3|e5m2")

WS_FLOOR(blackwell, "sm_100f sm_100a sm_110f sm_120f sm_120a")
WS_FLOOR(hopper_and_blackwell, "sm_90a sm_100f sm_100a sm_110f sm_120f sm_120a")
WS_FLOOR(with_tensor_memory, "sm_100f sm_100a sm_110f")
WS_FLOOR(rubin, "sm_107f")

// Modifiers that need the same on every instruction.
WS_RULES(of_every_form,
         since("sm_50:7.8").with("shared::cta").without("cp"), since("sm_90").with("cluster|shared::cluster"),
         since("sm_50:8.3").with("param::entry|param::func"), since("sm_70:7.4").with("<L1>"),
         since("sm_80:7.4").with("L2::cache_hint|L2::256B"), since("sm_75:7.4").with("L2::64B|L2::128B"),
         since(rubin).with("multicast::cluster::32b"), since("sm_90:9.4").with("multicast::cluster::16b"))

// Integer arithmetic.
WS_FORM("add|sub <int>", {out(T), T, T}, computes)
WS_FORM("add|sub sat s32", {out(T), T, T}, computes)
WS_FORM("add u16x2|s16x2", {out(T), T, T}, computes, {since("sm_90:8.0")})
WS_FLOOR(with_bytewise_arithmetic, "sm_107f sm_120f:9.2")
WS_FORM("add sat u32|u16x2|s16x2", {out(T), T, T}, computes, {since(with_bytewise_arithmetic)})
WS_FORM("add|sub {sat} u8x4|s8x4", {out(T), T, T}, computes, {since(with_bytewise_arithmetic)})
WS_RULES(carrying, since("sm_50:4.3").with("u64|s64"))
WS_FORM("add|sub cc <long>", {out(T), T, T}, computes, {carrying})
WS_FORM("addc|subc {cc} <long>", {out(T), T, T}, computes, {since("sm_50:4.3").with("cc").with("u64|s64")})
WS_FORM("mul.lo|mul.hi <int>", {out(T), T, T}, computes)
WS_FORM("mul.wide u16|u32|s16|s32", {out(wide), T, T}, computes)
WS_FORM("mad.lo|mad.hi <int>", {out(T), T, T, T}, computes)
WS_FORM("mad.wide u16|u32|s16|s32", {out(wide), T, T, wide}, computes)
WS_FORM("mad.hi|mad24.hi sat s32", {out(T), T, T, T}, computes)
WS_FORM("mad.lo|mad.hi cc <long>", {out(T), T, T, T}, computes, {carrying})
WS_FORM("madc.lo|madc.hi {cc} <long>", {out(T), T, T, T}, computes, {since("sm_50:4.3").with("cc").with("u64|s64")})
WS_FORM("clmad.lo|clmad.hi u64", {out(T), T, T, T}, computes, {since("sm_80:9.3")})
WS_FORM("mul24.lo|mul24.hi u32|s32", {out(T), T, T}, computes)
WS_FORM("mad24.lo|mad24.hi u32|s32", {out(T), T, T, T}, computes)
WS_FORM("sad <int>", {out(T), T, T, T}, computes)
WS_FORM("div|rem <int>", {out(T), T, T}, computes)
WS_FORM("abs|neg s16|s32|s64", {out(T), T}, computes)
WS_FORM("neg s8x4", {out(T), T}, computes, {since(with_bytewise_arithmetic)})
WS_FORM("min|max {relu} <int>|u16x2|s16x2|u8x4|s8x4", {out(T), T, T}, computes,
        {implies("relu", "s32|s16x2|s8x4"), since("sm_90:8.0").with("relu|u16x2|s16x2"),
         since(with_bytewise_arithmetic).with("u8x4|s8x4")})
WS_FORM("popc|clz b32|b64", {out(u32), T}, computes)
WS_FORM("bfind {shiftamt} <long>", {out(u32), T}, computes)
WS_FORM("fns b32", {out(T), T, b32, s32}, computes, {since("sm_50:6.0")})
WS_FORM("brev b32|b64", {out(T), T}, computes)
WS_FORM("bfe <long>", {out(T), T, within(u32, 0, 255), within(u32, 0, 255)}, computes)
WS_FORM("bfi b32|b64", {out(T), T, T, within(u32, 0, 255), within(u32, 0, 255)}, computes)
WS_FORM("szext clamp|wrap u32|s32", {out(T), T, u32}, computes, {since("sm_70:7.6")})
WS_FORM("bmsk clamp|wrap b32", {out(b32), u32, u32}, computes, {since("sm_70:7.6")})
WS_FORM("dp4a u32|s32 u32|s32", {out(u32), T, U, u32}, computes, {since("sm_61")})
WS_FORM("dp2a.lo|dp2a.hi u32|s32 u32|s32", {out(u32), T, U, u32}, computes, {since("sm_61")})

// Floating point.
WS_FORM("testp finite|infinite|number|notanumber|normal|subnormal f32|f64", {out(pred), T}, computes)
WS_FORM("copysign f32|f64", {out(T), T, T}, computes)
WS_FORM("add|sub|mul {<round>} {ftz} {sat} f32", {out(T), T, T}, computes)
WS_FORM("add|sub|mul {<round>} {ftz} f32x2", {out(T), T, T}, computes, {since("sm_100")})
WS_FORM("add|sub|mul {<round>} f64", {out(T), T, T}, computes)
WS_FORM("add|sub|mul {rn} {ftz} {sat} <half>", {out(T), T, T}, computes, {since("sm_53")})
WS_FORM("add|sub|mul {rn} <bfloat>", {out(T), T, T}, computes, {since("sm_90")})
WS_FORM("fma|mad <round> {ftz} {sat} f32", {out(T), T, T, T}, computes)
WS_FORM("fma|mad <round> f64", {out(T), T, T, T}, computes)
WS_FORM("fma <round> {ftz} f32x2", {out(T), T, T, T}, computes, {since("sm_100")})
WS_FORM("fma rn {ftz} {sat|relu} <half>", {out(T), T, T, T}, computes, {since("sm_53"), since("sm_80").with("relu")})
WS_FORM("fma <round> {relu} <bfloat>", {out(T), T, T, T}, computes, {since("sm_80")})
WS_FORM("fma rn oob {relu} <half>|<bfloat>", {out(T), T, T, T}, computes, {since("sm_90:8.1")})
WS_FORM("div approx|<round> {ftz} f32", {out(T), T, T}, computes)
WS_FORM("div.full {ftz} f32", {out(T), T, T}, computes)
WS_FORM("div <round> f64", {out(T), T, T}, computes)
WS_FORM("abs|neg {ftz} f32|<half>", {out(T), T}, computes,
        {since("sm_53:6.0").with("<half>"), since("sm_53:6.5").with("abs").with("<half>")})
WS_FORM("abs|neg f64|<bfloat>", {out(T), T}, computes, {since("sm_80").with("<bfloat>")})
WS_FORM("min|max {ftz} {NaN} {xorsign} {abs} f32|<half>|<bfloat>", {out(T), T, T}, computes,
        {never("ftz", "<bfloat>"), implies("xorsign", "abs"), implies("abs", "xorsign"),
         since("sm_80").with("NaN|<half>|<bfloat>"), since("sm_86:7.2").with("xorsign")})
WS_FORM("min|max {ftz} {NaN} {abs} f32", {out(T), T, T, T}, computes, {since("sm_100:8.8")})
WS_FORM("min|max f64", {out(T), T, T}, computes)
WS_FORM("rcp|sqrt approx|<round> {ftz} f32", {out(T), T}, approximates)
WS_FORM("sqrt <round> f64", {out(T), T}, approximates)
WS_FORM("rcp approx|<round> {ftz} f64", {out(T), T}, approximates, {implies("approx", "ftz")})
WS_FORM("rsqrt approx {ftz} f32|f64", {out(T), T}, approximates)
WS_FORM("sin|cos|lg2|ex2 approx {ftz} f32", {out(T), T}, approximates)
WS_FORM("sin|cos approx 2pi ftz f32", {out(T), T}, approximates, {since("sm_50:9.5")})
WS_FORM("ex2 approx <half>", {out(T), T}, approximates, {since("sm_75:7.0")})
WS_FORM("ex2 approx ftz <bfloat>", {out(T), T}, approximates, {since("sm_90")})
WS_FORM("tanh approx f32|<half>|<bfloat>", {out(T), T}, approximates, {since("sm_75:7.0"), since("sm_90").with("<bfloat>")})

// Floating point of mixed precision.
WS_FORM("add|sub {<round>} {sat} f32 f16|bf16", {out(T), U, T}, computes, {since("sm_100")})
WS_FORM("fma <round> {sat} f32 f16|bf16", {out(T), U, U, T}, computes, {since("sm_100")})
WS_FORM("add|sub {<round>} f32x2 f16x2|bf16x2 f32x2", {out(T), U, V}, computes, {since(rubin)})
WS_FORM("fma <round> f32x2 f16x2|bf16x2 f32x2 f32x2", {out(T), U, V, V}, computes, {since(rubin)})
WS_FORM("add|sub|mul rz ftz f16x2 f32x2 f32x2", {out(T), U, V}, computes, {since(rubin)})
WS_FORM("add|sub|mul rz bf16x2 f32x2 f32x2", {out(T), U, V}, computes, {since(rubin)})
WS_FORM("mul bf16x2 bf16x2 f16x2", {out(T), U, V}, computes, {since(rubin)})
WS_FORM("mul f16x2 f16x2 bf16x2", {out(T), U, V}, computes, {since(rubin)})
WS_SET("<four_narrow>", "e5m2x4|e4m3x4|e3m2x4|e2m3x4|e2m1x4|e2m1p4x4|ue8m0x4")
WS_FLOOR(with_narrow_arithmetic, "sm_100a:9.4 sm_103a:9.4")
WS_FORM("add|sub {rn} {satfinite} e5m2x4|e4m3x4 <four_narrow>", {out(T), U, T}, computes, {since(with_narrow_arithmetic)})
WS_FORM("mul {rn} {satfinite} e5m2x4|e4m3x4 <four_narrow> <four_narrow>", {out(T), U, V}, computes, {since(with_narrow_arithmetic)})
WS_FORM("fma {rn} {satfinite} e5m2x4|e4m3x4 <four_narrow> <four_narrow>", {out(T), U, V, T}, computes, {since(with_narrow_arithmetic)})

// Comparison and selection.
WS_SET("<order>", "eq|ne|lt|le|gt|ge")
WS_SET("<float_order>", "<order>|equ|neu|ltu|leu|gtu|geu|num|nan")
WS_SET("<unsigned_order>", "<order>|lo|ls|hi|hs")
WS_SET("<logic>", "and|or|xor")
WS_OPERANDS(compared, out(or_sink(maybe_predicate(pred))), T, T, with("<logic>", pred))
WS_FORM("setp eq|ne {<logic>} <bits>", {compared}, computes)
WS_FORM("setp <order> {<logic>} s16|s32|s64", {compared}, computes)
WS_FORM("setp <unsigned_order> {<logic>} u16|u32|u64", {compared}, computes)
WS_FORM("setp <float_order> {<logic>} {ftz} f32|f64", {compared}, computes, {never("ftz", "f64")})
WS_RULES(comparing_halves, since("sm_53").with("<half>"), since("sm_90").with("<bfloat>"), never("ftz", "<bfloat>"))
WS_FORM("setp <float_order> {<logic>} {ftz} f16|bf16", {out(pred), T, T, with("<logic>", reg(pred))}, computes, {comparing_halves})
WS_FORM("setp <float_order> {<logic>} {ftz} f16x2|bf16x2", {out(or_sink(and_predicate(pred))), T, T, with("<logic>", reg(pred))}, computes,
        {comparing_halves})
WS_OPERANDS(set, out(T), U, U, with("<logic>", reg(pred)))
WS_FORM("set eq|ne {<logic>} u32|s32|f32|f16|bf16 <bits>", {set}, computes, {comparing_halves})
WS_FORM("set <order> {<logic>} u32|s32|f32|f16|bf16 <int>", {set}, computes, {comparing_halves})
WS_FORM("set lo|ls|hi|hs {<logic>} u32|s32|f32|f16|bf16 u16|u32|u64", {set}, computes, {comparing_halves})
WS_FORM("set <float_order> {<logic>} {ftz} u32|s32|f32|f16|bf16 f32|f64", {set}, computes, {comparing_halves, never("ftz", "f64")})
WS_FORM("set <float_order> {<logic>} {ftz} f16|bf16|u16|s16|u32|s32 f16", {set}, computes,
        {comparing_halves, since("sm_53:6.5").with("<int>")})
WS_FORM("set <float_order> {<logic>} bf16|u16|s16|u32|s32 bf16", {set}, computes, {since("sm_90")})
WS_FORM("set <float_order> {<logic>} {ftz} f16x2|u32|s32 f16x2", {set}, computes, {since("sm_53"), since("sm_53:6.5").with("<int>")})
WS_FORM("set <float_order> {<logic>} bf16x2|u32|s32 bf16x2", {set}, computes, {since("sm_90")})
WS_FORM("set <unsigned_order> u8x4|u16x2", {out(T), T, T}, computes, {since(rubin)})
WS_FORM("set <order> s8x4|s16x2", {out(T), T, T}, computes, {since(rubin)})
WS_FORM("selp <word>", {out(T), T, T, pred}, moves)
WS_FORM("slct <word> s32", {out(T), T, T, U}, moves)
WS_FORM("slct {ftz} <word> f32", {out(T), T, T, U}, moves)

// Logic and shifts.
WS_FORM("and|or|xor pred|<bits>", {out(T), T, T}, computes)
WS_FORM("not pred|<bits>", {out(T), T}, computes)
WS_FORM("cnot <bits>", {out(T), T}, computes)
WS_FORM("lop3 b32", {out(T), T, T, T, constant(0, 255)}, computes, {since("sm_50:4.3")})
WS_FORM("lop3 or|and b32", {out(or_sink(and_predicate(T))), T, T, T, constant(0, 255), pred}, computes, {since("sm_70:8.2")})
WS_FORM("shf.l|shf.r clamp|wrap b32", {out(T), T, T, u32}, computes)
WS_FORM("shl <bits>", {out(T), T, u32}, computes)
WS_FORM("shr <bits>|<int>", {out(T), T, u32}, computes)
WS_FORM("prmt b32 {f4e|b4e|rc8|ecl|ecr|rc16}", {out(T), T, T, T}, moves)

// Moves. With vectors, mov also packs and unpacks.
WS_RULES(moving_128_bits, since("sm_70:8.3").with("b128"))
WS_FORM("mov pred|<word>|b128", {out(T), or_special(T)}, moves, {moving_128_bits})
WS_FORM("mov <bits>", {out(loose(T)), loose(T)}, moves)
WS_FORM("mov v2|v4 <word>", {out(or_sink(lanes(T))), lanes(T)}, moves, {never("v4", "<64>")})
WS_FORM("mov b16", {out(T), vector(b8, 2)}, moves)
WS_FORM("mov b16", {out(or_sink(vector(b8, 2))), or_special(T)}, moves)
WS_FORM("mov b32", {out(T), vector(b16, 2)}, moves)
WS_FORM("mov b32", {out(or_sink(vector(b16, 2))), or_special(T)}, moves)
WS_FORM("mov b32", {out(T), vector(b8, 4)}, moves)
WS_FORM("mov b32", {out(or_sink(vector(b8, 4))), or_special(T)}, moves)
WS_FORM("mov b64", {out(T), or_special(vector(b32, 2))}, moves)
WS_FORM("mov b64", {out(or_sink(vector(b32, 2))), or_special(T)}, moves)
WS_FORM("mov b64", {out(T), vector(b16, 4)}, moves)
WS_FORM("mov b64", {out(or_sink(vector(b16, 4))), or_special(T)}, moves)
WS_FORM("mov b128", {out(T), vector(b64, 2)}, moves, {moving_128_bits})
WS_FORM("mov b128", {out(or_sink(vector(b64, 2))), or_special(T)}, moves, {moving_128_bits})
WS_FORM("mov b128", {out(T), vector(b32, 4)}, moves, {moving_128_bits})
WS_FORM("mov b128", {out(or_sink(vector(b32, 4))), or_special(T)}, moves, {moving_128_bits})

// Conversions. An integer is saturated only where it may not fit.
WS_SET("<whole>", "rni|rzi|rmi|rpi")
WS_OPERANDS(converted, out(or_wider(T)), or_wider(U))
WS_OPERANDS(converted_integer, out(or_wider(T)), or_special(or_wider(U)))
WS_FORM("cvt <any_int> <any_int>", {converted_integer}, computes)
WS_FORM("cvt sat u8|u16|u32|u64 s8|s16|s32|s64", {converted_integer}, computes)
WS_FORM("cvt sat s8 u8|<int>", {converted_integer}, computes)
WS_FORM("cvt sat u8|s16 u16|u32|u64", {converted_integer}, computes)
WS_FORM("cvt sat u16|s32 u32|u64", {converted_integer}, computes)
WS_FORM("cvt sat u32|s64 u64", {converted_integer}, computes)
WS_FORM("cvt sat s16 s32|s64", {converted_integer}, computes)
WS_FORM("cvt sat s32 s64", {converted_integer}, computes)
WS_RULES(flushing, implies("ftz", "f32"))
WS_FORM("cvt <round> {ftz} {sat} f16|f32|f64 <any_int>", {converted}, computes, {flushing})
WS_FORM("cvt <whole> {ftz} {sat} <any_int> f16|f32|f64", {converted}, computes, {flushing})
WS_FORM("cvt {<whole>} {sat} f16 f16", {converted}, computes)
WS_FORM("cvt {<whole>} {ftz} {sat} f32 f32", {converted}, computes)
WS_FORM("cvt {<whole>} {sat} f64 f64", {converted}, computes)
WS_FORM("cvt {ftz} {sat} f32|f64 f16", {converted}, computes, {flushing})
WS_FORM("cvt {ftz} {sat} f64 f32", {converted}, computes)
WS_FORM("cvt <round> {sat} f16|f32 f64", {converted}, computes)
WS_FORM("cvt rn ftz {sat} f32 f64", {converted}, computes)
// ptxas expands these itself, and its expansion does not take a wider destination.
WS_FORM("cvt rz|rm|rp ftz {sat} f32 f64", {out(T), or_wider(U)}, computes)
WS_FORM("cvt <round> {ftz} {sat} f16 f32", {converted}, computes)
WS_FORM("cvt <round> bf16 <any_int>|f64", {out(T), U}, computes, {since("sm_90")})
WS_FORM("cvt <whole> <any_int> bf16", {out(T), U}, computes, {since("sm_90")})
WS_FORM("cvt {<whole>} bf16 bf16", {out(T), U}, computes, {since("sm_90")})
WS_FORM("cvt {<round>} {ftz} f32 bf16", {out(T), U}, computes, {since("sm_80:7.1"), since("sm_90").with("ftz")})
WS_FORM("cvt {<round>} f16|f64 bf16", {out(T), U}, computes, {since("sm_90")})
WS_FORM("cvt {<round>} bf16 f16", {out(T), U}, computes, {since("sm_90")})
WS_FORM("cvt <round> {ftz} bf16 f32", {out(T), U}, computes, {since("sm_80")})
WS_RULES(narrowing, since("sm_80").with("relu|f16x2|<bfloat>|tf32"), since("sm_70:8.1").with("satfinite"),
         since("sm_100a:8.7 sm_103a sm_107a").with("rs"), since(rubin).with("pzo"), never("pzo", "rs"))
WS_FORM("cvt rn|rz {relu} {satfinite} {pzo} f16 f32", {converted}, computes, {narrowing})
WS_FORM("cvt rn|rz {relu} {satfinite} {pzo} bf16|tf32 f32", {out(T), U}, computes,
        {narrowing, since("sm_90").with("tf32"), since("sm_100").with("tf32").with("satfinite")})
WS_FORM("cvt rna {satfinite} tf32 f32", {out(T), U}, computes, {narrowing})
WS_FORM("cvt rn|rz|rs {relu} {satfinite} {pzo} f16x2|bf16x2 f32", {out(T), U, U, with("rs", raw(b32))}, computes, {narrowing})
WS_FORM("cvt rs {relu} satfinite e4m3x4|e5m2x4|e2m1x4|e2m3x4|e3m2x4 f32", {out(T), vector(U, 4), raw(b32)}, computes, {narrowing})
WS_SET("<two_narrow>", "e4m3x2|e5m2x2|e2m1x2|e2m3x2|e3m2x2")
WS_OPERANDS(scales, with("scaled::n1::ue8m0", raw(b8)), with("scaled::n2::ue8m0", raw(b16)))
WS_RULES(two_narrow, since("sm_89:8.1 sm_90"), since(blackwell).without("e4m3x2|e5m2x2"), since(rubin).with("rz|pzo|scaled::n1::ue8m0"))
WS_FORM("cvt rn|rz satfinite {relu} {pzo} {scaled::n1::ue8m0} <two_narrow> f32", {out(T), U, U, scales}, computes, {two_narrow})
WS_FORM("cvt rn|rz satfinite {relu} {pzo} {scaled::n1::ue8m0} <two_narrow> f16x2|bf16x2", {out(T), U, scales}, computes,
        {two_narrow, since("sm_100f:9.1 sm_110f:9.1 sm_120f:9.1").with("bf16x2|e2m1x2|e2m3x2|e3m2x2")})
WS_FORM("cvt rn {relu} f16x2 <two_narrow>", {out(T), U}, computes, {two_narrow})
WS_FORM("cvt rn {relu} {satfinite} {scaled::n2::ue8m0} bf16x2 <two_narrow>", {out(T), U, scales}, computes,
        {since("sm_100f:9.2 sm_110f:9.2 sm_120f:9.2")})
WS_FORM("cvt rz|rp {satfinite} ue8m0x2 f32|bf16x2", {out(T), U, with("f32", U)}, computes, {since(blackwell)})
WS_FORM("cvt rn bf16x2 ue8m0x2", {out(T), U}, computes, {since(blackwell)})
WS_FLOOR(with_s2f6, "sm_100a:9.1 sm_103a:9.1 sm_107a sm_110a:9.1 sm_120a:9.1 sm_121a:9.1")
WS_FORM("cvt rn|rz satfinite {relu} {scaled::n2::ue8m0} s2f6x2 f32|bf16x2", {out(T), U, with("f32", U), scales}, computes,
        {since(with_s2f6), since(rubin).with("rz")})
WS_FORM("cvt rn {satfinite} {relu} {scaled::n2::ue8m0} bf16x2 s2f6x2", {out(T), U, scales}, computes, {since(with_s2f6)})
WS_FORM("cvt rn|rz|rp {satfinite} {scaled::n1::ue8m0} ue5m3x2 f32|f16x2|bf16x2", {out(T), U, with("f32", U), scales}, computes,
        {since(rubin), never("rp", "scaled::n1::ue8m0")})
WS_FORM("cvt rn f16x2 ue5m3x2", {out(T), U}, computes, {since(rubin)})
WS_FORM("cvt rn {satfinite} {scaled::n2::ue8m0} bf16x2 ue5m3x2", {out(T), U, scales}, computes, {since(rubin)})
WS_FORM("cvt.pack sat u16|s16 s32", {out(u32), s32, s32}, computes, {since("sm_72:6.5")})
WS_FORM("cvt.pack sat u8|s8|u4|s4|u2|s2 s32 b32", {out(u32), s32, s32, b32}, computes,
        {since("sm_72:6.5"), since("sm_75:6.5").without("u8|s8")})

// Addresses.
WS_SET("<window>", "global|const|local|param|param::entry|<shared>")
WS_FORM("cvta|cvta.to <window> u64", {out(T), T}, moves, {since("sm_70:7.7").with("<parameter>")})
WS_FORM("isspacep <window>", {out(pred), u64}, computes, {since("sm_70:7.7").with("<parameter>")})
WS_FORM("mapa {shared::cluster} u32|u64", {out(T), T, u32}, moves, {since("sm_90")})
WS_FORM("getctarank {shared::cluster} u32|u64", {out(u32), T}, computes, {since("sm_90")})

// Loads and stores. Hints to the caches, and accesses of 256 bits, are for global memory only.
WS_SET("<L1>", "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate")
WS_SET("<L2>", "L2::evict_normal|L2::evict_first|L2::evict_last")
WS_SET("<prefetch>", "L2::64B|L2::128B|L2::256B")
WS_SET("<not_global>", "const|local|<parameter>|<shared>")
WS_OPERANDS(policy, with("L2::cache_hint", b64))
WS_OPERANDS(loaded, out(or_sink(or_wider(loose(lanes(T))))), address, policy)
WS_OPERANDS(stored, address, or_wider(loose(lanes(T))), policy)
WS_RULES(accessing,
         never("<not_global>", "<L1>|<L2>|<prefetch>|L2::cache_hint"), never("v2|v4|v8", "b128"), never("v8", "<64>"),
         never("v8", "<32>", "<not_global>"), never("v4", "<64>", "<not_global>"),
         implies("<L2>", "v4|v8"), implies("<L2>", "<32>|<64>"), never("<L2>", "v4", "<32>"),
         since("sm_100:8.8").with("v8").with("<32>"), since("sm_100:8.8").with("v4").with("<64>"),
         since("sm_70").with("weak|relaxed|acquire|release"), since("sm_70:8.3").with("b128"),
         since("sm_70:8.4").with("b128").with("sys"), since("sm_50:9.1").with("volatile").with("local"))
WS_FORM("ld {weak} {global|<not_global>} {ca|cg|cs|lu|cv|<L1>} {<L2>} {L2::cache_hint} {<prefetch>} {v2|v4|v8} <data>|b128",
        {loaded}, reads, {accessing})
WS_FORM("ld global nc {ca|cg|cs|<L1>} {<L2>} {L2::cache_hint} {<prefetch>} {v2|v4|v8} <data>|b128", {loaded}, reads_constant, {accessing})
WS_FORM("ld {global} proxy::readonly <data>", {loaded}, reads_constant, {since("sm_90:9.4")})
WS_FORM("ld volatile {global|local|<shared>} {<L2>} {<prefetch>} {v2|v4|v8} <data>|b128", {loaded}, reads, {accessing})
WS_FORM("ld relaxed|acquire <scope> {global|<shared>} {<L1>} {<L2>} {L2::cache_hint} {<prefetch>} {v2|v4|v8} <data>|b128",
        {loaded}, reads, {accessing})
WS_FORM("ld mmio relaxed|acquire sys {global} <data>|b128", {loaded}, reads,
        {accessing, since("sm_70:8.2"), since("sm_70:9.3").with("acquire")})
WS_FORM("ldu {global} {v2|v4} <data>|b128", {loaded}, reads_constant, {accessing, never("v4", "<64>")})
WS_FORM("st {weak} {global|local|param|param::func|<shared>} {wb|cg|cs|wt|<L1>} {<L2>} {L2::cache_hint} {v2|v4|v8} <data>|b128",
        {stored}, writes, {accessing})
WS_FORM("st volatile {global|local|<shared>} {<L2>} {v2|v4|v8} <data>|b128", {stored}, writes, {accessing})
WS_FORM("st relaxed|release <scope> {global|<shared>} {<L1>} {<L2>} {L2::cache_hint} {v2|v4|v8} <data>|b128", {stored}, writes, {accessing})
WS_FORM("st mmio relaxed|release sys {global} <data>|b128", {stored}, writes,
        {accessing, since("sm_70:8.2"), since("sm_70:9.3").with("release")})
WS_FORM("st.async {weak} {shared::cluster} mbarrier::complete_tx::bytes {v2|v4} <32>|<64>|b128", {shared_address, loose(lanes(T)), shared_address}, writes,
        {since("sm_90:8.1"), since("sm_90:9.2").with("b128"), never("v4", "<64>"), never("v2|v4", "b128")})
WS_FORM("st.async {mmio} release gpu|sys {global} <data>", {address, T}, writes, {since("sm_100:8.7"), implies("mmio", "sys")})
WS_FORM("st.bulk {weak} {shared::cta}", {address, within(u64, 0, 16777216, 8), constant(0)}, writes, {since("sm_100")})
WS_FORM("st.bulk {weak} {shared::cta}", {address, reg(u32), constant(0)}, writes, {since("sm_100:9.0")})
WS_FORM("prefetch {global|local} L1|L2", {address}, hints)
WS_FORM("prefetch {global} L2::evict_last|L2::evict_normal", {address}, hints, {since("sm_80:7.4")})
WS_FORM("prefetch {global} L1::32B valid_addr", {address}, hints, {since("sm_90:9.4")})
WS_FORM("prefetch {const|param} tensormap", {address}, hints, {since("sm_90:8.0")})
WS_FORM("prefetchu L1", {address}, hints)
WS_FORM("applypriority {global} L2::evict_normal", {address, constant(128)}, hints, {since("sm_80:7.4")})
WS_FORM("discard {global} L2", {address, constant(128)}, starts, {since("sm_80:7.4")})
WS_FORM("createpolicy.fractional L2::evict_unchanged|<L2> {L2::evict_first|L2::evict_unchanged} b64",
        {out(b64), optional(fraction)}, computes, {since("sm_80:7.4")})
WS_FORM("createpolicy.range {global} L2::evict_unchanged|<L2> {L2::evict_first|L2::evict_unchanged} b64",
        {out(b64), address, u32, at_least_previous(u32)}, computes, {since("sm_80:7.4")})
WS_FORM("createpolicy.range.fabric L2::evict_unchanged|<L2> {L2::evict_first|L2::evict_unchanged} b64",
        {out(b64), endpoint, inside(b64), u32, at_least_previous(u32)}, computes, {since("sm_100:9.4")})
WS_FORM("createpolicy.cvt L2 b64", {out(b64), b64}, computes, {since("sm_80:7.4")})
WS_FORM("alloca u64", {out(T), T, optional(doubling(any_constant, 1, 1 << 23))}, controls.on(Unit::memory), {since("sm_52:7.3")})
WS_FORM("stacksave u64", {out(T)}, controls.on(Unit::memory), {since("sm_52:7.3")})
WS_FORM("stackrestore u64", {reg(T)}, controls.on(Unit::memory), {since("sm_52:7.3")})

// Atomics and reductions.
WS_SET("<atomic_order>", "relaxed|acquire|release|acq_rel")
WS_RULES(atomic,
         never("L2::cache_hint", "<shared>"), since("sm_60").with("cta|gpu|sys|f64"), since("sm_70").with("<atomic_order>"),
         since("sm_60:6.2").with("f16x2"), since("sm_70:6.3").with("f16|b16"), since("sm_90").with("<bfloat>"),
         since("sm_90:8.1").with("v2|v4|v8"), since("sm_90:8.3").with("b128"), since("sm_90:8.4").with("b128").with("sys"),
         since("sm_90:9.4").with("noftz").with("f32"), never("v8", "f32|f16x2|bf16x2"))
// Which types each operation has.
WS_SET("<operation>", "<logic>|add|inc|dec|min|max")
WS_RULES(integer_operation, implies("<logic>", "b32|b64"), implies("b32|b64", "<logic>|exch|cas"), implies("inc|dec", "u32"))
WS_OPERANDS(updated, out(or_sink(lanes(T))), address, lanes(T), policy)
WS_OPERANDS(reduced, address, lanes(T), policy)
WS_FORM("atom {<atomic_order>} {<scope>} {global|<shared>} <operation> {L2::cache_hint} b32|b64|<long>", {updated}, updates,
        {atomic, integer_operation, never("add", "s64")})
WS_FORM("atom {<atomic_order>} {<scope>} {global|<shared>} exch {L2::cache_hint} b32|b64|b128", {updated}, updates, {atomic})
WS_FORM("atom {<atomic_order>} {<scope>} {global|<shared>} cas <bits>|b128", {updated, T}, updates, {atomic})
WS_FORM("atom {<atomic_order>} {<scope>} {global|<shared>} add {noftz} {L2::cache_hint} f32|f64|<half>|<bfloat>", {updated}, updates,
        {atomic, implies("<half>|<bfloat>", "noftz"), never("noftz", "f64")})
WS_FORM("atom {<atomic_order>} {<scope>} {global} add|min|max {noftz} {L2::cache_hint} v2|v4|v8 f32|<half>|<bfloat>", {updated}, updates,
        {atomic, implies("<half>|<bfloat>", "noftz"), implies("f32", "add")})
WS_FORM("red {relaxed|release} {<scope>} {global|<shared>} <operation> {L2::cache_hint} b32|b64|<long>", {reduced}, updates,
        {atomic, integer_operation, never("add", "s64")})
WS_FORM("red {relaxed|release} {<scope>} {global|<shared>} add {noftz} {L2::cache_hint} f32|f64|<half>|<bfloat>", {reduced}, updates,
        {atomic, implies("<half>|<bfloat>", "noftz"), never("noftz", "f64")})
WS_FORM("red {relaxed|release} {<scope>} {global} add|min|max {noftz} {L2::cache_hint} v2|v4|v8 f32|<half>|<bfloat>", {reduced}, updates,
        {atomic, implies("<half>|<bfloat>", "noftz"), implies("f32", "add")})
WS_FORM("red.async relaxed cluster {shared::cluster} mbarrier::complete_tx::bytes <operation> b32|u32|s32|u64", {shared_address, T, shared_address},
        updates, {since("sm_90:8.1"), integer_operation, implies("u64", "add")})
WS_FORM("red.async {mmio} release gpu|sys {global} add <long>", {address, T}, updates, {since("sm_100:8.7"), implies("mmio", "sys")})

// Memory that is mapped on several GPUs. A vector has 32, 64 or 128 bits.
WS_SET("<packed_fp8>", "e4m3|e5m2|e4m3x2|e5m2x2|e4m3x4|e5m2x4")
WS_RULES(multimem,
         since("sm_90:8.1"), implies("relaxed|acquire|release", "<scope>"), implies("<scope>", "relaxed|acquire|release"),
         implies("f16|bf16|e4m3x2|e5m2x2|<fp8>", "v2|v4|v8"), never("v2", "<fp8>"), never("v8", "f32|f16x2|bf16x2|e4m3x4|e5m2x4"),
         never("v2|v4|v8", "f64"), since("sm_90:8.2").with("acc::f32"),
         since("sm_100f sm_100a sm_110f sm_120a sm_121a").with("<packed_fp8>"))
WS_FORM("multimem.ld_reduce {weak|relaxed|acquire} {<scope>} {global} <logic>|add|min|max b32|b64|<long>", {out(T), address}, reads,
        {multimem, integer_operation, never("add", "s64")})
WS_FORM("multimem.ld_reduce {weak|relaxed|acquire} {<scope>} {global} add|min|max {acc::f32|acc::f16} {v2|v4|v8} "
        "f32|f64|<half>|<bfloat>|<packed_fp8>", {out(lanes(T)), address}, reads,
        {multimem, implies("f32|f64|acc::f32|acc::f16", "add"), implies("acc::f32", "<half>|<bfloat>"), implies("acc::f16", "<packed_fp8>")})
WS_FORM("multimem.st {weak|relaxed|release} {<scope>} {global} b32|b64|<long>", {address, T}, writes, {multimem})
WS_FORM("multimem.st {weak|relaxed|release} {<scope>} {global} {v2|v4|v8} f32|f64|<half>|<bfloat>|<packed_fp8>", {address, lanes(T)},
        writes, {multimem})
WS_FORM("multimem.red {relaxed|release} {<scope>} {global} <logic>|add|min|max b32|b64|<long>", {address, T}, updates,
        {multimem, integer_operation, never("add", "s64")})
WS_FORM("multimem.red {relaxed|release} {<scope>} {global} add {v2|v4|v8} f32|f64|<half>|<bfloat>", {address, lanes(T)}, updates, {multimem})
WS_FORM("multimem.st.async release gpu|sys {global} <data>", {address, T}, writes, {since("sm_100:9.3")})
WS_FORM("multimem.red.async release gpu|sys {global} add u32|s32|u64", {address, T}, updates, {since("sm_100:9.3")})

// Warps.
WS_RULES(synchronous, since("sm_50:6.0").with("sync"), since("sm_50 !sm_70").without("sync"))
WS_FORM("shfl {sync} up|down|bfly|idx b32", {out(maybe_predicate(T)), T, T, T, with("sync", b32)}, exchanges.on(Unit::move), {synchronous})
WS_FORM("vote {sync} all|any|uni pred", {out(T), pred, with("sync", u32)}, exchanges, {synchronous})
WS_FORM("vote {sync} ballot b32", {out(T), pred, with("sync", u32)}, exchanges, {synchronous})
WS_FORM("match any sync b32|b64", {out(b32), T, u32}, exchanges, {since("sm_70")})
WS_FORM("match all sync b32|b64", {out(or_sink(maybe_predicate(b32))), T, u32}, exchanges, {since("sm_70")})
WS_FORM("activemask b32", {out(T)}, exchanges, {since("sm_50:6.2")})
WS_FORM("redux sync add|min|max u32|s32", {out(T), T, u32}, exchanges, {since("sm_80")})
WS_FORM("redux sync <logic> b32", {out(b32), b32, u32}, exchanges, {since("sm_80")})
WS_FORM("redux sync min|max {abs} {NaN} f32", {out(T), T, u32}, exchanges, {since("sm_100f sm_100a")})
WS_FORM("elect sync", {out(or_sink(and_predicate(b32))), u32}, exchanges, {since("sm_90:8.0")})

// Barriers and fences.
WS_OPERANDS(barrier_and_count, within(u32, 0, 15), optional(within(u32, 0, unlimited, 32)))
WS_RULES(of_the_block, since("sm_50:6.0").with("barrier"), since("sm_50:7.8").with("cta"), implies("aligned", "barrier"))
WS_FORM("bar|bar.cta|barrier|barrier.cta sync {aligned}", {barrier_and_count}, synchronizes.together(), {of_the_block})
WS_FORM("bar.arrive|bar.cta.arrive|barrier.arrive|barrier.cta.arrive {aligned}", {within(u32, 0, 15), within(u32, 32, unlimited, 32)},
        synchronizes.together(), {of_the_block})
WS_FORM("bar.red|bar.cta.red|barrier.red|barrier.cta.red popc {aligned} u32", {out(T), barrier_and_count, pred},
        synchronizes.together(), {of_the_block})
WS_FORM("bar.red|bar.cta.red|barrier.red|barrier.cta.red and|or {aligned} pred", {out(T), barrier_and_count, pred},
        synchronizes.together(), {of_the_block})
WS_FORM("bar.warp sync", {u32}, synchronizes.together(), {since("sm_50:6.0")})
WS_FORM("barrier.cluster.arrive {release|relaxed} {aligned}", {}, synchronizes.together(), {since("sm_90:8.0").with("release|relaxed")})
WS_FORM("barrier.cluster.wait {acquire} {aligned}", {}, synchronizes.together(), {since("sm_90:8.0").with("acquire")})
WS_FORM("membar cta|gl|sys", {}, fences)
WS_FORM("membar.proxy alias", {}, fences, {since("sm_60:7.5")})
WS_FORM("fence {sc|acq_rel|acquire|release} <scope>", {}, fences, {since("sm_70"), since("sm_90:8.6").with("acquire|release")})
WS_FORM("fence mbarrier_init release cluster", {}, fences, {since("sm_90:8.0")})
WS_FORM("fence|fence.proxy.async::generic acquire sync_restrict::shared::cluster cluster", {}, fences, {since("sm_90:8.6")})
WS_FORM("fence|fence.proxy.async::generic release sync_restrict::shared::cta cluster", {}, fences, {since("sm_90:8.6")})
WS_FORM("fence.proxy.async::generic release sync_restrict::shared::cluster::read cta|cluster", {}, fences, {since("sm_90:9.4")})
WS_FORM("fence alias sync_restrict::read release sys", {}, fences, {since("sm_90:9.5")})
WS_FORM("fence.proxy alias", {}, fences, {since("sm_70:7.5")})
WS_FORM("fence.proxy alias acquire|release sys", {}, fences, {since("sm_90:9.4")})
WS_FORM("fence.proxy async {global|shared::cta|shared::cluster}", {}, fences, {since("sm_90:8.0")})
WS_FORM("fence.proxy.tensormap::generic release <scope>", {}, fences, {since("sm_90:8.3")})
WS_FORM("fence.proxy.tensormap::generic acquire <scope>", {address, constant(128)}, fences, {since("sm_90:8.3")})
WS_FORM("fence.proxy.fabric::fabric|fence.proxy.fabric::generic|fence.proxy.generic::fabric alias acquire|release sys", {}, fences,
        {since("sm_100:9.3")})
WS_FORM("griddepcontrol wait", {}, synchronizes, {since("sm_90")})
WS_FORM("griddepcontrol launch_dependents", {}, starts.on(Unit::sync), {since("sm_90")})
WS_FORM("clusterlaunchcontrol.try_cancel.async {shared::cta} mbarrier::complete_tx::bytes {multicast::cluster::all} b128",
        {address, address}, starts.on(Unit::sync), {since("sm_100"), since(blackwell).with("multicast::cluster::all")})
WS_FORM("clusterlaunchcontrol.query_cancel is_canceled pred b128", {out(T), U}, computes.on(Unit::sync), {since("sm_100")})
WS_FORM("clusterlaunchcontrol.query_cancel get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z b32 b128", {out(T), U},
        computes.on(Unit::sync), {since("sm_100")})
WS_FORM("clusterlaunchcontrol.query_cancel get_first_ctaid v4 b32 b128", {out(or_sink(lanes(T))), U}, computes.on(Unit::sync),
        {since("sm_100")})

// Barrier objects. An order and a scope come together or not at all.
WS_SET("<layout>", "layout::v0|layout::v1")
WS_RULES(mbarrier,
         since("sm_80"), implies("acquire|release|relaxed", "cta|cluster"), implies("cta|cluster", "acquire|release|relaxed"),
         since("sm_80:7.1").with("parity"), since("sm_90").with("try_wait"), since("sm_80:8.0").with("acquire|release"),
         since("sm_90:8.0").with("expect_tx|complete_tx|relaxed|cluster|shared::cluster"),
         since("sm_90:9.3").with("<layout>|phase_type::primary|phase_type::conditional"),
         implies("multicast::cluster::32b", "shared::cluster"))
WS_RULES(arriving_or_waiting, mbarrier, since("sm_90:8.6").with("relaxed"))
WS_OPERANDS(count, within(u32, 1, (1 << 20) - 1))
WS_OPERANDS(blocks, with("multicast::cluster|multicast::cluster::16b", within(b16, 0, 0xffff)),
            with("multicast::cluster::32b", within(b32, 0, 0xffffffff)))
WS_OPERANDS(phase, within(u32, 0, 1))
WS_FORM("mbarrier.init {<layout>} {<own_shared>} b64", {address, count}, prepares, {mbarrier})
WS_FORM("mbarrier.inval {<own_shared>} b64", {address}, prepares, {mbarrier})
WS_FORM("mbarrier.expect_tx|mbarrier.complete_tx {relaxed} {cta|cluster} {<shared>} {multicast::cluster::32b} b64",
        {address, u32, blocks}, prepares, {mbarrier})
WS_FORM("mbarrier.arrive|mbarrier.arrive_drop {release|relaxed} {cta|cluster} {<own_shared>} b64",
        {out(or_sink(b64)), address, optional(needing("sm_90", within(u32, 1, unlimited)))}, synchronizes, {arriving_or_waiting})
WS_FORM("mbarrier.arrive.expect_tx|mbarrier.arrive_drop.expect_tx {release|relaxed} {cta|cluster} {<own_shared>} b64",
        {out(or_sink(b64)), address, u32}, synchronizes, {arriving_or_waiting})
WS_FORM("mbarrier.arrive|mbarrier.arrive_drop {release|relaxed} {cta|cluster} shared::cluster {multicast::cluster::32b} b64",
        {sink, address, optional(within(u32, 1, unlimited)), blocks}, synchronizes, {arriving_or_waiting})
WS_FORM("mbarrier.arrive.expect_tx|mbarrier.arrive_drop.expect_tx {release|relaxed} {cta|cluster} shared::cluster {multicast::cluster::32b} b64",
        {sink, address, u32, blocks}, synchronizes, {arriving_or_waiting})
WS_FORM("mbarrier.arrive|mbarrier.arrive_drop noComplete {release} {cta} {<own_shared>} b64",
        {out(or_sink(b64)), address, within(u32, 1, unlimited)}, synchronizes, {mbarrier})
WS_OPERANDS(time_limit, with("try_wait", optional(u32)))
WS_FORM("mbarrier.test_wait|mbarrier.try_wait {acquire|relaxed} {cta|cluster} {<own_shared>} b64",
        {out(pred), address, b64, time_limit}, synchronizes, {arriving_or_waiting})
WS_FORM("mbarrier.test_wait.parity|mbarrier.try_wait.parity {phase_type::conditional} {acquire|relaxed} {cta|cluster} {<own_shared>} b64",
        {out(pred), address, phase, time_limit}, synchronizes, {arriving_or_waiting})
WS_OPERANDS(reported, out(maybe_predicate(pred)), optional(out(b8)))
WS_FORM("mbarrier.test_wait|mbarrier.try_wait phase_type::primary {acquire|relaxed} {cta|cluster} {<own_shared>} b64",
        {reported, address, b64, time_limit}, synchronizes, {arriving_or_waiting})
WS_FORM("mbarrier.test_wait.parity|mbarrier.try_wait.parity phase_type::primary {acquire|relaxed} {cta|cluster} {<own_shared>} b64",
        {reported, address, phase, time_limit}, synchronizes, {arriving_or_waiting})
WS_FORM("mbarrier.check_layout <layout> {<own_shared>} b64", {out(pred), address}, prepares, {mbarrier})
WS_FORM("mbarrier.pending_count {layout::v0} b64", {out(u32), b64}, computes.on(Unit::sync), {mbarrier})

// Asynchronous copies.
WS_FORM("cp.async ca|cg <own_shared> global {L2::cache_hint} {<prefetch>}",
        {address, second_address, with("ca", doubling(any_constant, 4, 16)), with("cg", constant(16)),
         optional(at_most_previous(within(u32, 0, 16))), policy}, starts, {since("sm_80")})
WS_FORM("cp.async ca|cg <own_shared> global {L2::cache_hint} {<prefetch>}",
        {address, second_address, with("ca", doubling(any_constant, 4, 16)), with("cg", constant(16)), reg(pred), policy}, starts,
        {since("sm_80:7.5")})
WS_OPERANDS(pending_groups, constant(0, 2147483647))
WS_FORM("cp.async.commit_group", {}, enqueues, {since("sm_80")})
WS_FORM("cp.async.wait_all", {}, synchronizes.on(Unit::memory), {since("sm_80")})
WS_FORM("cp.async.wait_group", {pending_groups}, synchronizes.on(Unit::memory), {since("sm_80")})
WS_FORM("cp.async.mbarrier.arrive {noinc} {<own_shared>} b64", {shared_address}, starts, {since("sm_80"), since("sm_80:7.8").with("shared::cta")})

// Bulk copies. One with an order has a scope, and moves 16 bytes at a time.
WS_SET("<multicast>", "multicast::cluster|multicast::cluster::16b|multicast::cluster::32b")
WS_SET("<report>", "mbarrier::report::disabled|mbarrier::report::validity::per_element::ff|"
       "mbarrier::report::validity::per_16bytes::8|mbarrier::report::validity::per_16bytes::80|"
       "mbarrier::report::validity::per_16bytes::8000|mbarrier::report::validity::per_16bytes::80000000")
WS_OPERANDS(bulk_size, within(u32, 0, (1 << 20) - 16, 16))
WS_RULES(bulk, since("sm_90:8.0"), since(rubin).with("<report>"), since("sm_100").with("cp_mask"),
         implies("relaxed", "<scope>"), implies("<scope>", "relaxed"), since("sm_90:9.3").with("weak|relaxed"))
WS_RULES(bulk_copy, bulk, implies("relaxed", "b128"), implies("b128", "relaxed"))
WS_FORM("cp.async.bulk.commit_group", {}, enqueues, {bulk})
WS_FORM("cp.async.bulk.wait_group {read|sync_restrict::proxy::async}", {pending_groups}, synchronizes.on(Unit::memory),
        {bulk, since("sm_90:9.5").with("sync_restrict::proxy::async")})
WS_FORM("cp.async.bulk {weak|relaxed} {<scope>} shared::cta global mbarrier::complete_tx::bytes {<report>} {L2::cache_hint} {ignore_oob} {b128}",
        {address, second_address, bulk_size, with("ignore_oob", within(u32, 0, 15)), with("ignore_oob", within(u32, 0, 15)), address, policy},
        starts, {bulk_copy, since("sm_90:8.6"), since("sm_90:9.2").with("ignore_oob"), never("ignore_oob", "<report>")})
WS_FORM("cp.async.bulk {weak|relaxed} {<scope>} shared::cluster global mbarrier::complete_tx::bytes {<report>} {<multicast>} {L2::cache_hint} {b128}",
        {address, second_address, bulk_size, address, blocks, policy}, starts,
        {bulk_copy, since("sm_90a sm_100f sm_100a sm_110f").with("relaxed")})
WS_FORM("cp.async.bulk {weak|relaxed} {cta|cluster} shared::cluster shared::cta mbarrier::complete_tx::bytes {b128}",
        {address, second_address, bulk_size, address}, starts, {bulk_copy})
WS_FORM("cp.async.bulk {weak|relaxed} {<scope>} global shared::cta bulk_group {L2::cache_hint} {cp_mask} {b128}",
        {address, second_address, bulk_size, policy, with("cp_mask", b16)}, starts, {bulk_copy})
WS_FORM("multimem.cp.async.bulk {weak|relaxed} {<scope>} global shared::cta bulk_group {cp_mask} {b128}",
        {address, second_address, bulk_size, with("cp_mask", b16)}, starts, {bulk_copy, since("sm_90:9.1")})
WS_FORM("cp.async.bulk.prefetch L2 global {L2::cache_hint|L2::evict_last}", {address, bulk_size, policy}, hints,
        {bulk, since(rubin).with("L2::evict_last")})
WS_FORM("applypriority.async.bulk {global} bulk_group L2::evict_normal", {address, bulk_size}, hints, {since(rubin)})
WS_RULES(bulk_reduction, bulk, integer_operation, never("add", "s64"), implies("f32|f64|noftz", "add"),
         implies("noftz", "f16|bf16|f32"), implies("f16|bf16", "noftz|min|max"), since("sm_90:9.4").with("noftz").with("f32"))
WS_FORM("cp.reduce.async.bulk {relaxed} {cta|cluster} shared::cluster shared::cta mbarrier::complete_tx::bytes <operation> b32|u32|s32|u64",
        {address, second_address, bulk_size, address}, updates, {bulk_reduction, implies("u64", "add")})
WS_FORM("cp.reduce.async.bulk {relaxed} {<scope>} global shared::cta bulk_group {L2::cache_hint} <operation> {noftz} <32>|<64>|f16|bf16",
        {address, second_address, bulk_size, policy}, updates, {bulk_reduction})
WS_FORM("multimem.cp.reduce.async.bulk {relaxed} {<scope>} global shared::cta bulk_group <operation> {noftz} <32>|<64>|f16|bf16",
        {address, second_address, bulk_size}, updates, {bulk_reduction, since("sm_90:9.1")})

// Copies through a tensor map, whose address, sizes and strides the instruction may override.
WS_SET("<im2col>", "im2col|im2col::w|im2col::w::128")
WS_SET("<new_shape>", "override::global_dim|override::global_dim_stride")
WS_OPERANDS(new_shape, with("<new_shape>", inside(per_dimension(b16))),
            with("override::global_dim_stride", inside(per_dimension<-1>(b32))), with("override::global_dim_stride", inside(b16)))
WS_OPERANDS(tensor, handle, with("override::global_address", inside(b64)), new_shape, tensor_coordinates)
WS_OPERANDS(im2col_offsets, with("im2col", per_dimension<-2>(u16)), with("im2col::w|im2col::w::128", vector(u16, 2)))
WS_RULES(tensor_modes,
         bulk, implies("tile::gather4|tile::scatter4", "2d"), never("<im2col>|im2col_no_offs|im2col_no_offs::w", "1d|2d"),
         since(with_tensor_memory).with("<cta_group>|im2col::w::128|tile::scatter4"), since("sm_100").with("tile::gather4|im2col::w"),
         since(with_tensor_memory).with("tile::gather4|im2col::w").without("shared::cta"),
         since(rubin).with("override::global_address|im2col_no_offs::w|<L2>"), implies("<new_shape>", "override::global_address"),
         implies("override::global_dim", "1d"), never("override::global_dim_stride", "1d"),
         never("<new_shape>", "<im2col>|im2col_no_offs|im2col_no_offs::w|tile::gather4|tile::scatter4"))
WS_FORM("cp.async.bulk.tensor <dimensions> shared::cta|shared::cluster global {tile|tile::gather4|<im2col>} mbarrier::complete_tx::bytes "
        "{<multicast>} {<cta_group>} {L2::cache_hint} {<report>} {override::global_address} {<new_shape>}",
        {address, tensor, address, im2col_offsets, blocks, policy}, starts,
        {tensor_modes, never("<multicast>", "shared::cta"), never("multicast::cluster|multicast::cluster::16b", "<new_shape>"),
         since("sm_90:8.6").with("shared::cta")})
WS_FORM("cp.async.bulk.tensor <dimensions> global shared::cta {tile|tile::scatter4|im2col_no_offs|im2col_no_offs::w} bulk_group "
        "{L2::cache_hint} {override::global_address} {<new_shape>}", {tensor, second_address, policy}, starts, {tensor_modes})
WS_FORM("cp.reduce.async.bulk.tensor <dimensions> global shared::cta <operation> {tile|im2col_no_offs|im2col_no_offs::w} bulk_group "
        "{L2::cache_hint} {override::global_address} {<new_shape>}", {tensor, second_address, policy}, updates, {tensor_modes})
WS_FORM("cp.async.bulk.prefetch.tensor <dimensions> L2 global {tile|tile::gather4|<im2col>} {L2::cache_hint|L2::evict_last} "
        "{override::global_address} {<new_shape>}", {tensor, im2col_offsets, policy}, hints, {tensor_modes})
WS_FORM("applypriority.async.bulk.tensor <dimensions> {global} bulk_group {tile|tile::gather4|<im2col>} L2::evict_normal "
        "{override::global_address} {<new_shape>}", {tensor, im2col_offsets}, hints, {tensor_modes})
WS_SET("<allocation>", "alloc_small|alloc_large")
WS_RULES(replacing, since(hopper_and_blackwell), since("sm_90:8.3"), since("sm_90:9.5").with("<allocation>|alloc_same|query"))
WS_FORM("tensormap.replace tile global_address {<allocation>|alloc_same} {global|shared::cta} b1024 b64", {address, T}, starts, {replacing})
WS_FORM("tensormap.replace tile <allocation> {global|shared::cta} b1024", {address}, starts, {replacing})
WS_FORM("tensormap.replace tile rank {global|shared::cta} b1024 b32", {address, T}, starts, {replacing})
WS_FORM("tensormap.replace tile box_dim|global_dim|element_stride {global|shared::cta} b1024 b32", {address, constant(0, 4), T}, starts, {replacing})
WS_FORM("tensormap.replace tile global_stride {global|shared::cta} b1024 b64", {address, constant(0, 4), T}, starts, {replacing})
WS_FORM("tensormap.replace tile elemtype|interleave_layout|swizzle_mode|swizzle_atomicity|fill_mode {global|shared::cta} b1024 b32",
        {address, with("elemtype", constant(0, 12)), with("interleave_layout", constant(0, 2)),
         with("swizzle_mode|swizzle_atomicity", constant(0, 3)), with("fill_mode", constant(0, 1))}, starts,
        {replacing, since(blackwell).with("swizzle_atomicity")})
WS_FORM("tensormap.replace tile elemtype {global|shared::cta} b1024 b32", {address, constant(13, 15)}, starts,
        {since("sm_100f sm_100a:8.7 sm_110f sm_120f sm_120a")})
WS_FORM("tensormap.replace tile swizzle_mode {global|shared::cta} b1024 b32", {address, constant(4)}, starts, {since("sm_103a sm_107a")})
WS_FORM("tensormap.query.alloc_class_large {global} b1024", {out(pred), address}, reads, {replacing})
// Here alone, ptxas wants a shared address in 64 bits.
WS_FORM("tensormap.query.alloc_class_large shared::cta b1024", {out(pred), handle}, reads, {replacing})
WS_FORM("tensormap.cp_fenceproxy global shared::cta tensormap::generic release <scope> sync aligned",
        {address, second_address, constant(128)}, fences.on(Unit::memory).together(), {since("sm_90:8.3")})

// The fabric between machines. Its addresses are an endpoint and an offset.
WS_OPERANDS(remote, endpoint, inside(b64), with("counted::bytes", inside(b64)))
WS_OPERANDS(remote_tensor, handle, inside(b32), inside(b64), with("counted::bytes", inside(b64)), new_shape, tensor_coordinates)
WS_RULES(fabric, since("sm_100:9.3"), never("counted::bytes", "cp_mask"))
WS_FORM("fabric.try_get.async shared::cta mbarrier::complete_tx::bytes mbarrier::report::fabric {L2::cache_hint} relaxed sys b128",
        {address, remote, bulk_size, address, policy}, starts, {fabric})
WS_FORM("fabric.try_put.async {multimem} shared::cta mbarrier::complete_tx::16B mbarrier::report::fabric {counted::bytes} {cp_mask} "
        "{L2::cache_hint} relaxed sys b128", {remote, address, bulk_size, address, with("cp_mask", b16), policy}, starts, {fabric})
WS_FORM("fabric.try_red.async {multimem} shared::cta mbarrier::complete_tx::16B mbarrier::report::fabric {counted::bytes} "
        "{L2::cache_hint} relaxed sys <logic>|add|min|max <32>|<64>|f16|bf16", {remote, address, bulk_size, address, policy}, updates,
        {fabric, integer_operation, never("add", "s32|s64"), implies("f32|f64", "add")})
WS_FORM("fabric.try_pullred.async multimem shared::cta mbarrier::complete_tx::bytes mbarrier::report::fabric relaxed sys "
        "<logic>|add|min|max {acc::f16|acc::f32} <32>|b64|u64|s64|f16|bf16|<fp8> sync",
        {address, remote, bulk_size, address, constant(0xffffffff)}, starts.together(),
        {fabric, integer_operation, never("add", "s32|s64"), implies("f32|acc::f16|acc::f32", "add"), implies("acc::f16", "<fp8>"),
         implies("acc::f32", "f16|bf16"), implies("add", "acc::f16").with("<fp8>"), since(blackwell).with("<fp8>")})
WS_FORM("fabric.try_atom.async shared::cta mbarrier::complete_tx::16B mbarrier::report::fabric {L2::cache_hint} relaxed sys "
        "<logic>|add|min|max|exch|cas b32|b64|b128|u32|u64|f32|f64|f16x2|bf16x2", {remote, address, address, address, policy}, updates,
        {since("sm_100:9.4"), implies("<logic>", "b32|b64"), implies("b32|b64|b128", "<logic>|exch|cas"),
         implies("exch|cas", "b32|b64|b128"), implies("f32|f64", "add")})
WS_FORM("fabric.try_get.async.tensor <dimensions> shared::cta {tile} mbarrier::complete_tx::bytes mbarrier::report::fabric "
        "override::global_address {<new_shape>} {L2::cache_hint} relaxed sys b128", {address, remote_tensor, address, policy}, starts,
        {tensor_modes})
WS_FORM("fabric.try_put.async.tensor <dimensions> {multimem} shared::cta {tile} mbarrier::complete_tx::16B mbarrier::report::fabric "
        "{counted::bytes} override::global_address {<new_shape>} {L2::cache_hint} relaxed sys b128",
        {remote_tensor, address, bulk_size, address, policy}, starts, {tensor_modes})
WS_FORM("fabric.try_red.async.tensor <dimensions> {multimem} shared::cta {tile} mbarrier::complete_tx::16B mbarrier::report::fabric "
        "{counted::bytes} override::global_address {<new_shape>} {L2::cache_hint} relaxed sys <logic>|add|min|max",
        {remote_tensor, address, bulk_size, address, policy}, updates, {tensor_modes})
WS_FORM("fabric.submit {op_restrict::fetching}", {}, enqueues, {fabric})
WS_FORM("fabric.submit.commit_group", {}, enqueues, {since("sm_100:9.5")})
WS_FORM("fabric.wait sync_restrict::reads", {}, synchronizes.on(Unit::memory), {fabric})
WS_FORM("fabric.wait sync_restrict::read", {pending_groups}, synchronizes.on(Unit::memory), {since("sm_100:9.5")})

// Warp matrices.
WS_FORM("ldmatrix sync aligned m8n8 x1|x2|x4 {trans} {<own_shared>} b16", {out(tiles), address}, reads.together(), {since("sm_75:6.5")})
WS_FORM("ldmatrix sync aligned m16n16 x1|x2 trans {<own_shared>} b8", {out(tiles), address}, reads.together(), {since(blackwell)})
WS_FORM("ldmatrix sync aligned m16n16 x1|x2 trans {<own_shared>} b8x16 b6x16_p32|b4x16_p64", {out(tiles), address}, reads.together(),
        {since(blackwell)})
WS_FORM("ldmatrix sync aligned m8n16 x1|x2|x4 {<own_shared>} b8x16 b6x16_p32|b4x16_p64", {out(tiles), address}, reads.together(),
        {since(blackwell)})
WS_FORM("ldmatrix sync aligned m8n16 x1|x2|x4 {<own_shared>} s8 s4", {out(tiles), address}, reads.together(),
        {since(hopper_and_blackwell), since("sm_90:9.4")})
WS_FORM("stmatrix sync aligned m8n8 x1|x2|x4 {trans} {<own_shared>} b16", {address, tiles}, writes.together(), {since("sm_90")})
WS_FORM("stmatrix sync aligned m16n8 x1|x2|x4 trans {<own_shared>} b8", {address, tiles}, writes.together(), {since(blackwell)})
WS_FORM("movmatrix sync aligned m8n8 trans b16", {out(b32), reg(b32)}, moves.together(), {since("sm_75:7.8")})
WS_SET("<narrow>", "<fp8>|e3m2|e2m3|e2m1")
WS_SET("<sparse>", "sp|sp::ordered_metadata")
WS_FLOOR(sm_120_family, "sm_120f sm_120a")
WS_OPERANDS(product, out(D), A, B, C)
WS_OPERANDS(block_scales, reg(b32), scale_selectors<2>, reg(b32), scale_selectors<4>)
WS_RULES(mma,
         since("sm_70:6.4"), since("sm_75:6.5").without("m8n8k4"), since("sm_75:7.0").with("m8n8k128"),
         since("sm_80").with("bf16|tf32|f64|m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256"), since("sm_80:7.1").with("and|sp"),
         since("sm_90").with("f64").without("m8n8k4"), since("sm_80:8.5").with("sp::ordered_metadata"),
         since("sm_89:8.4").with("<fp8>"), since("sm_89:8.7").with("<fp8>").with("f16|m16n8k16"),
         since("sm_100f sm_110f sm_120f sm_120a").with("kind::f8f6f4"), since(sm_120_family).with("e3m2|e2m3|e2m1|block_scale"),
         implies("e3m2|e2m3|e2m1", "kind::f8f6f4|block_scale"))
WS_RULES(four_bit_scales,
         implies("kind::mxf4nvf4", "scale_vec::2X|scale_vec::4X"), implies("scale_vec::4X", "kind::mxf4nvf4"),
         implies("ue4m3", "scale_vec::4X"), since("sm_120:9.1").with("scale_vec::4X").with("ue8m0"))
WS_FORM("mma sync aligned m8n8k4 row|col row|col f32 f16 f16 f32|f16", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m8n8k4 row|col row|col f16 f16 f16 f16", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m16n8k8|m16n8k16 row col f16 f16 f16 f16", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m16n8k8|m16n8k16 row col f32 f16|bf16 f16|bf16 f32", {product}, multiplies, {mma, never("f16", "bf16")})
WS_FORM("mma sync aligned m16n8k4|m16n8k8 row col f32 tf32 tf32 f32", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m8n8k4|m16n8k4|m16n8k8|m16n8k16 row col {<round>} f64 f64 f64 f64", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m16n8k16|m16n8k32 row col {kind::f8f6f4} f32|f16 <narrow> <narrow> f32|f16", {product}, multiplies,
        {mma, never("f32", "f16"), implies("kind::f8f6f4", "m16n8k32")})
WS_FORM("mma sync aligned m8n8k16|m16n8k16|m16n8k32 row col {satfinite} s32 s8|u8 s8|u8 s32", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m8n8k32|m16n8k32|m16n8k64 row col {satfinite} s32 s4|u4 s4|u4 s32", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m8n8k128|m16n8k128|m16n8k256 row col s32 b1 b1 s32 xor|and popc", {product}, multiplies, {mma})
WS_FORM("mma sync aligned m16n8k32 row col kind::mxf8f6f4 block_scale {scale_vec::1X} f32 <narrow> <narrow> f32 ue8m0",
        {product, block_scales}, multiplies, {mma})
WS_FORM("mma sync aligned m16n8k64 row col kind::mxf4|kind::mxf4nvf4 block_scale {scale_vec::2X|scale_vec::4X} f32 e2m1 e2m1 f32 ue8m0|ue4m3",
        {product, block_scales}, multiplies, {mma, four_bit_scales})
WS_OPERANDS(sparse_halves, product, reg(b32), with("m16n8k16", constant(0, 3)), with("m16n8k32", constant(0, 1)))
WS_FORM("mma <sparse> sync aligned m16n8k16|m16n8k32 row col f16 f16 f16 f16", {sparse_halves}, multiplies, {mma})
WS_FORM("mma <sparse> sync aligned m16n8k16|m16n8k32 row col f32 f16|bf16 f16|bf16 f32", {sparse_halves}, multiplies, {mma, never("f16", "bf16")})
WS_FORM("mma <sparse> sync aligned m16n8k8|m16n8k16 row col f32 tf32 tf32 f32",
        {product, reg(b32), with("m16n8k8", constant(0, 3)), with("m16n8k16", constant(0, 1))}, multiplies, {mma})
WS_FORM("mma <sparse> sync aligned m16n8k64 row col f32 <fp8> <fp8> f32", {product, reg(b32), constant(0)}, multiplies, {mma})
WS_FORM("mma <sparse> sync aligned m16n8k32|m16n8k64 row col {satfinite} s32 s8|u8 s8|u8 s32",
        {product, reg(b32), with("m16n8k32", constant(0, 1)), with("m16n8k64", constant(0))}, multiplies, {mma})
WS_FORM("mma <sparse> sync aligned m16n8k64|m16n8k128 row col {satfinite} s32 s4|u4 s4|u4 s32",
        {product, reg(b32), with("m16n8k64", constant(0, 1)), with("m16n8k128", constant(0))}, multiplies, {mma})
WS_FORM("mma sp::ordered_metadata sync aligned m16n8k64 row col kind::f8f6f4 f32|f16 <narrow> <narrow> f32|f16",
        {product, reg(b32), constant(0)}, multiplies, {mma, never("f32", "f16"), since(sm_120_family).with("f16")})
WS_FORM("mma sp::ordered_metadata sync aligned m16n8k64 row col kind::mxf8f6f4 block_scale {scale_vec::1X} f32 <narrow> <narrow> f32 ue8m0",
        {product, reg(b32), constant(0), block_scales}, multiplies, {mma})
WS_FORM("mma sp::ordered_metadata sync aligned m16n8k128 row col kind::mxf4|kind::mxf4nvf4 block_scale {scale_vec::2X|scale_vec::4X} "
        "f32 e2m1 e2m1 f32 ue8m0|ue4m3", {product, reg(b32), constant(0), block_scales}, multiplies,
        {mma, four_bit_scales, since("sm_120a sm_121a")})

// The older matrix instructions, whose fragments have no stated layout.
WS_SET("<wmma_square>", "m16n16k16|m8n32k16|m32n8k16")
WS_SET("<wmma_shape>", "<wmma_square>|m16n16k8|m8n8k4|m8n8k32|m8n8k128")
WS_RULES(wmma, since("sm_70:6.3"), since("sm_72:6.3").with("s8|u8|s32"), since("sm_75").with("m8n8k32|m8n8k128"),
         since("sm_80").with("bf16|tf32|f64|m16n16k8"), since("sm_80:7.1").with("and"), implies("m8n8k4", "f64"), implies("f64", "m8n8k4"))
WS_RULES(wmma_factor, wmma, implies("f16|bf16|s8|u8", "<wmma_square>"), implies("tf32", "m16n16k8"), implies("s4|u4", "m8n8k32"),
         implies("b1", "m8n8k128"))
WS_RULES(wmma_sum, wmma, implies("m16n16k8", "f32"), implies("m8n8k32|m8n8k128", "s32"))
WS_FORM("wmma.load.a sync aligned row|col <wmma_shape> {global|<own_shared>} f16|bf16|s8|u8|tf32|f64|s4|u4|b1",
        {out(A), address, optional(u32)}, reads.on(Unit::tensor).together(), {wmma_factor, never("col", "s4|u4|b1")})
WS_FORM("wmma.load.b sync aligned row|col <wmma_shape> {global|<own_shared>} f16|bf16|s8|u8|tf32|f64|s4|u4|b1",
        {out(B), address, optional(u32)}, reads.on(Unit::tensor).together(), {wmma_factor, never("row", "s4|u4|b1")})
WS_FORM("wmma.load.c sync aligned row|col <wmma_shape> {global|<own_shared>} f16|f32|s32|f64", {out(C), address, optional(u32)},
        reads.on(Unit::tensor).together(), {wmma_sum})
WS_FORM("wmma.store.d sync aligned row|col <wmma_shape> {global|<own_shared>} f16|f32|s32|f64", {address, D, optional(u32)},
        writes.on(Unit::tensor).together(), {wmma_sum})
WS_FORM("wmma.mma sync aligned row|col row|col <wmma_square> f16|f32 f16|f32", {product}, multiplies, {wmma})
WS_FORM("wmma.mma sync aligned row|col row|col <wmma_square> s32 s8|u8 s8|u8 s32 {satfinite}", {product}, multiplies, {wmma, never("s8", "u8")})
WS_FORM("wmma.mma sync aligned row|col row|col <wmma_square> f32 bf16 bf16 f32", {product}, multiplies, {wmma})
WS_FORM("wmma.mma sync aligned row|col row|col m16n16k8 f32 tf32 tf32 f32", {product}, multiplies, {wmma})
WS_FORM("wmma.mma sync aligned row|col row|col m8n8k4 {<round>} f64 f64 f64 f64", {product}, multiplies, {wmma})
WS_FORM("wmma.mma sync aligned row col m8n8k32 s32 s4|u4 s4|u4 s32 {satfinite}", {product}, multiplies, {wmma, never("s4", "u4")})
WS_FORM("wmma.mma xor|and popc sync aligned row col m8n8k128 s32 b1 b1 s32", {product}, multiplies, {wmma})

// Warpgroup matrices. A comes from a descriptor of shared memory, or from four registers. A sparse product has twice
// the depth.
// Beyond 32, a product of integers has a multiple of 16 columns.
WS_SET("<odd_width>", "m64n40k32|m64n40k64|m64n40k256|m64n56k32|m64n56k64|m64n56k256|m64n72k32|m64n72k64|m64n72k256|"
       "m64n88k32|m64n88k64|m64n88k256|m64n104k32|m64n104k64|m64n104k256|m64n120k32|m64n120k64|m64n120k256|"
       "m64n136k32|m64n136k64|m64n136k256|m64n152k32|m64n152k64|m64n152k256|m64n168k32|m64n168k64|m64n168k256|"
       "m64n184k32|m64n184k64|m64n184k256|m64n200k32|m64n200k64|m64n200k256|m64n216k32|m64n216k64|m64n216k256|"
       "m64n232k32|m64n232k64|m64n232k256|m64n248k32|m64n248k64|m64n248k256")
WS_RULES(wgmma, never("s32", "<odd_width>"), since("sm_90a"), since("sm_90a:8.2").with("sp"), since("sm_90a:8.4").with("s8").with("u8"))
WS_RULES(of_halves, wgmma, implies("sp", "m64n*k32"), implies("m64n*k32", "sp"), never("f16", "bf16"))
WS_RULES(of_tf32, wgmma, implies("sp", "m64n*k16"), implies("m64n*k16", "sp"))
WS_RULES(of_bytes, wgmma, implies("sp", "m64n*k64"), implies("m64n*k64", "sp"))
WS_OPERANDS(sparse_halves_b, reg(b32), constant(0, 1))
WS_OPERANDS(sparse_bytes_b, reg(b32), constant(0))
WS_OPERANDS(accumulate, within(pred, 0, 1))
WS_OPERANDS(halves_b, b64, with("sp", sparse_halves_b), accumulate, sign, sign)
WS_OPERANDS(bytes_b, b64, with("sp", sparse_bytes_b), accumulate, with("<fp8>", sign), with("<fp8>", sign))
WS_FORM("wgmma.fence sync aligned", {}, fences.on(Unit::tensor).together(), {wgmma})
WS_FORM("wgmma.commit_group sync aligned", {}, enqueues.on(Unit::tensor).together(), {wgmma})
WS_FORM("wgmma.wait_group sync aligned", {pending_groups}, synchronizes.on(Unit::tensor).together(), {wgmma})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k16|m64n*k32 f32|f16 f16|bf16 f16|bf16",
        {in_out(D), b64, halves_b, constant(0, 1), constant(0, 1)}, enqueues.on(Unit::tensor).together(), {of_halves})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k16|m64n*k32 f32|f16 f16|bf16 f16|bf16",
        {in_out(D), A, halves_b, constant(0, 1)}, enqueues.on(Unit::tensor).together(), {of_halves})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k8|m64n*k16 f32 tf32 tf32", {in_out(D), b64, halves_b}, enqueues.on(Unit::tensor).together(), {of_tf32})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k8|m64n*k16 f32 tf32 tf32", {in_out(D), A, halves_b}, enqueues.on(Unit::tensor).together(), {of_tf32})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k32|m64n*k64 f32|f16 <fp8> <fp8>", {in_out(D), b64, bytes_b},
        enqueues.on(Unit::tensor).together(), {of_bytes})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k32|m64n*k64 f32|f16 <fp8> <fp8>", {in_out(D), A, bytes_b},
        enqueues.on(Unit::tensor).together(), {of_bytes})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k32|m64n*k64 {satfinite} s32 s8|u8 s8|u8", {in_out(D), b64, bytes_b},
        enqueues.on(Unit::tensor).together(), {of_bytes})
WS_FORM("wgmma.mma_async {sp} sync aligned m64n*k32|m64n*k64 {satfinite} s32 s8|u8 s8|u8", {in_out(D), A, bytes_b},
        enqueues.on(Unit::tensor).together(), {of_bytes})
WS_FORM("wgmma.mma_async sync aligned m64n*k256 s32 b1 b1 and popc", {in_out(D), b64, b64, accumulate}, enqueues.on(Unit::tensor).together(), {wgmma})
WS_FORM("wgmma.mma_async sync aligned m64n*k256 s32 b1 b1 and popc", {in_out(D), A, b64, accumulate}, enqueues.on(Unit::tensor).together(), {wgmma})

// Sparse vectors in registers.
WS_SET("<repeats>", "x1|x2|x4|x8|x16|x32|x64")
WS_FORM("spcompress b8|b16 b2|b4 sp::2:4 <repeats>", {out(kept_indices), out(kept_data), dense_data, reg(b32)}, moves, {since("sm_107a")})
WS_FORM("spdecompress b8|b16 b2|b4 sp::1:2|sp::1:4|sp::1:8|sp::1:16|sp::2:4|sp::2:8|sp::2:16|sp::4:8|sp::4:16 <repeats>",
        {out(dense_data), kept_indices, kept_data}, moves,
        {since("sm_107a"), implies("b2", "sp::1:2|sp::1:4|sp::2:4"), never("b16", "sp::4:8|sp::4:16"), never("b8", "sp::1:2", "x1"),
         never("x64", "sp::1:16|sp::2:16|sp::4:16"), never("x64", "b16", "sp::1:8|sp::2:8"), never("x32", "b16", "sp::1:16|sp::2:16")})

// Tensor memory.
WS_SET("<tile_shape>", "32x32b|16x64b|16x128b|16x256b|16x32bx2")
WS_RULES(tcgen05, since(with_tensor_memory), never("16x128b|16x256b", "x128"), never("16x256b", "x64"))
WS_OPERANDS(columns, doubling(u32, 32, 512))
WS_OPERANDS(tile_address, tensor_memory, with("16x32bx2", any_constant))
WS_FORM("tcgen05.alloc <cta_group> sync aligned {shared::cta} b32", {shared_address, columns}, starts.on(Unit::tensor).together(), {tcgen05})
WS_FORM("tcgen05.dealloc <cta_group> sync aligned b32", {b32, columns}, enqueues.on(Unit::tensor).together(), {tcgen05})
WS_FORM("tcgen05.alloc exclusive <cta_group> sync aligned {shared::cta} b32", {shared_address, within(u32, 32, 512, 32)},
        starts.on(Unit::tensor).together(), {tcgen05, since("sm_100:9.4")})
WS_FORM("tcgen05.dealloc exclusive <cta_group> sync aligned b32", {b32, within(u32, 32, 512, 32)}, enqueues.on(Unit::tensor).together(),
        {tcgen05, since("sm_100:9.4")})
WS_FORM("tcgen05.relinquish_alloc_permit <cta_group> sync aligned", {}, enqueues.on(Unit::tensor).together(), {tcgen05})
WS_FORM("tcgen05.ld sync aligned <tile_shape> <repeats>|x128 {pack::16b} b32", {out(tiles), tile_address}, reads.on(Unit::tensor).together(), {tcgen05})
WS_FORM("tcgen05.ld.red sync aligned 32x32b|16x32bx2 x2|x4|x8|x16|x32|x64|x128 min|max {abs} {NaN} f32|u32|s32",
        {out(tiles), out(T), tile_address}, reads.on(Unit::tensor).together(), {since("sm_103f sm_110f"), implies("abs|NaN", "f32")})
WS_FORM("tcgen05.ld.spcompress|tcgen05.ld.red.spcompress sync aligned 32x32b x4|x8|x16|x32|x64|x128 min|max sp::2:4 {abs} {NaN} f32 b2",
        {out(kept_indices), out(kept_data), with("red", out(T)), tile_address}, reads.on(Unit::tensor).together(),
        {since("sm_107a"), implies("NaN", "red")})
WS_FORM("tcgen05.st sync aligned <tile_shape> <repeats>|x128 {unpack::16b} b32", {tile_address, tiles}, starts.on(Unit::tensor).together(), {tcgen05})
WS_FORM("tcgen05.wait::ld|tcgen05.wait::st sync aligned", {}, synchronizes.on(Unit::tensor).together(), {tcgen05})
WS_FORM("tcgen05.fence::before_thread_sync|tcgen05.fence::after_thread_sync", {}, fences.on(Unit::tensor), {tcgen05})
WS_FORM("tcgen05.commit <cta_group> mbarrier::arrive::one {sync_restrict::shared::read::mma::a} {shared::cluster} {<multicast>} b64",
        {shared_address, blocks}, starts.on(Unit::tensor), {tcgen05, since(rubin).with("sync_restrict::shared::read::mma::a")})
WS_FORM("tcgen05.cp <cta_group> 128x256b|4x256b|128x128b|64x128b|32x128b {warpx2::02_13|warpx2::01_23|warpx4} {b8x16} {b6x16_p32|b4x16_p64}",
        {tensor_memory, b64}, starts.on(Unit::tensor),
        {tcgen05, implies("64x128b", "warpx2::02_13|warpx2::01_23"), implies("warpx2::02_13|warpx2::01_23", "64x128b"),
         implies("32x128b", "warpx4"), implies("warpx4", "32x128b"), implies("b8x16", "b6x16_p32|b4x16_p64"),
         implies("b6x16_p32|b4x16_p64", "b8x16")})
WS_FORM("tcgen05.shift <cta_group> down", {tensor_memory}, starts.on(Unit::tensor), {since("sm_100a sm_103a sm_107a sm_110a")})
// A comes from a descriptor of shared memory, or from tensor memory.
WS_SET("<kind>", "kind::f16|kind::tf32|kind::f8f6f4|kind::i8|kind::ti16")
WS_SET("<scaled_kind>", "kind::mxf8f6f4|kind::mxf4|kind::mxf4nvf4")
WS_SET("<scale_vector>", "scale_vec::1X|scale_vec::2X|scale_vec::4X")
WS_SET("<collect_a>", "collector::a::fill|collector::a::use|collector::a::lastuse|collector::a::discard")
WS_SET("<collect_b>", "collector::b::fill|collector::b::use|collector::b::lastuse|collector::b::discard")
WS_SET("<collect_buffer>",
       "collector::b0::fill|collector::b0::use|collector::b0::lastuse|collector::b0::discard|"
       "collector::b1::fill|collector::b1::use|collector::b1::lastuse|collector::b1::discard|"
       "collector::b2::fill|collector::b2::use|collector::b2::lastuse|collector::b2::discard|"
       "collector::b3::fill|collector::b3::use|collector::b3::lastuse|collector::b3::discard")
WS_OPERANDS(b_and_descriptor, b64, with("sp|decompress::lut::b", tensor_memory), b32)
WS_OPERANDS(lanes_and_scale, with("cta_group::1", optional(vector(raw(b32), 4))), with("cta_group::2", optional(vector(raw(b32), 8))), pred,
            with("kind::f16|kind::tf32", optional(needing("sm_100f sm_100a", constant(0, 15)))))
WS_RULES(tensor_product,
         tcgen05, since("sm_100a sm_110a").with("kind::i8"), since(rubin).with("kind::ti16|<collect_b>|decompress::lut::b"),
         never("ashift", "collector::a::fill|collector::a::use"), implies("decompress::lut::b", "kind::f8f6f4|kind::mxf8f6f4"),
         never("decompress::lut::b", "sp|ashift"))
WS_RULES(scaled_product,
         tensor_product, implies("scale_vec::1X", "kind::mxf8f6f4"), never("scale_vec::2X", "kind::mxf8f6f4"),
         implies("scale_vec::4X|block16", "kind::mxf4nvf4"), implies("kind::mxf4nvf4", "<scale_vector>|block16|block32"),
         since("sm_100f sm_100a:8.7 sm_110f").with("kind::mxf4nvf4"),
         since("sm_100a sm_103a sm_107a sm_110a").with("sp").with("kind::mxf4|kind::mxf4nvf4"),
         since("sm_100a sm_103a sm_107a sm_110a").with("<scale_vector>"), since("sm_100f:8.8 sm_110f").with("block16|block32"))
WS_FORM("tcgen05.mma {sp} <cta_group> <kind> {decompress::lut::b} {<collect_a>} {<collect_b>}",
        {tensor_memory, b64, b_and_descriptor, lanes_and_scale}, enqueues.on(Unit::tensor), {tensor_product})
WS_FORM("tcgen05.mma {sp} <cta_group> <kind> {decompress::lut::b} {ashift} {<collect_a>} {<collect_b>}",
        {tensor_memory, tensor_memory, b_and_descriptor, lanes_and_scale}, enqueues.on(Unit::tensor), {tensor_product})
WS_FORM("tcgen05.mma {sp} <cta_group> <scaled_kind> block_scale {<scale_vector>|block16|block32} {decompress::lut::b} {<collect_a>} {<collect_b>}",
        {tensor_memory, b64, b_and_descriptor, tensor_memory, tensor_memory, pred}, enqueues.on(Unit::tensor), {scaled_product})
WS_FORM("tcgen05.mma {sp} <cta_group> <scaled_kind> block_scale {<scale_vector>|block16|block32} {decompress::lut::b} {<collect_a>} {<collect_b>}",
        {tensor_memory, tensor_memory, b_and_descriptor, tensor_memory, tensor_memory, pred}, enqueues.on(Unit::tensor), {scaled_product})
WS_FORM("tcgen05.mma.ws {sp} cta_group::1 <kind> {<collect_buffer>}", {tensor_memory, b64, b_and_descriptor, pred, optional(b64)},
        enqueues.on(Unit::tensor), {tensor_product})
WS_FORM("tcgen05.mma.ws {sp} cta_group::1 <kind> {<collect_buffer>}", {tensor_memory, tensor_memory, b_and_descriptor, pred, optional(b64)},
        enqueues.on(Unit::tensor), {tensor_product})

// Textures and surfaces. After a texture's coordinates come its level or gradients, an offset, and a depth to compare.
WS_SET("<geometry>", "1d|2d|3d|a1d|a2d")
WS_OPERANDS(texel, out(maybe_predicate(lanes(T))), handle, texture_coordinates(U))
WS_OPERANDS(offset_and_depth, with("<geometry>|2dms|a2dms", optional(needing("sm_50:4.3", texture_vector(s32)))),
            with("1d|2d|a1d|a2d|cube|acube", optional(needing("sm_50:4.3", f32))))
WS_RULES(sampling, since("sm_53").with("<half>"), implies("v2", "f16x2"), implies("f16x2", "v2"))
WS_FORM("tex|tex.base|tex.level <geometry>|cube|acube v2|v4 f32|u32|s32|<half> f32", {texel, with("level", U), offset_and_depth},
        reads_constant, {sampling})
WS_FORM("tex|tex.base|tex.level <geometry>|2dms|a2dms v2|v4 f32|u32|s32|<half> s32",
        {texel, with("level", U), optional(needing("sm_50:4.3", texture_vector(s32)))}, reads_constant, {sampling, never("level", "2dms|a2dms")})
WS_FORM("tex.grad <geometry>|cube|acube v2|v4 f32|u32|s32|<half> f32", {texel, texture_vector(f32), texture_vector(f32), offset_and_depth},
        reads_constant, {sampling, since("sm_50:4.3").with("cube|acube")})
WS_FORM("tld4 r|g|b|a 2d|a2d|cube|acube v4 f32|u32|s32 f32", {texel, offset_and_depth}, reads_constant, {since("sm_50:4.3").without("2d")})
WS_FORM("txq width|height|depth|channel_data_type|channel_order|normalized_coords|array_size|num_mipmap_levels|num_samples|"
        "filter_mode|addr_mode_0|addr_mode_1|addr_mode_2 b32", {out(T), handle}, reads_constant,
        {since("sm_50:4.1").with("array_size|num_mipmap_levels|num_samples")})
WS_FORM("txq.level width|height|depth b32", {out(T), handle, s32}, reads_constant, {since("sm_50:4.3")})
WS_FORM("suq width|height|depth|channel_data_type|channel_order|array_size|memory_layout b32", {out(T), handle}, reads_constant,
        {since("sm_50:4.1").with("array_size"), since("sm_50:4.2").with("memory_layout")})
WS_FORM("istypep texref|samplerref|surfref", {out(pred), u64}, computes)
WS_OPERANDS(surface, handle, texture_coordinates(s32))
WS_FORM("suld.b <geometry> {ca|cg|cs|cv} {v2|v4} b8|<bits> trap|clamp|zero", {out(or_wider(loose(lanes(T)))), surface}, reads, {never("v4", "b64")})
WS_FORM("sust.b <geometry> {wb|cg|cs|wt} {v2|v4} b8|<bits> trap|clamp|zero", {surface, or_wider(loose(lanes(T)))}, writes, {never("v4", "b64")})
WS_FORM("sust.p <geometry> {v2|v4} b32 trap|clamp|zero", {surface, loose(lanes(T))}, writes, {since("sm_50:4.1").with("a1d|a2d")})
WS_FORM("sured.b and|or|add|min|max 1d|2d|3d b32|<long> trap|clamp|zero", {surface, T}, updates,
        {integer_operation, never("add", "s64"), since("sm_50:8.1").with("min|max").with("<64>")})
WS_FORM("sured.p and|or|add|min|max 1d|2d|3d b32|b64 trap|clamp|zero", {surface, T}, updates,
        {implies("b64", "min|max"), since("sm_50:8.1").with("b64")})

// Video instructions. The scalar ones combine their result with a third source, or merge it into a part of that.
WS_OPERANDS(video_sources, or_part(u32), or_part(u32))
WS_OPERANDS(simd_sources, reg(or_part(u32)), reg(or_part(u32)))
WS_FORM("vadd|vsub|vabsdiff|vmin|vmax u32|s32 u32|s32 u32|s32 {sat} {add|min|max}", {out(T), video_sources, with("add|min|max", u32)}, computes)
WS_FORM("vadd|vsub|vabsdiff|vmin|vmax u32|s32 u32|s32 u32|s32 {sat}", {out(or_part(T)), video_sources, u32}, computes)
WS_FORM("vshl|vshr u32|s32 u32|s32 u32 {sat} clamp|wrap {add|min|max}", {out(T), video_sources, with("add|min|max", u32)}, computes)
WS_FORM("vshl|vshr u32|s32 u32|s32 u32 {sat} clamp|wrap", {out(or_part(T)), video_sources, u32}, computes)
WS_FORM("vset u32|s32 u32|s32 <order> {add|min|max}", {out(u32), video_sources, with("add|min|max", u32)}, computes)
WS_FORM("vset u32|s32 u32|s32 <order>", {out(or_part(u32)), video_sources, u32}, computes)
WS_FORM("vmad u32|s32 u32|s32 u32|s32 {po} {sat} {shr7|shr15}", {out(T), video_sources, u32}, computes)
WS_FORM("vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2|vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4 u32|s32 u32|s32 u32|s32 {sat|add}",
        {out(or_part(T)), simd_sources, reg(u32)}, computes)
WS_FORM("vset2|vset4 u32|s32 u32|s32 <order> {add}", {out(or_part(u32)), simd_sources, reg(u32)}, computes)

// Control. The builder has calls of its own for the first four.
WS_FORM("bra {uni}", {rest}, branches)
WS_FORM("brx.idx {uni}", {u32, rest}, branches, {since("sm_50:6.0")})
WS_FORM("call {uni}", {rest}, calls)
WS_FORM("ret {uni}", {}, branches)
WS_FORM("exit|trap|brkpt", {}, controls)
WS_FORM("nanosleep u32", {T}, acts, {since("sm_70:6.2")})
WS_FORM("pmevent", {constant(0, 15)}, acts)
WS_FORM("pmevent.mask", {constant(0, 65535)}, acts)
WS_FORM("setmaxnreg.inc|setmaxnreg.dec sync aligned u32", {constant(24, 256, 8)}, acts.together(), {since(hopper_and_blackwell)})
WS_FORM("trace.mark", {constant(0, 4095)}, acts, {since("sm_107f:9.5")})
WS_FORM("trace.mark b32", {constant(0, 4095), T}, acts, {since("sm_107f:9.5")})

#undef WS_SET
#undef WS_FLOOR
#undef WS_OPERANDS
#undef WS_RULES
#undef WS_FORM
