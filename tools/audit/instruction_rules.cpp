// The checks of single instructions by the registry: the spelling, the operands, the state spaces of
// addresses, and what the target has.
#include <fmt/core.h>

#include <utility>

#include "tools/audit/rules.h"

namespace warpsmith::audit {
namespace {

using Space = Address::Space;

void report_misfit(const Site& site, const Instruction& instruction, std::vector<Verdict>& verdicts) {
  const std::optional<registry::Port>& port = instruction.decision.binding.mistyped;
  if (!port || std::cmp_greater_equal(port->leaf, site.operands.size())) {
    verdicts.push_back({&site, Rule::invalid_instruction, Severity::error,
                        fmt::format("'{}' does not take these operands: {}", instruction.spelling,
                                    instruction.decision.reason),
                        "correct the operands; `warpsmith lowering SPELLING` shows the usual ones"});
    return;
  }
  const bool address = registry::is_pointer(port->type);
  const int bits = bit_width(port->type);
  const std::string wanted = address ? "an address" : fmt::format("{} bits of {}", bits, name(port->type));
  verdicts.push_back(
      {&site, Rule::constraint_mismatch, Severity::error,
       fmt::format("'{}' takes {}{} for %{}, but \"{}\" is a {}-bit {} register", instruction.spelling,
                   wanted,
                   port->type == PtxType::ptr || port->type == PtxType::ptr_global ? " of 64 bits" : "",
                   port->leaf, site.operands[port->leaf].constraint, bit_width(port->given),
                   registry::is_float(port->given) ? "floating-point" : "integer"),
       address     ? "pass the pointer with \"l\", or name the state space in the instruction"
       : bits == 1 ? "set a .reg .pred of the statement's own with setp"
                   : fmt::format("use \"{}\" with an operand of that type, or change the instruction's type",
                                 registry::constraint_of(port->type))});
}

std::string_view name(Space space) {
  constexpr std::string_view names[] = {"generic", "global", "shared", "local", "constant"};
  return names[static_cast<int>(space)];
}

Space space_of(PtxType pointer) {
  return pointer == PtxType::ptr          ? Space::unknown
         : pointer == PtxType::ptr_global ? Space::global
         : pointer == PtxType::ptr_local  ? Space::local
         : pointer == PtxType::ptr_const  ? Space::constant
                                          : Space::shared;
}

void check_state_space(const Site& site, const Instruction& instruction, const registry::Port& port,
                       std::vector<Verdict>& verdicts) {
  const Address address = site.operands[port.leaf].address;
  const Space wanted = space_of(*port.space);
  const auto report = [&](Severity severity, const std::string& given, std::string fix) {
    verdicts.push_back({&site, Rule::state_space_mismatch, severity,
                        fmt::format("'{}' takes a {} address for %{}, but it is {}", instruction.spelling,
                                    name(wanted), port.leaf, given),
                        std::move(fix)});
  };
  // Global memory has the same addresses in both forms.
  const bool takes_generic = wanted == Space::unknown || wanted == Space::global;
  const std::string convert = fmt::format("pass __cvta_generic_to_{}(pointer)", name(wanted));
  if (wanted != Space::unknown && address.memory != Space::unknown && address.memory != wanted) {
    report(Severity::error, fmt::format("that of {} memory", name(address.memory)),
           "name the memory's state space in the instruction");
  } else if (address.form == Address::Form::converted &&
             address.converted_to != (takes_generic ? Space::global : wanted)) {
    report(Severity::error, fmt::format("converted to a {} one", name(address.converted_to)),
           takes_generic ? "pass the pointer itself, or name the state space in the instruction" : convert);
  } else if (address.form == Address::Form::generic && !takes_generic) {
    // A pointer in 32 bits is reported already, as a constraint that does not fit.
    if (bit_width(port.type) == 64) report(Severity::error, "a generic pointer", convert);
  } else if (address.form == Address::Form::truncated && !takes_generic) {
    report(Severity::warning, "the low half of a generic pointer", convert);
  }
}

void check_floors(const Site& site, const Instruction& instruction, const Job& job,
                  std::vector<Verdict>& verdicts) {
  const Target& target = *job.target;
  const auto require = [&](std::string_view subject, const Floor& floor) {
    const std::optional<int> version = floor.ptx_version(target);
    if (!version) {
      verdicts.push_back(
          {&site, Rule::below_floor,
           site.reach == Site::Reach::compiled ? Severity::error : Severity::warning,
           fmt::format("'{}' is not available on {}; it needs {}", subject, target.name(), floor.describe()),
           "guard the statement with a test of __CUDA_ARCH__, or change the target"});
    } else if (*version > std::max(job.ptx_version, target.ptx_version())) {
      verdicts.push_back({&site, Rule::below_floor, Severity::warning,
                          fmt::format("'{}' needs PTX {}.{}, which is newer than this toolkit", subject,
                                      *version / 10, *version % 10),
                          "guard the statement with a test of the toolkit's version, or use a newer one"});
    }
  };
  const registry::Decision& decision = instruction.decision;
  require(instruction.spelling,
          decision.refused() ? form_floor(instruction.spelling) : decision.binding.floor);
  for (const std::string& name : instruction.special_registers) require(name, special_register(name)->floor);
}

}  // namespace

void check_instructions(const Assembly& assembly, const Job& job, std::vector<Verdict>& verdicts) {
  const Site& site = *assembly.site;
  if (!assembly.complete) return;
  for (const Instruction& instruction : assembly.instructions) {
    // In a template, a constant that is part of the spelling is not known yet.
    if (instruction.contract && instruction.spelling.find('%') != std::string::npos) continue;
    if (!instruction.contract) {
      const std::optional<std::string_view> meant = registry::nearest(instruction.opcode(), opcodes());
      verdicts.push_back({&site, Rule::unknown_opcode, Severity::error,
                          fmt::format("'{}' is not a PTX opcode", instruction.opcode()),
                          meant ? fmt::format("correct it; the nearest opcode is '{}'", *meant)
                                : "use an instruction of PTX ISA 9.5"});
      continue;
    }
    // A branch that is ruled out may hold anything that a template's arguments make of it.
    if (site.reach == Site::Reach::dead) continue;
    const registry::Decision& decision = instruction.decision;
    if (decision.tier == Lowering::Tier::unregistered) {
      verdicts.push_back(
          {&site, Rule::invalid_instruction, Severity::error,
           fmt::format("'{}' is not a PTX instruction: {}", instruction.spelling, decision.reason),
           "correct the modifiers"});
      continue;
    }
    if (decision.refused() && assembly.missing_operands.empty()) report_misfit(site, instruction, verdicts);
    for (const registry::Port& port : decision.binding.inputs) {
      const bool input = std::cmp_greater_equal(port.leaf, site.output_count) &&
                         std::cmp_less(port.leaf, site.operands.size());
      // Some instructions take an address of 32 bits for a shared one, though they name no state space.
      const bool implied = port.space == PtxType::ptr && bit_width(port.type) == 32;
      if (port.space && input && !implied) check_state_space(site, instruction, port, verdicts);
    }
    if (job.target && site.reach != Site::Reach::pattern) check_floors(site, instruction, job, verdicts);
  }
}

}  // namespace warpsmith::audit
