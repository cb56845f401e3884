// A function's body in the builder's register style. Most instructions pass through by name. Those that name
// labels, functions or parameters become the builder's own control flow, calls and loads.
#include "ir/instructions.h"
#include "ir/transpile/operands.h"
#include "warpsmith/registry.h"

namespace warpsmith::ptx {
namespace {

using Sort = Entity::Sort;

struct Step {
  Node node;
  std::string code;
  /// `"add.u32", {a, b, c}` for an unguarded instruction that may stand in a carry chain.
  std::string link = {};
  bool reads_carry = false;
  bool writes_carry = false;
  /// A label is placed only if something branches to it.
  const Entity* label = nullptr;
};

std::string_view last_modifier(std::string_view opcode) { return opcode.substr(opcode.rfind('.') + 1); }

std::string integer_type(char sign, int bits) {
  return fmt::format("Type::{}{}", sign == 's' ? 's' : 'u', bits);
}

/// Indents every line but the first.
std::string indented(std::string_view code, std::string_view indent) {
  std::string out;
  for (const char c : code) {
    out += c;
    if (c == '\n') out += indent;
  }
  return out;
}

std::string braced(const std::string& code) {
  return code.find('\n') == std::string::npos ? "{ " + code + " }" : "{\n  " + indented(code, "  ") + "\n}";
}

class BodyTranslator {
 public:
  BodyTranslator(Translation& translation, Entity& function)
      : translation_(translation),
        function_(function),
        operands_(translation),
        identifiers_(&translation.identifiers) {}

  std::string translate(Node definition) {
    translation_.scopes.open();
    for (auto* list : {&function_.parts, &function_.results}) {
      for (Entity*& entity : *list) {
        entity = &translation_.declare(entity->node.name(), *entity);
        const bool result = entity->sort == Sort::slot;
        entity->cpp = result ? identifiers_.make("", "result", "_slot")
                             : fmt::format("fn.parameter({})", entity->index);
        entity->used = result;
        declared_.push_back(entity);
      }
    }
    block(definition.child(Kind::block));
    translation_.scopes.close();
    if (!function_.results.empty() && (steps_.empty() || !steps_.back().code.starts_with("fn.ret("))) {
      steps_.push_back({definition, ret()});
    }

    std::string out;
    for (const Entity* entity : declared_) {
      if (entity->used) out += declaration(*entity);
    }
    if (!out.empty()) out += '\n';
    for (size_t at = 0; at < steps_.size();) at = write_step(at, out);
    return out;
  }

 private:
  // Declarations.

  Entity& declare(std::string_view name, Entity entity) {
    return *declared_.emplace_back(&translation_.declare(name, std::move(entity)));
  }

  void block(Node node) {
    translation_.scopes.open();
    for (const Node label : node.children()) {
      if (!label.is(Kind::label)) continue;
      const bool list = label.next_sibling().name() == ".branchtargets";
      std::string_view name = label.name();
      if (name.starts_with("$L")) name.remove_prefix(2);
      declare(label.name(),
              {list ? Sort::branch_targets : Sort::label, label, identifiers_.make("at_", name, "")});
    }
    for (const Node statement : node.children()) translation_.attempt([&] { this->statement(statement); });
    translation_.scopes.close();
  }

  void statement(Node node) {
    if (node.is(Kind::instruction)) return instruction(node);
    if (node.is(Kind::block)) return block(node);
    if (node.is(Kind::label)) return label(node);
    if (node.is(Kind::variable)) {
      for (const Node part : Nodes(node.child(Kind::declarator))) variable(node, part);
    } else if (!node.is(Kind::directive)) {
      refuse(node, "this statement is unknown in a function");
    } else if (node.name() == ".pragma") {
      steps_.push_back({node, "// The builder has no hint for " + cpp_comment(format(node))});
    } else if (!is_among(node.name(), ".loc .file .branchtargets")) {
      refuse(node, "the builder has no {}", node.name());
    }
  }

