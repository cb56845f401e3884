// Expands the escapes of an asm string, parses the result and notes how each operand is used.
#include "tools/audit/assembly.h"

#include <algorithm>
#include <charconv>

#include "ir/arguments.h"
#include "ir/symbols.h"
#include "ir/variables.h"
#include "registry/text.h"
#include "warpsmith/ptx.h"

namespace warpsmith::audit {
namespace {

using ptx::Kind;

/// What `%=` expands to. The compiler gives it a new value in each copy of the statement.
constexpr std::string_view unique_mark = "$unique$";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

struct Reference {
  std::size_t length = 0;  // Zero when the text does not start with a reference.
  std::size_t operand = std::string::npos;
};

/// Reads `%3`, `%n3` or `%[name]`. Any other '%' is text, as it is for nvcc.
Reference read_reference(std::string_view text, const Site& site) {
  if (text.size() < 2 || text[0] != '%') return {};
  const std::size_t start = text.size() > 2 && is_letter(text[1]) && !site.basic ? 2 : 1;
  Reference reference;
  if (is_digit(text[start])) {
    reference.length =
        std::from_chars(&text[start], text.data() + text.size(), reference.operand).ptr - text.data();
  } else if (const std::size_t close = text.find(']');
             text[start] == '[' && close != std::string_view::npos) {
    reference.length = close + 1;
    const auto named =
        std::ranges::find(site.operands, text.substr(start + 1, close - start - 1), &Operand::name);
    // The labels of `asm goto` follow the operands.
    if (named != site.operands.end() || site.label_count > 0)
      reference.operand = named - site.operands.begin();
  }
  return reference;
}

/// The text with constants in place and every other operand written as `%N`.
std::string expand(const Site& site, Assembly& assembly) {
  // Each "+" output counts again as a hidden input.
  const std::size_t hidden = std::ranges::count_if(
      site.operands, [](const Operand& operand) { return operand.constraint.starts_with('+'); });
  const std::size_t limit = site.operands.size() + (site.label_count > 0 ? hidden + site.label_count : 0);
  std::string text;
  for (std::string_view rest = site.text; !rest.empty();) {
    const Reference reference = read_reference(rest, site);
    std::size_t length = reference.length;
    if (length == 0) {
      length = !site.basic && (rest.starts_with("%%") || rest.starts_with("%=")) ? 2 : 1;
      text += length == 2 && rest[1] == '=' ? unique_mark : rest.substr(0, 1);
    } else if (reference.operand >= site.operands.size()) {
      if (reference.operand >= limit) assembly.missing_operands.emplace(rest.substr(0, length));
      text += '_';
    } else if (const Operand& operand = site.operands[reference.operand]; operand.constant) {
      text += *operand.constant;
    } else if (operand.constraint == "C") {
      assembly.complete = false;
    } else {
      text += '%' + std::to_string(reference.operand);
    }
    rest.remove_prefix(length);
  }
  return text;
}

/// Opening braces less closing ones, outside comments and strings.
int count_open_braces(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
      at = text.find('\n', at);
    } else if (rest.starts_with("/*")) {
      at = text.find("*/", at + 2);
      if (at != std::string_view::npos) ++at;
    } else if (rest[0] == '"') {
      at = text.find('"', at + 1);
    } else {
      depth += (rest[0] == '{') - (rest[0] == '}');
    }
    if (at == std::string_view::npos) break;
  }
  return depth;
}

class Reader {
 public:
  Reader(Assembly& assembly, std::string_view text) : assembly_(assembly), text_(text) {}

  void statements(ptx::Node parent) {
    for (const ptx::Node node : parent.children()) {
      if (node.is(Kind::block)) {
        scopes_.open();
        statements(node);
        scopes_.close();
      }
      if (node.is(Kind::opaque)) assembly_.has_unknown_statement = true;
      if (node.is(Kind::instruction)) instruction(node);
      if (node.is(Kind::label)) declare(node, node);
      if (node.is(Kind::variable) && !node.has_keyword(".extern")) {
        ptx::for_each(node, Kind::declarator, [&](ptx::Node declarator) { declare(node, declarator); });
      }
    }
  }

 private:
  void declare(ptx::Node statement, ptx::Node node) {
    if (node.name().find(unique_mark) != std::string_view::npos) return;
    const bool is_range = static_cast<bool>(node.child(Kind::count));
    const auto symbol = static_cast<ptx::SymbolId>(assembly_.declarations.size());
    is_range ? scopes_.declare_family(node.name(), UINT64_MAX, symbol) : scopes_.declare(node.name(), symbol);
    Declaration& declaration = assembly_.declarations.emplace_back(
        Declaration{std::string(node.name()), node.is(Kind::label), is_range,
                    count_open_braces(text_.substr(0, node.position().offset))});
    if (!statement.has_keyword(".reg")) return;
    const ptx::Layout layout = ptx::layout_of(statement, node);
    declaration.type = parse_type(layout.type);
    declaration.lanes = layout.lanes;
  }

