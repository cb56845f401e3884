// The checks of effects, of the carry flag, of scopes and of availability.
#include "tools/audit/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace warpsmith::audit {
namespace {

/// What a statement risks by not declaring an instruction's effects.
struct Hazard {
  std::optional<Severity> without_volatile;
  std::optional<Severity> without_clobber;
  std::string_view action;
};

/// The registry's contracts are ceilings: they put a read-only load and a fence in one class, which is right
/// for code that we emit but would bury a reader in findings. This grades the forms within that class.
Hazard hazard_of(const Instruction& instruction) {
  using enum Severity;
  if (!instruction.contract || instruction.contract->effects == Effects::pure) return {};
  if (instruction.contract->effects == Effects::observable) {
    return {error, {}, instruction.contract->convergent ? "involves other threads" : "has a side effect"};
  }
  const bool read_only =
      instruction.is("ldu tex tld4 txq suq") || (instruction.is("ld") && instruction.has("nc const param"));
  if (read_only || instruction.is("bra brx prefetch prefetchu applypriority") ||
      instruction.has("prefetch")) {
    return {};
  }
  if (instruction.is("trap brkpt exit ret alloca stacksave stackrestore")) {
    return {warning, {}, "has a side effect"};
  }
  if (instruction.is("call")) return {warning, warning, "may touch memory"};
  // These need order only against other volatile statements: the fences and waits around them face C++.
  if (instruction.has("commit_group relinquish_alloc_permit") ||
      instruction.is("wgmma.mma_async tcgen05.mma tcgen05.dealloc")) {
    return {error, {}, "has a side effect"};
  }
  const bool orders =
      instruction.is("bar barrier fence membar") ||
      instruction.has("acquire release acq_rel wait wait_group wait_all try_wait test_wait") ||
      instruction.is("mbarrier.arrive mbarrier.arrive_drop");
  if (orders) return {error, instruction.has("relaxed") ? warning : error, "orders memory"};
  if (instruction.is("ld ldmatrix wmma.load tcgen05.ld suld multimem.ld_reduce")) {
    return {instruction.has("volatile relaxed mmio cv") ? error : warning, warning, "reads memory"};
  }
  if (instruction.is("st atom red sust sured stmatrix wmma.store multimem")) {
    return {error, instruction.has("async") ? warning : error, "writes memory"};
  }
  // Asynchronous copies and the set-up of barriers, which a fence or a wait normally follows.
  return {error, warning, "touches memory"};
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
  const Severity ceiling = site.clobbers_memory ? Severity::warning : Severity::error;
  for (const Instruction& instruction : assembly.instructions) {
    Hazard hazard = hazard_of(instruction);
    if (hazard.without_volatile > ceiling && !instruction.is("atom")) hazard.without_volatile = ceiling;
    effect.note(hazard.without_volatile, instruction.spelling, hazard.action);
    memory.note(hazard.without_clobber, instruction.spelling, hazard.action);
    for (const std::string& name : instruction.special_registers) {
      if (special_register(name)->effects == Effects::pure) continue;
      // These two change only on preemption, and most uses want any value that they once had.
      const bool placement = name == "%smid" || name == "%warpid";
      effect.note(placement ? Severity::warning : ceiling, name, "can change between two reads");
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
    verdicts.push_back({&site,
                        Rule::missing_memory_clobber,
                        *memory.severity,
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

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

std::string suggest_opcode(std::string_view unknown) {
  const auto distance = [&](std::string_view opcode) { return edit_distance(unknown, opcode); };
  const std::string_view nearest = std::ranges::min(opcodes(), {}, distance);
  return distance(nearest) <= 2 ? fmt::format("correct it; the nearest opcode is '{}'", nearest)
                                : "use an instruction of PTX ISA 9.0";
}

void check_text(const Assembly& assembly, std::vector<Verdict>& verdicts) {
  const Site& site = *assembly.site;
  if (!assembly.syntax_error.empty() && (assembly.complete || site.reach != Site::Reach::pattern)) {
    verdicts.push_back({&site, Rule::unchecked_asm, Severity::warning,
                        "the text is not whole PTX statements: " + assembly.syntax_error,
                        "correct it, or join it with the statement that completes it"});
  }
  if (!assembly.complete) return;
  for (const Instruction& instruction : assembly.instructions) {
    if (instruction.contract) continue;
    verdicts.push_back({&site, Rule::unknown_opcode, Severity::error,
                        fmt::format("'{}' is not a PTX opcode", instruction.opcode()),
                        suggest_opcode(instruction.opcode())});
  }
}

void check_floors(const Assembly& assembly, const Target& target, std::vector<Verdict>& verdicts) {
  const Site& site = *assembly.site;
  if (site.reach == Site::Reach::pattern || site.reach == Site::Reach::dead) return;
  const auto require = [&](std::string_view subject, const Floor& floor) {
    if (floor.accepts(target)) return;
    verdicts.push_back(
        {&site, Rule::below_floor, site.reach == Site::Reach::compiled ? Severity::error : Severity::warning,
         fmt::format("'{}' is not available on {}; it needs {}", subject, target.name(), floor.describe()),
         "guard the statement with a test of __CUDA_ARCH__, or change the target"});
  };
  for (const Instruction& instruction : assembly.instructions) {
    if (instruction.contract) require(instruction.spelling, form_floor(instruction.spelling));
    for (const std::string& name : instruction.special_registers)
      require(name, special_register(name)->floor);
  }
}

}  // namespace

std::vector<Verdict> check(std::span<const Site> sites, const std::optional<Target>& target) {
  std::vector<Assembly> assemblies;
  assemblies.reserve(sites.size());
  for (const Site& site : sites) assemblies.push_back(read_assembly(site));
  std::vector<Verdict> verdicts;
  for (const Assembly& assembly : assemblies) {
    check_text(assembly, verdicts);
    check_effects(assembly, verdicts);
    check_operands(assembly, verdicts);
    if (target) check_floors(assembly, *target, verdicts);
  }
  check_carries(assemblies, verdicts);
  check_scopes(assemblies, verdicts);
  return verdicts;
}

}  // namespace warpsmith::audit