  void label(Node node) {
    Entity* entity = translation_.find(node.name());
    if (entity->node != node) refuse(node, "{} is defined twice", node.name());
    if (entity->sort == Sort::label) {
      steps_.push_back({.node = node, .code = fmt::format("fn.place({});", entity->cpp), .label = entity});
      return;
    }
    for (const Node target : node.next_sibling().operands()) {
      entity->parts.push_back(&operands_.named(target, Sort::label, "a label"));
    }
  }

  void variable(Node node, Node declarator) {
    const std::string_view name = declarator.name();
    if (node.has_keyword(".reg")) return register_variable(node, declarator);
    const bool slot = node.has_keyword(".param");
    Entity& entity = declare(name, {slot ? Sort::slot : Sort::own_array,
                                    node,
                                    identifiers_.make("", name, slot ? "_slot" : "_data"),
                                    {"b8", 1, 1}});
    const Layout layout = checked_layout(node, declarator, ".param .local .shared");
    if (!layout.bytes) refuse(declarator, "the size of {} is not given by literals", name);
    if (declarator.child(Kind::initializer)) refuse(declarator, "{} cannot have an initial value", name);
    entity.layout = layout;
  }

  void register_variable(Node node, Node declarator) {
    const std::string_view name = declarator.name();
    const Layout layout = layout_of(node, declarator);
    const Node count = declarator.child(Kind::count);
    if (count) {
      // NVIDIA's stems, such as %r and %fd, need no affix.
      const bool familiar = is_among(name, "%p %r %rs %rd %rq %f %fd %h %hh");
      Entity family = {Sort::register_family, node, identifiers_.make("", name, familiar ? "" : "_regs"),
                       layout};
      declared_.push_back(
          &translation_.declare_family(name, integer_value(count.children()[0].text()).value_or(0), family));
    } else {
      declare(name, {Sort::scalar_register, node, identifiers_.make("", name, "_reg"), layout});
    }
    const bool scalar =
        node.children()[2].is(Kind::declarator) && declarator.children().size() == (count ? 2U : 1U);
    if (!scalar || layout.type.empty()) refuse(node, "the builder has only scalar registers");
  }

  static std::string declaration(const Entity& entity) {
    const Layout& layout = entity.layout;
    const std::string type = cpp_type(layout.type);
    switch (entity.sort) {
      case Sort::scalar_register:
        return fmt::format("    const Variable {} = fn.variable({});\n", entity.cpp, type);
      case Sort::register_family:
        return fmt::format("    const std::vector<Variable> {} = registers(fn, {}, {});\n", entity.cpp, type,
                           entity.members);
      case Sort::label:
        return fmt::format("    const Label {} = fn.label();\n", entity.cpp);
      case Sort::own_array:
        return fmt::format("    const Value {} = fn.{}({}, {});\n", entity.cpp,
                           entity.node.has_keyword(".shared") ? "shared" : "local", *layout.bytes,
                           layout.alignment);
      case Sort::slot:
        // Whole words, since that is how a result travels.
        return fmt::format("    const Value {} = fn.local({}, {});\n", entity.cpp,
                           (*layout.bytes + 3) / 4 * 4, std::max<std::uint64_t>(layout.alignment, 4));
      case Sort::parameter:
        return fmt::format(
            "    const Value {0} = fn.local({1}, {1});\n    fn.store({0}, fn.parameter({2}));\n", entity.cpp,
            *layout.bytes, entity.index);
      default:
        return "";
    }
  }

  // Instructions.

