// The checks of constraints against C++ types, and of the order in which the text writes and reads registers.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "tools/audit/rules.h"

namespace warpsmith::audit {
namespace {

/// The letter that nvcc takes for such a value, or empty.
std::string_view letter_for(unsigned bits, bool floating) {
  for (const std::string_view letter : {"h", "r", "l", "q", "f", "d"}) {
    const PtxType type = *register_type(letter);
    if (std::cmp_equal(bit_width(type), bits) && registry::is_float(type) == floating) return letter;
  }
  return {};
}

void check_cpp_type(const Site& site, std::size_t index, std::vector<Verdict>& verdicts) {
  const Operand& operand = site.operands[index];
  const std::string_view letter = constraint_letters(site, operand);
  const std::optional<PtxType> held = register_type(letter);
  if (!held) {
    if (letter == "n" || letter == "C") return;
    verdicts.push_back({&site, Rule::constraint_mismatch, Severity::warning,
                        fmt::format("nvcc has no constraint \"{}\" (operand %{})", operand.constraint, index),
                        "use one of h, r, l, q, f, d, n and C"});
    return;
  }
  if (operand.type == Operand::Type::unknown || operand.type == Operand::Type::other) return;
  const bool floating = operand.type == Operand::Type::floating && operand.bits > 16;
  if (std::cmp_equal(operand.bits, bit_width(*held)) && floating == registry::is_float(*held)) return;
  const std::string_view better = letter_for(operand.bits, floating);
  std::string fix =
      better.empty() ? "convert the operand" : fmt::format("use \"{}\", or convert the operand", better);
  if (operand.type == Operand::Type::pointer && bit_width(*held) == 32) {
    fix = "use \"l\"; for a shared-memory address, pass unsigned(__cvta_generic_to_shared(pointer))";
  }
  verdicts.push_back({&site, Rule::constraint_mismatch, Severity::error,
                      fmt::format("operand %{} is '{}' ({} bits), but \"{}\" is a {}-bit {} register", index,
                                  operand.type_name, operand.bits, operand.constraint, bit_width(*held),
                                  registry::is_float(*held) ? "floating-point" : "integer"),
                      fix});
}

/// wgmma adds to its destination unless its scale-d operand is false.
bool may_accumulate(const Instruction& instruction) {
  const std::size_t scale = instruction.has("sp") ? 5 : 3;
  return instruction.is("wgmma.mma_async") && scale < instruction.arguments.size() &&
         instruction.arguments[scale] != "0";
}

bool is_fully_known(const Assembly& assembly) {
  const auto is_known = [](const Instruction& instruction) { return instruction.contract.has_value(); };
  return assembly.complete && !assembly.has_unknown_statement && assembly.missing_operands.empty() &&
         std::ranges::all_of(assembly.instructions, is_known);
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
  } else if (is_fully_known(assembly) && !assembly.instructions.empty()) {
    // A statement without instructions is a way to ask for an undefined value.
    verdicts.push_back({&site, Rule::output_unwritten, Severity::error,
                        fmt::format("no instruction writes the output %{}, so its value is undefined", index),
                        "write it, or check the numbers of the operands"});
  }
}

/// Reports the registers of the statement's own that it reads before they are surely set.
void check_own_registers(const Assembly& assembly, std::vector<Verdict>& verdicts) {
  // The guard under which each register was written; empty once it is surely set.
  std::map<std::pair<std::size_t, std::string>, std::string> written;
  for (const Instruction& instruction : assembly.instructions) {
    for (const OwnUse& use : instruction.own_uses) {
      const std::optional<PtxType> type = assembly.declarations[use.declaration].type;
      if (use.written || !type) continue;
      const auto [entry, unset] = written.try_emplace({use.declaration, use.name});
      const std::string guard = entry->second;
      // Where the guard is read too, as by selp, it may well decide whether the register matters.
      const auto is_guard = [&](const OwnUse& other) {
        return guard == "@" + other.name || guard == "@!" + other.name;
      };
      const bool unsure =
          type == PtxType::pred && !guard.empty() && std::ranges::none_of(instruction.own_uses, is_guard);
      if (!unset && !unsure) continue;
      verdicts.push_back(
          {assembly.site, Rule::unset_register, type == PtxType::pred ? Severity::error : Severity::warning,
           fmt::format("'{}' reads '{}', which {}", instruction.spelling, use.name,
                       unset ? "has not been set" : fmt::format("is set only under '{}'", guard)),
           "give it a value first"});
      entry->second.clear();
    }
    // A branch may lead past a read to a later write, and back.
    if (instruction.is("bra brx")) return;
    for (const OwnUse& use : instruction.own_uses) {
      if (!use.written) continue;
      const auto [entry, added] = written.try_emplace({use.declaration, use.name}, instruction.guard);
      // Writes under two different guards are taken to cover every case.
      if (entry->second != instruction.guard) entry->second.clear();
    }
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
  if (is_fully_known(assembly)) check_own_registers(assembly, verdicts);
  for (const Instruction& instruction : assembly.instructions) {
    for (const Use& use : instruction.uses) {
      const Operand& operand = site.operands[use.operand];
      const bool tied = constraint_letters(site, operand) != operand.constraint;
      if (!use.written || use.operand < site.output_count || tied) continue;
      verdicts.push_back({&site, Rule::input_written, Severity::error,
                          fmt::format("'{}' writes the input %{}, which the compiler takes to be unchanged",
                                      instruction.spelling, use.operand),
                          "make it an output, or compute in a .reg of the statement's own"});
    }
  }
}

}  // namespace warpsmith::audit
