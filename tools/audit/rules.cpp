// The checks of effects, of the carry flag and of scopes.
#include "tools/audit/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "registry/behaviour.h"

namespace warpsmith::audit {
namespace {

/// What a statement risks by not declaring an instruction's effects.
struct Hazard {
  std::optional<Severity> without_volatile;
  std::optional<Severity> without_clobber;
  std::string_view action;
};

/// A contract puts a read-only load and a fence in one class, which is right for code that we emit but would
/// bury a reader in findings. So this goes by what the instruction does.
Hazard hazard_of(const Instruction& instruction) {
  using enum Severity;
  using registry::Action;
  using registry::Ordering;
  const registry::Behaviour behaviour =
      registry::behaviour_of(instruction.spelling).value_or(registry::Behaviour());
  const Ordering ordering = registry::ordering_of(instruction.spelling);
  if (ordering == Ordering::ordered) return {error, error, "orders memory"};
  switch (behaviour.action) {
    case Action::acts:
      return {error, {}, behaviour.convergent ? "involves other threads" : "has a side effect"};
    case Action::controls:
      return {warning, {}, "has a side effect"};
    case Action::calls:
      return {warning, warning, "may touch memory"};
    case Action::enqueues:
      return {error, {}, "has a side effect"};
    case Action::fences:
    case Action::synchronizes:
      return {error, ordering == Ordering::strong ? warning : error, "orders memory"};
    case Action::reads:
      return {ordering == Ordering::strong ? error : warning, warning, "reads memory"};
    case Action::writes:
    case Action::updates:
      return {error, error, "writes memory"};
    case Action::starts:
    case Action::prepares:
      return {error, warning, "touches memory"};
    default:
      return {};
  }
}

/// A statement with no output is volatile whether or not it says so.
bool is_volatile(const Site& site) {
  return site.is_volatile || site.output_count == 0 || site.label_count > 0;
}

void check_effects(const Assembly& assembly, std::vector<Verdict>& verdicts) {
  const Site& site = *assembly.site;
  if (!assembly.complete && site.reach == Site::Reach::pattern) return;
  struct Worst {
    std::optional<Severity> severity;
    std::string cause;

    void note(std::optional<Severity> found, std::string_view subject, std::string_view action) {
      if (found <= severity) return;
      severity = found;
      cause = fmt::format("'{}' {}", subject, action);
    }
  } effect, memory;

  // nvcc 13 and Clang 22 keep a statement that clobbers memory, though neither promises to. That is not left
  // to chance for an atomic, whose result is often dropped.
  const Severity ceiling = site.clobbers_memory ? Severity::note : Severity::error;
  for (const Instruction& instruction : assembly.instructions) {
    Hazard hazard = hazard_of(instruction);
    if (hazard.without_volatile > ceiling && !instruction.is("atom")) hazard.without_volatile = ceiling;
    effect.note(hazard.without_volatile, instruction.spelling, hazard.action);
    memory.note(hazard.without_clobber, instruction.spelling, hazard.action);
    for (const std::string& name : instruction.special_registers) {
      if (special_register(name)->effects == Effects::pure) continue;
      // These two change only on preemption, and most uses want any value that they once had.
      const bool placement = name == "%smid" || name == "%warpid";
      effect.note(placement ? std::min(Severity::warning, ceiling) : ceiling, name,
                  "can change between two reads");
    }
  }
  if (effect.severity && !is_volatile(site)) {
    verdicts.push_back({&site,
                        Rule::missing_volatile,
                        *effect.severity,
                        effect.cause + ", but the compiler may delete, merge or move this statement",
                        "write 'asm volatile'",
                        {Repair::Kind::add_volatile}});
  }
  if (memory.severity && !site.clobbers_memory) {
    // Neither compiler moves an access across a volatile statement, clobber or not.
    verdicts.push_back({&site,
                        Rule::missing_memory_clobber,
                        is_volatile(site) ? Severity::note : *memory.severity,
                        memory.cause + ", but the compiler may move loads and stores across this statement",
                        "add \"memory\" to the clobbers",
                        {Repair::Kind::add_memory_clobber}});
  }
}

bool writes_carry(const Instruction& instruction) {
  return instruction.contract && instruction.contract->writes_carry;
}

/// The instruction that reads a carry from before the statement, or null.
const Instruction* carry_reader(const Assembly& assembly) {
  for (const Instruction& instruction : assembly.instructions) {
    if (instruction.contract && instruction.contract->reads_carry) return &instruction;
    if (writes_carry(instruction)) break;
  }
  return nullptr;
}

void check_carries(std::span<const Assembly> assemblies, std::vector<Verdict>& verdicts) {
  constexpr const char* merge = "put the whole chain in one asm statement";
  std::vector<const Assembly*> unread;  // Lone, deletable writers that nothing in their function reads.
  bool crosses_functions = false;
  const Assembly* writer = nullptr;
  for (const Assembly& assembly : assemblies) {
    const Site& site = *assembly.site;
    if (writer && writer->site->function != site.function) writer = nullptr;
    if (const Instruction* reader = carry_reader(assembly)) {
      crosses_functions |= !writer;
      if (!unread.empty() && unread.back() == writer) unread.pop_back();
      const bool loose_writer = writer && !is_volatile(*writer->site);
      const char* risk = loose_writer ? "that statement is not volatile, so it may be deleted or moved"
                         : !is_volatile(site) ? "this one is not volatile, so it may be moved or merged"
                                              : "the compiler may put code that changes the flag in between";
      verdicts.push_back(
          {&site, Rule::carry_crosses_statements,
           loose_writer || !is_volatile(site) ? Severity::error : Severity::warning,
           fmt::format("'{}' reads the carry flag of another statement; {}", reader->spelling, risk), merge});
    }
    if (std::ranges::none_of(assembly.instructions, writes_carry)) continue;
    writer = &assembly;
    if (assembly.instructions.size() == 1 && !is_volatile(site) && !carry_reader(assembly)) {
      unread.push_back(writer);
    }
  }
  if (!crosses_functions) return;
  for (const Assembly* assembly : unread) {
    verdicts.push_back({assembly->site, Rule::carry_crosses_statements, Severity::error,
                        fmt::format("'{}' sets the carry flag for another function; this statement is not "
                                    "volatile, so it may be deleted or moved",
                                    assembly->instructions[0].spelling),
                        merge});
  }
}

bool is_used_elsewhere(const Declaration& declaration, std::span<const Assembly> assemblies) {
  return std::ranges::any_of(assemblies, [&](const Assembly& other) {
    return std::ranges::any_of(other.free_names,
                               [&](const std::string& name) { return declaration.declares(name); });
  });
}

void check_scopes(std::span<const Assembly> assemblies, std::vector<Verdict>& verdicts) {
  int depth = 0;  // One statement may open a brace that a later one closes.
  const Site* previous = nullptr;
  for (const Assembly& assembly : assemblies) {
    const Site& site = *assembly.site;
    if (previous && previous->function != site.function) depth = 0;
    const Declaration* first = nullptr;
    bool shared = false;
    for (const Declaration& declaration : assembly.declarations) {
      if (depth + declaration.depth > 0) continue;
      if (!first) first = &declaration;
      shared = shared || is_used_elsewhere(declaration, assemblies);
    }
    if (first) {
      // A kernel is never inlined, and whoever shares a name between statements means to expand them once.
      const bool self_contained = !shared && assembly.open_braces == 0;
      verdicts.push_back(
          {&site,
           Rule::unscoped_declaration,
           site.in_kernel || shared ? Severity::warning : Severity::error,
           fmt::format("{}'{}' is declared outside braces, so it is defined twice when this statement is "
                       "inlined or unrolled twice",
                       first->is_label ? "label " : "", first->name),
           shared ? "put the statements that use it in one, between { and }" : "put the text between { and }",
           {self_contained ? Repair::Kind::add_braces : Repair::Kind::none}});
    }
    depth = std::max(0, depth + assembly.open_braces);
    previous = &site;
  }
}

void check_text(const Assembly& assembly, std::vector<Verdict>& verdicts) {
  const Site& site = *assembly.site;
  if (!assembly.syntax_error.empty() && (assembly.complete || site.reach != Site::Reach::pattern)) {
    verdicts.push_back({&site, Rule::unchecked_asm, Severity::warning,
                        "the text is not whole PTX statements: " + assembly.syntax_error,
                        "correct it, or join it with the statement that completes it"});
  }
}

}  // namespace

std::vector<Verdict> check(const TranslationUnit& unit, const Job& job) {
  const std::vector<Site>& sites = unit.sites;
  std::vector<Assembly> assemblies;
  assemblies.reserve(sites.size());
  for (const Site& site : sites) assemblies.push_back(read_assembly(site));
  std::vector<Verdict> verdicts;
  for (const Assembly& assembly : assemblies) {
    check_text(assembly, verdicts);
    check_effects(assembly, verdicts);
    check_operands(assembly, verdicts);
    check_instructions(assembly, job, verdicts);
  }
  check_carries(assemblies, verdicts);
  check_scopes(assemblies, verdicts);
  check_wgmma(unit, assemblies, verdicts);
  return verdicts;
}

}  // namespace warpsmith::audit
