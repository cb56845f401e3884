// What Warpsmith knows about PTX and about LLVM's NVVM intrinsics: data and pure queries, safe from any
// thread, with no device. A *spelling* is an instruction's opcode and modifiers, such as "add.rn.f32".
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/target.h"

#pragma GCC visibility push(default)
namespace warpsmith {

// Form contracts.

/// What the optimizer may assume of an instruction, from most to least.
enum class Effects {
  pure,        ///< A function of its operands: it may be deleted, merged or moved.
  observable,  ///< It must stay, in order, but touches no memory. Inline asm needs `volatile`.
  clobbers,    ///< It reads, writes or orders memory. Inline asm needs `volatile` and a memory clobber.
};
std::string_view name(Effects effects);

struct FormContract {
  Effects effects = Effects::clobbers;
  bool convergent = false;    ///< Threads execute it together, so it may not be duplicated or merged.
  bool brackets = false;      ///< It has an address operand, written in [brackets].
  bool has_result = false;    ///< Its first operand is a destination.
  bool reads_carry = false;   ///< addc, subc, madc.
  bool writes_carry = false;  ///< Any .cc form.

  friend bool operator==(const FormContract&, const FormContract&) = default;
};

/// Every opcode of PTX ISA 9.5, sorted: "abs", "activemask", …
std::vector<std::string_view> opcodes();
bool is_opcode(std::string_view opcode);

/// That of the spelling's form, or else of the closest form of its opcode; nothing for an unknown opcode.
std::optional<FormContract> form_contract(std::string_view spelling);

/// Whether the modifiers, too, fit one of the opcode's forms.
bool is_spelling(std::string_view spelling);

/// Where the spelling is accepted. Empty for an unknown opcode.
Floor form_floor(std::string_view spelling);

struct SpecialRegister {
  int bits;         ///< 1, 32 or 64.
  Effects effects;  ///< Observable when two reads may differ, as for %clock.
  Floor floor;
};

/// Looks up "%tid.x", "%clock64", "%envreg3", …
std::optional<SpecialRegister> special_register(std::string_view name);

// Intrinsics. The names and signatures are those of LLVM 22, and change with LLVM's major version.

/// A type in an intrinsic's signature.
struct TypeToken {
  /// An `any_` token opens an overload slot, and `match` repeats the type of one.
  enum class Kind : std::uint8_t {
    integer,
    floating,
    bfloat,
    pointer,
    metadata,
    any_integer,
    any_float,
    any_pointer,
    match
  };

  Kind kind;
  std::uint8_t bits = 0;   ///< Of one element.
  std::uint8_t lanes = 1;  ///< More than 1 for a vector.
  std::uint8_t address_space = 0;
  std::uint8_t slot = 0;  ///< Of an `any_` or `match` token.

  bool concrete() const noexcept { return kind < Kind::any_integer; }
  friend bool operator==(const TypeToken&, const TypeToken&) = default;
};

/// One record of LLVM's IntrinsicsNVVM.td. Position 0 is the result; parameters count from 1.
struct Intrinsic {
  /// The value at `position` lies in [lower, upper).
  struct Range {
    int position;
    std::int64_t lower;
    std::int64_t upper;
  };
  struct Note {
    int position;
    std::string_view text;
  };

  std::string_view name;               ///< Without the suffix that an overload adds.
  std::span<const TypeToken> results;  ///< More than one is a struct.
  std::span<const TypeToken> parameters;
  std::span<const std::string_view> properties;  ///< "convergent", "nomem", …, with the implicit defaults.
  std::span<const int> immediates;               ///< The positions that must be constants.
  std::span<const Range> ranges;
  std::span<const Note> argument_names;
  std::span<const Note> argument_attributes;  ///< "nocapture", "readonly", …

