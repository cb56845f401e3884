#include "registry/types.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.h"

namespace warpsmith {
namespace {

struct TypeRow {
  std::string_view name;
  int bits;
};

// In the order of PtxType.
constexpr TypeRow type_rows[] = {
    {"pred", 1},       {"b8", 8},          {"u8", 8},          {"s8", 8},
    {"b16", 16},       {"u16", 16},        {"s16", 16},        {"f16", 16},
    {"bf16", 16},      {"b32", 32},        {"u32", 32},        {"s32", 32},
    {"f32", 32},       {"f16x2", 32},      {"bf16x2", 32},     {"b64", 64},
    {"u64", 64},       {"s64", 64},        {"f64", 64},        {"b128", 128},
    {"ptr", 64},       {"ptr.global", 64}, {"ptr.shared", 64}, {"ptr.shared::cluster", 64},
    {"ptr.const", 64}, {"ptr.local", 64},
};
static_assert(std::size(type_rows) == static_cast<std::size_t>(PtxType::ptr_local) + 1);

const TypeRow& row_of(PtxType type) {
  const auto index = static_cast<std::size_t>(type);
  if (index >= std::size(type_rows)) fail("{} is not a PtxType", index);
  return type_rows[index];
}

/// Rounds to nearest even in a 16-bit format.
std::uint64_t to_16_bits(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const std::uint64_t infinity = std::uint64_t(2 * bias + 1) << fraction_bits;
  const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7fff;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const double significand = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
  // The leading bit, or a carry out of the rounding, adds to the exponent field.
  return sign | std::min(infinity, (std::uint64_t(exponent + bias - 1) << fraction_bits) +
                                       static_cast<std::uint64_t>(significand));
}

}  // namespace

std::string_view name(PtxType type) { return row_of(type).name; }
int bit_width(PtxType type) { return row_of(type).bits; }

std::optional<PtxType> parse_type(std::string_view text) {
  if (text == "ptr.generic") return PtxType::ptr;
  if (text == "ptr.shared::cta") return PtxType::ptr_shared;
  const TypeRow* row = std::ranges::find(type_rows, text, &TypeRow::name);
  if (row == std::end(type_rows)) return std::nullopt;
  return static_cast<PtxType>(row - type_rows);
}

namespace registry {

bool is_pointer(PtxType type) { return name(type).starts_with("ptr"); }
bool is_float(PtxType type) { return name(type).starts_with('f') || name(type).starts_with("bf"); }
bool is_untyped(PtxType type) { return name(type).starts_with('b') && !is_float(type); }
bool is_signed(PtxType type) { return name(type).starts_with('s'); }
bool is_integer(PtxType type) { return is_untyped(type) || is_signed(type) || name(type).starts_with('u'); }

PtxType integer_type(char letter, int bits) {
  const std::optional<PtxType> type = parse_type(letter + std::to_string(bits));
  if (!type) fail("there is no type {}{}", letter, bits);
  return *type;
}

bool compatible(PtxType given, PtxType wanted) {
  if (bit_width(given) != bit_width(wanted)) return false;
  if (given == wanted || is_untyped(given) || is_untyped(wanted)) return true;
  if (!is_float(wanted)) return !is_float(given);
  // CUDA C++ keeps half-precision values in unsigned integers.
  return wanted != PtxType::f32 && wanted != PtxType::f64 && is_integer(given) && !is_signed(given);
}

std::optional<NamedType> type_named_by(std::string_view modifier) {
  struct Row {
    std::string_view name;
    NamedType type;
  };
  using enum PtxType;
  static constexpr Row packed[] = {
      {"tf32", {b32, 32}},     {"u16x2", {b32, 32}},   {"s16x2", {b32, 32}},   {"f32x2", {b64, 64}},
      {"e4m3x2", {b16, 16}},   {"e5m2x2", {b16, 16}},  {"e2m3x2", {b16, 16}},  {"e3m2x2", {b16, 16}},
      {"e2m1x2", {b8, 8}},     {"ue8m0x2", {b16, 16}}, {"e4m3x4", {b32, 32}},  {"e5m2x4", {b32, 32}},
      {"e2m3x4", {b32, 32}},   {"e3m2x4", {b32, 32}},  {"e2m1x4", {b16, 16}},  {"e4m3", {b8, 8}},
      {"e5m2", {b8, 8}},       {"e3m2", {b8, 8}},      {"e2m3", {b8, 8}},      {"e2m1", {b8, 8}},
      {"s4", {b8, 4}},         {"u4", {b8, 4}},        {"b1", {b8, 1}},        {"u8x4", {b32, 32}},
      {"s8x4", {b32, 32}},     {"s2f6x2", {b16, 16}},  {"ue5m3x2", {b16, 16}}, {"ue8m0x4", {b32, 32}},
      {"e2m1p4x4", {b32, 32}},
  };
  if (const auto type = parse_type(modifier); type && !is_pointer(*type))
    return NamedType{*type, bit_width(*type), *type == bf16 || *type == bf16x2};
  const Row* row = std::ranges::find(packed, modifier, &Row::name);
  if (row == std::end(packed)) return std::nullopt;
  return NamedType{row->type.carrier, row->type.bits, true};
}

std::optional<PtxType> space_named_by(std::string_view modifier) {
  if (modifier == "generic") return std::nullopt;
  return parse_type(fmt::format("ptr.{}", modifier));
}

std::string Number::text() const {
  if (kind == Kind::integer)
    return negative ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
  return kind == Kind::binary32 ? fmt::format("{:#}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                                : fmt::format("{:#}", std::bit_cast<double>(bits));
}

std::optional<std::uint64_t> Number::encode(PtxType type) const {
  const int width = bit_width(type);
  const int own_width = kind == Kind::binary32 ? 32 : 64;
  if (kind != Kind::integer && width == own_width &&
      (is_untyped(type) || type == PtxType::f32 || type == PtxType::f64)) {
    return bits;
  }
  if (!is_float(type)) {
    if (kind != Kind::integer || (width > 64 && negative)) return std::nullopt;
    if (width >= 64) return bits;
    const bool fits =
        negative ? static_cast<std::int64_t>(bits) >= -(std::int64_t{1} << (width - 1)) : bits >> width == 0;
    return fits ? std::optional(bits & ((std::uint64_t{1} << width) - 1)) : std::nullopt;
  }
  const double value = kind == Kind::binary32   ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                       : kind == Kind::binary64 ? std::bit_cast<double>(bits)
                       : negative               ? static_cast<double>(static_cast<std::int64_t>(bits))
                                                : static_cast<double>(bits);
  if (type == PtxType::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == PtxType::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const std::uint64_t half = to_16_bits(value, type == PtxType::f16 || type == PtxType::f16x2 ? 10 : 7);
  return width == 16 ? half : half << 16 | half;
}

}  // namespace registry
}  // namespace warpsmith
