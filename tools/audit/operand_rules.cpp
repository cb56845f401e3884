// The checks of constraints: against the C++ type, against the instruction's type, and against the
// direction in which the text uses the operand.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "registry/text.h"
#include "tools/audit/rules.h"

namespace warpsmith::audit {
namespace {

struct RegisterClass {
  std::string_view letter;
  unsigned bits;
  bool floating;
};

constexpr RegisterClass register_classes[] = {{"c", 8, false},  {"h", 16, false},  {"r", 32, false},
                                              {"l", 64, false}, {"q", 128, false}, {"f", 32, true},
                                              {"d", 64, true}};

/// The constraint without '=', '+' and '&'. That of a tied input is its output's.
std::string_view letters(const Site& site, const Operand& operand) {
  std::string_view text = operand.constraint;
  std::size_t tied = site.output_count;
  std::from_chars(text.data(), text.data() + text.size(), tied);
  if (tied < site.output_count) text = site.operands[tied].constraint;
  return text.substr(std::min(text.find_first_not_of("=+&"), text.size()));
}

const RegisterClass* register_class(const Site& site, const Operand& operand) {
  const auto* found = std::ranges::find(register_classes, letters(site, operand), &RegisterClass::letter);
  return found == std::end(register_classes) ? nullptr : found;
}

/// The letter that nvcc takes for such a value, or empty.
std::string_view letter_for(unsigned bits, bool floating) {
  for (const RegisterClass& candidate : register_classes) {
    if (candidate.bits == bits && candidate.floating == floating && bits > 8) return candidate.letter;
  }
  return {};
}

void check_cpp_type(const Site& site, std::size_t index, std::vector<Verdict>& verdicts) {
  const Operand& operand = site.operands[index];
  const RegisterClass* held = register_class(site, operand);
  if (!held) {
    const std::string_view letter = letters(site, operand);
    if (letter == "n" || letter == "C") return;
    verdicts.push_back({&site, Rule::constraint_mismatch, Severity::warning,
                        fmt::format("nvcc has no constraint \"{}\" (operand %{})", operand.constraint, index),
                        "use one of h, r, l, q, f, d, n and C"});
    return;
  }
  if (operand.type == Operand::Type::unknown || operand.type == Operand::Type::other) return;
  const bool floating = operand.type == Operand::Type::floating && operand.bits > 16;
  if (operand.bits == held->bits && floating == held->floating) return;
  const std::string_view better = letter_for(operand.bits, floating);
  std::string fix =
      better.empty() ? "convert the operand" : fmt::format("use \"{}\", or convert the operand", better);
  if (operand.type == Operand::Type::pointer && held->bits == 32) {
    fix = "use \"l\"; for a shared-memory address, pass unsigned(__cvta_generic_to_shared(pointer))";
  }
  verdicts.push_back({&site, Rule::constraint_mismatch, Severity::error,
                      fmt::format("operand %{} is '{}' ({} bits), but \"{}\" is a {}-bit {} register", index,
                                  operand.type_name, operand.bits, operand.constraint, held->bits,
                                  held->floating ? "floating-point" : "integer"),
                      fix});
}

/// What an instruction accepts in one position.
struct Slot {
  unsigned bits;
  char kind;                  // The first letter of the type: 'b', 'u', 's' or 'f'.
  bool may_be_wider = false;  // ld, st and cvt extend and cut.
};

std::vector<Slot> types_of(const Instruction& instruction) {
  std::vector<Slot> types;
  for (std::string_view modifier : registry::split(instruction.spelling, '.')) {
    if (modifier.starts_with("bf16") || modifier == "tf32") modifier.remove_prefix(1);
    if (modifier.size() < 2 || std::string_view("busf").find(modifier[0]) == std::string_view::npos) continue;
    Slot type{0, modifier[0]};
    const char* end = modifier.data() + modifier.size();
    const std::string_view suffix(std::from_chars(modifier.data() + 1, end, type.bits).ptr, end);
    if (suffix == "x2") type.bits *= 2;
    if (type.bits >= 8 && (suffix.empty() || suffix == "x2")) types.push_back(type);
  }
  return types;
}

/// One letter an operand: T has the instruction's type, W twice its width, u is 32 bits, L has the type or is
/// wider, and a dot is not checked.
struct Shape {
  std::string_view prefixes;
  std::string_view operands;
};

constexpr Shape shapes[] = {
    {"abs add addc and bmsk brev cnot copysign cos cvta div ex2 fma fns lg2 lop3 mad mad24 madc max min mov "
     "mul mul24 neg not or prmt rcp rem rsqrt sad shf sin sqrt sub subc szext tanh xor",
     "TTTT"},
    {"shl shr bfe", "TTuu"},
    {"bfi", "TTTuu"},
    {"bfind clz popc", "uT"},
    {"selp", "TTT"},
    {"setp testp", ".TT"},
    {"shfl redux", "TTuuu"},
    {"activemask vote", "T.u"},
    {"match", "uTu"},
    {"atom", "T.T"},
    {"red", ".T"},
    {"ld ldu", "L"},
    {"st", ".L"},
};

std::optional<Slot> slot_of(const Instruction& instruction, const Use& use) {
  if (use.place != Use::Place::whole && use.place != Use::Place::element) return std::nullopt;
  const std::vector<Slot> types = types_of(instruction);
  if (instruction.is("cvt") && !instruction.is("cvt.pack") && types.size() == 2 && use.position < 2) {
    return Slot{types[use.position].bits, types[use.position].kind, true};
  }
  const auto* shape =
      std::ranges::find_if(shapes, [&](const Shape& row) { return instruction.is(row.prefixes); });
  if (shape == std::end(shapes) || types.size() != 1) return std::nullopt;
  const std::string_view operands = instruction.has("wide") ? "WTTW" : shape->operands;
  const Slot type = types[0];
  if (instruction.is("mov") && !instruction.has("v2 v4")) {
    return Slot{static_cast<unsigned>(type.bits / use.lanes), type.kind};
  }
  switch (use.position < operands.size() ? operands[use.position] : '.') {
    case 'T':
      return type;
    case 'W':
      return Slot{2 * type.bits, type.kind};
    case 'u':
      return Slot{32, 'b'};
    case 'L':
      return Slot{type.bits, type.kind, true};
    default:
      return std::nullopt;
  }
}

/// Whether an address operand is global or generic, and so has 64 bits.
bool needs_wide_address(const Instruction& instruction, const Use& use) {
  if (use.place != Use::Place::address) return false;
  if (instruction.is("cp.async.ca cp.async.cg")) return use.position == 1;
  return instruction.is("ld ldu st atom red prefetch prefetchu mbarrier ldmatrix stmatrix wmma multimem") &&
         !instruction.has("shared local const param");
}

void check_instruction_type(const Site& site, const Instruction& instruction, const Use& use,
                            std::vector<Verdict>& verdicts) {
  const Operand& operand = site.operands[use.operand];
  const RegisterClass* held = register_class(site, operand);
  if (!held) return;
  const auto report = [&](const std::string& wanted, std::string fix) {
    verdicts.push_back({&site, Rule::constraint_mismatch, Severity::error,
                        fmt::format("'{}' takes {} for %{}, but \"{}\" is a {}-bit {} register",
                                    instruction.spelling, wanted, use.operand, operand.constraint, held->bits,
                                    held->floating ? "floating-point" : "integer"),
                        std::move(fix)});
  };
  if (needs_wide_address(instruction, use) && held->letter != "l") {
    report("a 64-bit address", "pass the pointer with \"l\", or name the state space in the instruction");
  }
  const std::optional<Slot> slot = slot_of(instruction, use);
  if (!slot) return;
  // Both compilers declare integer registers as untyped bits, which fit an instruction of any type. An 8-bit
  // value lives in a 16-bit register.
  const unsigned bits = std::max(held->bits, 16U);
  const bool widens = slot->may_be_wider && (!held->floating || slot->kind == 'b');
  const bool integer = slot->kind == 'u' || slot->kind == 's';
  if ((bits == slot->bits || (widens && bits > slot->bits)) && !(held->floating && integer)) return;
  const std::string_view better =
      letter_for(std::max(slot->bits, 16U),
                 slot->kind == 'f' && slot->bits > 16 && !instruction.spelling.ends_with("x2"));
  report(fmt::format("{} bits{}", slot->bits, integer ? " of integer" : ""),
         fmt::format("use \"{}\" with an operand of that type, or change the instruction's type", better));
}

/// wgmma adds to its destination unless its scale-d operand is false.
bool may_accumulate(const Instruction& instruction) {
  const std::size_t scale = instruction.has("sp") ? 5 : 3;
  return instruction.is("wgmma.mma_async") && scale < instruction.arguments.size() &&
         instruction.arguments[scale] != "0";
}

void check_output(const Assembly& assembly, std::size_t index, std::vector<Verdict>& verdicts) {
  const Site& site = *assembly.site;
  const std::string& constraint = site.operands[index].constraint;
  const bool tied =
      std::ranges::count(site.operands, std::to_string(index), &Operand::constraint) > 0 ||
      std::ranges::count(site.operands, "[" + site.operands[index].name + "]", &Operand::constraint) > 0;
  if (!constraint.starts_with('=') || tied) return;
  const auto report = [&](Severity severity, const std::string& cause) {
    verdicts.push_back(
        {&site,
         Rule::output_read,
         severity,
         fmt::format("{}, but \"{}\" discards its old value", cause, constraint),
         fmt::format("write \"+{}\"", constraint.substr(1)),
         {severity == Severity::error ? Repair::Kind::make_read_write : Repair::Kind::none, index}});
  };
  const Instruction* guarded_write = nullptr;
  bool jumped = false;  // After a branch, the order of the text is not that of execution.
  for (const Instruction& instruction : assembly.instructions) {
    const auto uses = [&](bool written) {
      return std::ranges::any_of(
          instruction.uses, [&](const Use& use) { return use.operand == index && use.written == written; });
    };
    if (!instruction.contract && uses(false)) return;
    if (uses(false) && !guarded_write) {
      return report(jumped ? Severity::warning : Severity::error,
                    fmt::format("'{}' reads %{} before it is written", instruction.spelling, index));
    }
    jumped |= instruction.is("bra brx");
    if (!uses(true)) continue;
    if (may_accumulate(instruction)) {
      return report(Severity::warning, fmt::format("'{}' may add to %{}", instruction.spelling, index));
    }
    // Writes under two different guards are taken to cover every case.
    if (instruction.guard.empty() || (guarded_write && guarded_write->guard != instruction.guard)) return;
    guarded_write = &instruction;
  }
  if (guarded_write) {
    report(Severity::warning, fmt::format("%{} is written only under '{}'", index, guarded_write->guard));
  }
}

}  // namespace

void check_operands(const Assembly& assembly, std::vector<Verdict>& verdicts) {
  const Site& site = *assembly.site;
  for (const std::string& reference : assembly.missing_operands) {
    const std::size_t count = site.operands.size();
    verdicts.push_back({&site, Rule::operand_out_of_range, Severity::error,
                        fmt::format("the text names {}, but the statement has {} operand{}", reference, count,
                                    count == 1 ? "" : "s"),
                        "count operands from %0, outputs first; a PTX register such as %r1 is written %%r1"});
  }
  for (std::size_t index = 0; index < site.operands.size(); ++index) {
    check_cpp_type(site, index, verdicts);
    if (index < site.output_count) check_output(assembly, index, verdicts);
  }
  for (const Instruction& instruction : assembly.instructions) {
    for (const Use& use : instruction.uses) {
      if (assembly.complete) check_instruction_type(site, instruction, use, verdicts);
      const Operand& operand = site.operands[use.operand];
      const bool tied = letters(site, operand) != operand.constraint;
      if (!use.written || use.operand < site.output_count || tied) continue;
      verdicts.push_back({&site, Rule::input_written, Severity::error,
                          fmt::format("'{}' writes the input %{}, which the compiler takes to be unchanged",
                                      instruction.spelling, use.operand),
                          "make it an output, or compute in a .reg of the statement's own"});
    }
  }
}

}  // namespace warpsmith::audit