  void instruction(Node node) {
    const std::string opcode = node.opcode();
    const std::optional<FormContract> contract = form_contract(opcode);
    const std::string_view base = base_of(opcode);
    if (!contract) refuse(node, "the registry does not know {}", opcode);
    if (is_among(base, "alloca stacksave stackrestore")) refuse(node, "the builder manages the stack itself");
    if (translation_.target && !form_floor(opcode).accepts(*translation_.target)) {
      refuse(node, "{} needs {}", opcode, form_floor(opcode).describe());
    }
    const Node guard = node.child(Kind::guard);
    std::string condition;
    if (guard)
      condition =
          (guard.child(Kind::operation) ? "!" : "") + operands_.scalar_register(guard.child(Kind::name)).cpp;

    Step step = {node, "", "", contract->reads_carry, contract->writes_carry};
    if (base == "bra") {
      const std::string& target = operands_.named(operand(node, 0), Sort::label, "a label").cpp;
      step.code = guard ? fmt::format("fn.branch_if({}, {});", condition, target)
                        : fmt::format("fn.branch({});", target);
      return steps_.push_back(std::move(step));
    }
    step.code = special_form(node, opcode);
    if (step.code.empty()) {
      const std::string arguments =
          fmt::format("\"{}\", {{{}}}", generic_spelling(opcode), operands_.list(node.operands()));
      step.code = fmt::format("fn.instruction({});", arguments);
      const bool carries = step.reads_carry || step.writes_carry;
      if (!guard && (carries || (contract->effects == Effects::pure && !contract->convergent)))
        step.link = arguments;
    }
    if (guard) step.code = fmt::format("fn.when({}, [&] {});", condition, braced(step.code));
    steps_.push_back(std::move(step));
  }

  static Node operand(Node instruction, size_t index) {
    const Node node = instruction.operands()[index];
    if (!node) refuse(instruction, "an operand is missing");
    return node;
  }

  /// The address of a parameter is a generic one in the builder, and is so treated wherever it goes.
  static std::string generic_spelling(const std::string& opcode) {
    if (!has_modifier(opcode, "param")) return opcode;
    if (base_of(opcode) == "cvta") return "mov." + std::string(last_modifier(opcode));
    const size_t start = opcode.find(".param");
    return opcode.substr(0, start) + opcode.substr(std::min(opcode.find('.', start + 1), opcode.size()));
  }

  /// The code of an instruction that does not pass through by name, else nothing.
  std::string special_form(Node node, const std::string& opcode) {
    const std::string_view base = base_of(opcode);
    if (base == "ret") return ret();
    if (base == "call") return call(node);
    if (base == "brx") return indexed_branch(node);
    if (base == "isspacep" && has_modifier(opcode, "param"))
      refuse(node, "the builder does not expose the parameter space");
    if (base == "st" && has_modifier(opcode, "param")) return store_parameter(node, opcode);
    Entity* source = operands_.base_entity(node.operands()[1]);
    if (!source) return "";
    const bool parameter = source->sort == Sort::parameter;
    if (base == "ld" && (parameter || source->sort == Sort::slot))
      return load_parameter(node, opcode, *source);
    if (base != "mov" && !(base == "cvta" && parameter)) return "";

    std::string pointer;
    if (parameter && source->array && function_.node.has_keyword(".entry")) {
      source->address_taken = true;
      pointer = plus(source->cpp, Operands::displaced(operand(node, 1)).offset);
    } else if (source->sort == Sort::scalar_register || source->sort == Sort::register_family) {
      return "";
    } else {
      pointer = operands_.pointer(operand(node, 1));
    }
    const Register result = operands_.scalar_register(operand(node, 0));
    if (pointer.find('+') != std::string::npos) pointer = "(" + pointer + ")";
    return fmt::format("{}.set({}.to({}));", result.cpp, pointer, integer_type('u', type_bits(result.type)));
  }

  std::string indexed_branch(Node node) {
    std::string labels;
    for (const Entity* label :
         operands_.named(operand(node, 1), Sort::branch_targets, "a .branchtargets list").parts) {
      labels += (labels.empty() ? "" : ", ") + label->cpp;
    }
    if (labels.empty()) refuse(node, "the list must come before the branch");
    return fmt::format("fn.branch_indexed({}, {{{}}});", operands_.scalar_register(operand(node, 0)).cpp,
                       labels);
  }

