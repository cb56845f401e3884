// Expands the escapes of an asm string, parses the result and notes how each operand is used.
#include "tools/audit/assembly.h"

#include <algorithm>
#include <charconv>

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
      if (node.is(Kind::block)) statements(node);
      if (node.is(Kind::instruction)) instruction(node);
      if (node.is(Kind::label)) declare(node);
      if (node.is(Kind::variable) && !node.has_keyword(".extern")) {
        ptx::for_each(node, Kind::declarator, [&](ptx::Node declarator) { declare(declarator); });
      }
    }
  }

 private:
  void declare(ptx::Node node) {
    if (node.name().find(unique_mark) != std::string_view::npos) return;
    assembly_.declarations.push_back({std::string(node.name()), node.is(Kind::label),
                                      static_cast<bool>(node.child(Kind::count)),
                                      count_open_braces(text_.substr(0, node.position().offset))});
  }

  void instruction(ptx::Node node) {
    Instruction& instruction = assembly_.instructions.emplace_back();
    instruction.spelling = node.opcode();
    instruction.contract = form_contract(instruction.spelling);
    if (const ptx::Node guard = node.child(Kind::guard)) {
      instruction.guard = ptx::format(guard);
      names(guard, {.place = Use::Place::inside});
    }
    for (const ptx::Node argument : node.operands()) {
      Use use{.position = instruction.arguments.size(), .place = Use::Place::inside, .lanes = 1};
      instruction.arguments.push_back(ptx::format(argument));
      if (argument.is(Kind::name)) use.place = Use::Place::whole;
      if (argument.is(Kind::address)) use.place = Use::Place::address;
      if (argument.is(Kind::vector)) {
        use.place = Use::Place::element;
        use.lanes = argument.children().size();
      }
      const bool has_result = instruction.opcode() == "call"
                                  ? argument.is(Kind::list)
                                  : instruction.contract && instruction.contract->has_result;
      use.written = use.position == 0 && has_result && use.place != Use::Place::address;
      names(argument, use);
    }
  }

  void names(ptx::Node argument, const Use& pattern) {
    Instruction& instruction = assembly_.instructions.back();
    ptx::for_each(argument, Kind::name, [&](ptx::Node node) {
      const std::string_view name = node.text();
      Use use = pattern;
      const auto [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), use.operand);
      if (name[0] == '%' && error == std::errc() && use.operand < assembly_.site->operands.size()) {
        if (end != name.data() + name.size()) use.place = Use::Place::inside;
        instruction.uses.push_back(use);
      } else if (special_register(name)) {
        instruction.special_registers.emplace_back(name);
      } else {
        assembly_.free_names.emplace(registry::opcode_of(name));
      }
    });
  }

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