  bool has(std::string_view property) const noexcept;
};

/// The whole table, sorted by name.
std::span<const Intrinsic> intrinsics();
/// "llvm.nvvm." may be left out of a name. A miss throws InvalidInput, which suggests the names that share
/// the longest dotted prefix.
const Intrinsic& intrinsic(std::string_view name);
bool is_intrinsic(std::string_view name);
/// The records whose names start with `prefix`.
std::span<const Intrinsic> matching(std::string_view prefix);
bool overloaded(const Intrinsic& record);
/// "i32", "<2 x half>", "ptr addrspace(3)". Throws InvalidInput for an overload token, which has no type yet.
std::string llvm_type(const TypeToken& token);

/// A correction to LLVM's attributes, applied at every call.
struct Overlay {
  std::string_view prefix;  ///< Of the names that it applies to.
  bool convergent;          ///< Calls are marked convergent.
  bool clobbers;            ///< Calls are fenced with memory clobbers.
  std::string_view reason;
};
std::span<const Overlay> overlays();
/// The row that applies to a record, or null.
const Overlay* overlay(const Intrinsic& record);

enum class Observability {
  pure,        ///< Deleted when its result is unused.
  observable,  ///< Never deleted, but touches no memory.
  memory,      ///< Claims some memory, or says nothing.
};
std::string_view name(Observability observability);

/// These two describe a call as the builder emits it, that is, with the overlay.
Observability observability_class(const Intrinsic& record);
bool convergent(const Intrinsic& record);

/// Throws InvalidInput if the intrinsic promises the optimizer more than the contract of `spelling` allows,
/// in its effects or in its convergence. A special register may follow the spelling: "mov.u32 %smid".
void check_ceiling(const Intrinsic& record, std::string_view spelling);

/// Where llc selects the intrinsic and ptxas assembles the result. Some overloads and immediates need more.
Floor intrinsic_floor(const Intrinsic& record);
/// Why that floor is empty; an empty text when it is not.
std::string_view why_unselectable(const Intrinsic& record);

// Types.

/// The type of a value. The 8-bit and the narrower floating-point formats travel in the `b` types.
enum class PtxType : std::uint8_t {
  // clang-format off
  pred,
  b8, u8, s8,
  b16, u16, s16, f16, bf16,
  b32, u32, s32, f32, f16x2, bf16x2,
  b64, u64, s64, f64,
  b128,
  ptr, ptr_global, ptr_shared, ptr_shared_cluster, ptr_const, ptr_local,
  // clang-format on
};

/// "f32", "ptr.shared", "ptr.shared::cluster".
std::string_view name(PtxType type);
/// The reverse; nothing for any other text.
std::optional<PtxType> parse_type(std::string_view text);
/// 1 for a predicate, 64 for every pointer.
int bit_width(PtxType type);

// Wrappers: the forms with a lowering of their own, each of which the conformance test assembles.

struct WrapperRecord {
  /// A `missing` record wants an intrinsic that the table lacks.
  enum class Tier { intrinsic, inline_asm, core_ir, missing };

  std::string family;
  std::string spelling;
  Tier tier = Tier::inline_asm;
  std::string intrinsic;  ///< For the tiers `intrinsic` and `missing` only.
  /// The intrinsic's arguments: "$2 $0 1" passes the third source operand, the first, and the constant 1.
  std::string arguments;

  friend bool operator==(const WrapperRecord&, const WrapperRecord&) = default;
};

/// Records in the order of registration. A query with no families covers them all.
class WrapperRegistry {
 public:
  using Families = std::vector<std::string_view>;

  /// Returns false, and changes nothing, if the family, spelling and arguments are already recorded. An
  /// intrinsic is checked against the spelling's ceiling; one that the table lacks is recorded as missing.
  bool add(WrapperRecord record);

  std::vector<std::string> families() const;
  std::vector<WrapperRecord> records(const Families& families = {}) const;
  /// The distinct intrinsics that the families stand on.
  std::vector<std::string> intrinsic_names(const Families& families = {}) const;
  std::vector<std::string> asm_forms(const Families& families = {}) const;
  std::vector<std::string> missing_intrinsics(const Families& families = {}) const;
  /// The records of one spelling, valid until the next add().
  std::vector<const WrapperRecord*> find(std::string_view spelling) const;

 private:
  std::vector<WrapperRecord> records_;
  std::multimap<std::string, std::size_t, std::less<>> by_spelling_;
};

/// The wrappers that the builder uses.
const WrapperRegistry& wrappers();

// Lowering reflection.

struct Lowering {
  enum class Tier {
    intrinsic,     ///< A wrapper calls an NVVM intrinsic.
    core,          ///< A wrapper emits target-independent LLVM IR.
    inline_asm,    ///< A wrapper emits inline asm.
    chain_asm,     ///< No wrapper: inline asm rendered from the form and its contract.
    unregistered,  ///< No such form; only the raw tier takes it.
    forbidden,     ///< It cannot be made safe, or the operands do not fit.
  };

  Tier tier = Tier::unregistered;
  std::vector<PtxType> results;
  std::vector<std::string> operands;  ///< The source operands, in the notation that lowering() takes.
  std::vector<std::string> intrinsics;
  std::string asm_text;     ///< With $0, $1, … for the results and then the register operands.
  std::string constraints;  ///< LLVM's, such as "=r,l,r,~{memory}".
  std::optional<FormContract> contract;
  Floor floor;
  bool available = false;  ///< Whether the builder accepts the call, for the target if one was given.
  std::string reason;
};

/// "intrinsic", "core", "asm", "chain_asm", "unregistered", "forbidden".
std::string_view name(Lowering::Tier tier);

/// What the builder's ptx(spelling, operands…) does; it asks this same code. Each source operand is a type
/// ("f32", "ptr.shared"), a constant ("16", "0.5") or a special register ("%clock"), and a vector is its
/// elements. With none, the form's usual operands are assumed. Only a malformed operand throws.
Lowering lowering(std::string_view spelling, const std::vector<std::string>& operands = {},
                  const std::optional<Target>& target = std::nullopt);

}  // namespace warpsmith
#pragma GCC visibility pop