  // Parameters and calls.

  /// Calls `access` with each element of a parameter access and its offset.
  static std::string each_element(Node values, Node address, std::string_view type, const Entity& entity,
                                  const std::function<std::string(Node, std::int64_t)>& access) {
    const int bytes = type_bits(type) / 8;
    if (bytes == 0) refuse(address, "a parameter cannot be accessed as .{}", type);
    std::int64_t offset = Operands::displaced(address).offset;
    std::string code;
    for (const Node element : values.is(Kind::vector) ? values.children() : Nodes(values)) {
      if (offset < 0 || static_cast<std::uint64_t>(offset) + bytes > *entity.layout.bytes) {
        refuse(address, "the access lies outside the parameter");
      }
      if (element.text() != "_") code += (code.empty() ? "" : "\n") + access(element, offset);
      offset += bytes;
      if (element == values) break;
    }
    return code.empty() ? ";" : code;
  }

  std::string load_parameter(Node node, const std::string& opcode, Entity& source) {
    const std::string_view type = last_modifier(opcode);
    const int bits = type_bits(type);
    return each_element(
        operand(node, 0), operand(node, 1), type, source, [&](Node element, std::int64_t offset) {
          const Register result = operands_.scalar_register(element);
          const int result_bits = type_bits(result.type);
          const bool scalar = source.sort == Sort::parameter && !source.array;
          if (scalar && bits == result_bits && bits == type_bits(source.layout.type)) {
            return fmt::format("{}.set(fn.parameter({}));", result.cpp, source.index);
          }
          // A scalar that is read in parts or widened goes through a copy in memory.
          if (scalar && !source.used)
            source.cpp = identifiers_.make("", fmt::format("parameter{}", source.index), "_copy");
          if (scalar || source.sort == Sort::slot) source.used = true;
          const std::string place = plus(source.cpp, offset);
          if (bits == result_bits)
            return fmt::format("{}.set(fn.load({}, {}));", result.cpp, cpp_type(type), place);
          if (bits > result_bits || result_bits > 64) refuse(element, "the register does not fit .{}", type);
          return fmt::format("{}.set(fn.load({}, {}).to({}));", result.cpp, integer_type(type[0], bits),
                             place, integer_type(type[0], result_bits));
        });
  }

  std::string store_parameter(Node node, const std::string& opcode) {
    const Node address = operand(node, 0);
    const Entity& slot =
        operands_.named(Operands::displaced(address).base, Sort::slot, "a result or a call's parameter");
    const std::string_view type = last_modifier(opcode);
    return each_element(operand(node, 1), address, type, slot, [&](Node element, std::int64_t offset) {
      return fmt::format("fn.store({}, {});", plus(slot.cpp, offset), value(element, type));
    });
  }

  /// A register or a literal as a builder::Value of a type's width.
  std::string value(Node node, std::string_view type) {
    if (node.is(Kind::number)) return fmt::format("fn.constant({}, {})", cpp_type(type), operands_.any(node));
    const Register source = operands_.scalar_register(node);
    const int bits = type_bits(source.type);
    if (bits == type_bits(type)) return source.cpp;
    if (bits < type_bits(type) || bits > 64) refuse(node, "the register does not fit .{}", type);
    return fmt::format("{}.get().as({}).to({})", source.cpp, integer_type('u', bits),
                       integer_type('u', type_bits(type)));
  }

  std::string ret() const {
    std::string values;
    for (const Entity* result : function_.results) {
      std::int64_t offset = 0;
      for (const std::string_view type : result_types(*result)) {
        values += fmt::format("{}fn.load({}, {})", values.empty() ? "" : ", ", cpp_type(type),
                              plus(result->cpp, offset));
        offset += type_bits(type) / 8;
      }
    }
    return values.empty() ? "fn.ret();" : fmt::format("fn.ret({{{}}});", values);
  }