  /// The number of the C++ operand that a name such as "%3" stands for.
  std::optional<std::size_t> operand_named(std::string_view name) const {
    std::size_t operand = 0;
    const auto [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), operand);
    const bool valid = name[0] == '%' && error == std::errc() && operand < assembly_.site->operands.size();
    return valid ? std::optional(operand) : std::nullopt;
  }

  std::optional<registry::Argument> meaning(std::string_view name) const {
    const Site& site = *assembly_.site;
    const std::optional<std::size_t> operand = operand_named(name);
    const ptx::SymbolId symbol = scopes_.find(name).symbol;
    if (!operand && symbol == ptx::no_symbol) return std::nullopt;
    std::optional<PtxType> type = operand ? register_type(constraint_letters(site, site.operands[*operand]))
                                          : assembly_.declarations[symbol].type;
    if (!type) return registry::Argument{.kind = registry::Argument::Kind::unknown};
    // An 8-bit operand lives in a 16-bit register.
    if (operand && type == PtxType::b8) type = PtxType::b16;
    registry::Argument argument =
        ptx::register_argument(*type, operand ? 1 : assembly_.declarations[symbol].lanes);
    argument.leaf = static_cast<int>(operand.value_or(site.operands.size()));
    for (registry::Argument& lane : argument.parts) lane.leaf = argument.leaf;
    return argument;
  }

  /// How many of an instruction's first operands are destinations.
  static std::size_t count_destinations(const Instruction& instruction, ptx::Nodes operands) {
    if (instruction.opcode() == "call") return operands[0].is(Kind::list) ? 1 : 0;
    const std::vector<registry::Signature> known = registry::signatures(instruction.spelling);
    if (known.empty()) return instruction.contract && instruction.contract->has_result ? 1 : 0;
    return std::ranges::count_if(
        known[0].slots, [](const registry::Slot& slot) { return slot.role != registry::Slot::Role::source; });
  }

  void instruction(ptx::Node node) {
    Instruction& instruction = assembly_.instructions.emplace_back();
    instruction.spelling = node.opcode();
    instruction.contract = form_contract(instruction.spelling);
    const std::vector<registry::Argument> arguments =
        ptx::arguments_of(node, [&](std::string_view name) { return meaning(name); });
    instruction.decision = registry::decide(
        {.spelling = instruction.spelling, .arguments = arguments, .style = registry::Style::written});
    if (const ptx::Node guard = node.child(Kind::guard)) {
      instruction.guard = ptx::format(guard);
      names(guard, false);
    }
    const std::size_t destinations = count_destinations(instruction, node.operands());
    for (const ptx::Node argument : node.operands()) {
      names(argument, instruction.arguments.size() < destinations && !argument.is(Kind::address));
      instruction.arguments.push_back(ptx::format(argument));
    }
  }

  void names(ptx::Node argument, bool written) {
    Instruction& instruction = assembly_.instructions.back();
    ptx::for_each(argument, Kind::name, [&](ptx::Node node) {
      const std::string_view name = node.text();
      const std::string_view whole = registry::opcode_of(name);
      if (const std::optional<std::size_t> operand = operand_named(name)) {
        instruction.uses.push_back({*operand, written});
      } else if (const ptx::SymbolId symbol = scopes_.find(whole).symbol; symbol != ptx::no_symbol) {
        instruction.own_uses.push_back({std::string(whole), symbol, written});
      } else if (special_register(name)) {
        instruction.special_registers.emplace_back(name);
      } else {
        assembly_.free_names.emplace(whole);
      }
    });
  }

  ptx::Scopes scopes_;
  Assembly& assembly_;
  std::string_view text_;
};

}  // namespace

std::string_view Instruction::opcode() const { return registry::opcode_of(spelling); }

bool Instruction::is(std::string_view prefixes) const {
  return std::ranges::any_of(registry::split(prefixes, ' '),
                             [&](std::string_view prefix) { return registry::has_prefix(spelling, prefix); });
}

bool Instruction::has(std::string_view modifiers) const {
  for (const std::string_view wanted : registry::split(modifiers, ' ')) {
    for (std::size_t dot = spelling.find('.'); dot != std::string::npos; dot = spelling.find('.', dot + 1)) {
      if (registry::has_prefix(std::string_view(spelling).substr(dot + 1), wanted)) return true;
    }
  }
  return false;
}

bool Declaration::declares(std::string_view used) const {
  if (!is_range) return used == name;
  return used.starts_with(name) && std::ranges::all_of(used.substr(name.size()), is_digit);
}

std::string_view constraint_letters(const Site& site, const Operand& operand) {
  std::string_view text = operand.constraint;
  std::size_t tied = site.output_count;
  std::from_chars(text.data(), text.data() + text.size(), tied);
  if (tied < site.output_count) text = site.operands[tied].constraint;
  return text.substr(std::min(text.find_first_not_of("=+&"), text.size()));
}

std::optional<PtxType> register_type(std::string_view letters) {
  using enum PtxType;
  if (letters == "c") return b8;
  for (const PtxType type : {b16, b32, b64, b128, f32, f64}) {
    if (letters.size() == 1 && letters[0] == registry::constraint_of(type)) return type;
  }
  return std::nullopt;
}

Assembly read_assembly(const Site& site) {
  Assembly assembly{.site = &site};
  const std::string text = expand(site, assembly);
  assembly.open_braces = count_open_braces(text);
  try {
    const ptx::Module module = ptx::parse_fragment(text);
    Reader(assembly, text).statements(module.root());
  } catch (const ptx::ParseError& error) {
    assembly.syntax_error = error.reason();
  }
  std::erase_if(assembly.free_names, [&](const std::string& name) {
    return std::ranges::any_of(assembly.declarations,
                               [&](const Declaration& own) { return own.declares(name); });
  });
  return assembly;
}

}  // namespace warpsmith::audit