  const Entity& slot_for(Node node, const Entity& formal) {
    const Entity& slot = operands_.named(node, Sort::slot, "a .param variable");
    if (slot.layout.bytes != formal.layout.bytes)
      refuse(node, "its size is not that of the function's parameter");
    return slot;
  }

  std::string call(Node node) {
    const Node results = operand(node, 0).is(Kind::list) ? operand(node, 0) : Node();
    const Node name = operand(node, results ? 1 : 0);
    const Node arguments = name.next_sibling();
    const Entity& callee =
        operands_.named(name, Sort::function, "a function's name: the builder has no indirect calls");
    if (callee.node.has_keyword(".entry")) refuse(name, "a kernel cannot be called");
    if (arguments.children().size() != callee.parts.size() ||
        results.children().size() != callee.results.size()) {
      refuse(node, "the call does not fit the signature of {}", name.text());
    }
    std::string values;
    auto formal = callee.parts.begin();
    for (const Node argument : arguments.children()) {
      const Entity& parameter = **formal++;
      const Entity* actual = operands_.base_entity(argument);
      if (!values.empty()) values += ", ";
      if (parameter.array) {
        values += slot_for(argument, parameter).cpp + ".to(Type::ptr)";
      } else if (actual && actual->sort == Sort::slot) {
        values += fmt::format("fn.load({}, {})", cpp_type(parameter.layout.type),
                              slot_for(argument, parameter).cpp);
      } else {
        values += value(argument, parameter.layout.type);
      }
    }
    const std::string invocation = fmt::format("fn.call({}, {{{}}})", callee.cpp, values);
    if (callee.results.empty()) return invocation + ";";

    std::string code = fmt::format("const Results returned = {};", invocation);
    size_t next = 0;
    formal = callee.results.begin();
    for (const Node target : results.children()) {
      const Entity& result = **formal++;
      const Entity& slot = slot_for(target, result);
      std::int64_t offset = 0;
      for (const std::string_view type : result_types(result)) {
        code += fmt::format("\nfn.store({}, returned[{}]);", plus(slot.cpp, offset), next++);
        offset += type_bits(type) / 8;
      }
    }
    return braced(code);
  }

  // Output.

  bool is_silent(size_t at) const { return steps_[at].label && !steps_[at].label->used; }

  /// Writes one step, or the carry chain that starts with it, and returns the next.
  size_t write_step(size_t first, std::string& out) {
    const Step& step = steps_[first];
    if (is_silent(first)) return first + 1;
    if (!step.reads_carry && !step.writes_carry) {
      out += fmt::format("{}    {}\n", step.label ? "\n" : "", indented(step.code, "    "));
      return first + 1;
    }
    if (step.reads_carry || step.link.empty()) {
      translation_.refusals.push_back(
          {step.node, "a carry chain must be unguarded, with only pure instructions inside"});
      return first + 1;
    }
    size_t end = first + 1;
    for (size_t at = end; at < steps_.size() && (is_silent(at) || !steps_[at].link.empty()); ++at) {
      if (steps_[at].reads_carry) end = at + 1;
      if (steps_[at].writes_carry && !steps_[at].reads_carry) break;
    }
    out += "    fn.carry_chain({\n";
    for (size_t at = first; at < end; ++at) {
      if (!is_silent(at)) out += fmt::format("        Instruction({}),\n", steps_[at].link);
    }
    out += "    });\n";
    return end;
  }

  Translation& translation_;
  Entity& function_;
  Operands operands_;
  Identifiers identifiers_;
  std::vector<Entity*> declared_;
  std::vector<Step> steps_;
};

}  // namespace

std::string translate_body(Translation& translation, Node definition, Entity& function) {
  return BodyTranslator(translation, function).translate(definition);
}

}  // namespace warpsmith::ptx
