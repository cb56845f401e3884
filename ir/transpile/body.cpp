// A function's body in the builder's register style. Most instructions pass through by name. Those that name
// labels, functions or parameters become the builder's own control flow, calls and loads.
#include "ir/instructions.h"
#include "ir/transpile/operands.h"
#include "registry/decision.h"
#include "registry/text.h"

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

/// The last type among an instruction's modifiers.
std::string_view type_of(std::string_view opcode) {
  std::string_view type;
  for (const std::string_view modifier : registry::split(opcode, '.')) {
    if (type_bits(modifier) != 0) type = modifier;
  }
  return type;
}

class BodyTranslator {
 public:
  BodyTranslator(Translation& translation, Entity& function)
      : translation_(translation),
        dialect_(translation.dialect),
        function_(function),
        operands_(translation),
        identifiers_(&translation.identifiers) {}

  std::string translate(Node definition) {
    translation_.scopes.open();
    for (auto* list : {&function_.parts, &function_.results}) {
      for (Entity*& entity : *list) {
        entity = &translation_.declare(entity->node.name(), *entity);
        const bool result = list == &function_.results;
        if (entity->in_register) {
          entity->sort = Sort::scalar_register;
          entity->code = identifiers_.make("", entity->node.name(), "_reg");
          if (!result)
            steps_.push_back({definition, act("{}.set(fn.parameter({}))", entity->code, entity->index)});
        } else {
          entity->code = result ? identifiers_.make("", "result", "_slot")
                                : fmt::format("fn.parameter({})", entity->index);
        }
        entity->used = result || entity->in_register;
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
      steps_.push_back({node, fmt::format("{} The builder has no hint for {}", dialect_.either("//", "#"),
                                          comment_text(format(node)))});
    } else if (!is_among(node.name(), ".loc .loc_intermediate .file .branchtargets")) {
      refuse(node, "the builder has no {}", node.name());
    }
  }

  void label(Node node) {
    Entity* entity = translation_.find(node.name());
    if (entity->node != node) refuse(node, "{} is defined twice", node.name());
    if (entity->sort == Sort::label) {
      steps_.push_back({.node = node, .code = act("fn.place({})", entity->code), .label = entity});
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
    if (!layout.bytes) refuse(declarator, "the size of {} is no constant", name);
    if (declarator.child(Kind::initializer)) refuse(declarator, "{} cannot have an initial value", name);
    entity.layout = layout;
    entity.space = space_of(node);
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
          &translation_.declare_family(name, whole_number(count.children()[0]).value_or(0), family));
    } else if (layout.lanes > 1) {
      declare(name, {Sort::register_family, node, identifiers_.make("", name, "_regs"), layout});
    } else {
      declare(name, {Sort::scalar_register, node, identifiers_.make("", name, "_reg"), layout});
    }
    if (declarator.children().size() != (count ? 2U : 1U)) {
      refuse(node, "the builder has no arrays of registers, and no initial values for them");
    }
    if (layout.type.empty()) refuse(node, "the builder has no registers of this type");
  }

  std::string declaration(const Entity& entity) const {
    const Layout& layout = entity.layout;
    const std::string type = dialect_.type(layout.type);
    const auto line = [&](std::string_view kind, const std::string& value) {
      return fmt::format("    {}\n", dialect_.declaration(kind, entity.code, value));
    };
    const auto array = [&](std::string_view space, std::uint64_t bytes, std::uint64_t alignment) {
      return line("Value", fmt::format("fn.{}({}, {})", space, bytes, alignment));
    };
    switch (entity.sort) {
      case Sort::scalar_register:
        return line("Variable", fmt::format("fn.variable({})", type));
      case Sort::register_family:
        return line("std::vector<Variable>",
                    dialect_.is_python()
                        ? fmt::format("[fn.variable({}) for _ in range({})]", type, entity.members)
                        : fmt::format("registers(fn, {}, {})", type, entity.members));
      case Sort::label:
        return line("Label", "fn.label()");
      case Sort::own_array:
        return array(entity.node.has_keyword(".shared") ? "shared" : "local", *layout.bytes,
                     layout.alignment);
      case Sort::slot:
        // Whole words, since that is how a result travels.
        return array("local", (*layout.bytes + 3) / 4 * 4, std::max<std::uint64_t>(layout.alignment, 4));
      case Sort::parameter:
        return array("local", *layout.bytes, *layout.bytes) + "    " +
               act("fn.store({}, fn.parameter({}))", entity.code, entity.index) + "\n";
      default:
        return "";
    }
  }

  /// A statement that is an expression.
  template <class... Args>
  std::string act(fmt::format_string<Args...> expression, Args&&... args) const {
    return dialect_.statement(fmt::format(expression, std::forward<Args>(args)...));
  }

  // Instructions.

  void instruction(Node node) {
    const std::string opcode = node.opcode();
    const std::optional<FormContract> contract = form_contract(opcode);
    const std::string_view base = base_of(opcode);
    if (!contract) refuse(node, "the registry does not know {}", opcode);
    if (is_among(base, "alloca stacksave stackrestore")) refuse(node, "the builder manages the stack itself");
    if (!is_spelling(opcode))
      refuse(node, "{} is no instruction: {}", opcode, registry::why_no_spelling(opcode));
    require(node, form_floor(opcode));
    const Node guard = node.child(Kind::guard);
    std::string condition;
    if (guard)
      condition = fmt::format("{}{}", guard.child(Kind::operation) ? dialect_.either("!", "~") : "",
                              operands_.scalar_register(guard.child(Kind::name)).code);

    Step step = {node, "", "", contract->reads_carry, contract->writes_carry};
    if (base == "bra") {
      const std::string& target = operands_.named(operand(node, 0), Sort::label, "a label").code;
      step.code = guard ? act("fn.branch_if({}, {})", condition, target) : act("fn.branch({})", target);
      return steps_.push_back(std::move(step));
    }
    step.code = special_form(node, opcode);
    if (step.code.empty()) {
      const std::string spelling = generic_spelling(opcode);
      const std::string operands = operands_.of(node);
      check_operands(node, spelling);
      step.code = act("fn.instruction(\"{}\"{})", spelling, dialect_.variadic(operands));
      const bool carries = step.reads_carry || step.writes_carry;
      if (!guard && (carries || (contract->effects == Effects::pure && !contract->convergent)))
        step.link = fmt::format("\"{}\", {}", spelling, dialect_.list(operands));
    }
    if (guard) step.code = dialect_.when(condition, step.code);
    steps_.push_back(std::move(step));
  }

  void require(Node instruction, const Floor& floor) const {
    if (translation_.target && !floor.accepts(*translation_.target)) {
      refuse(instruction, "{} needs {}", instruction.opcode(), floor.describe());
    }
  }

  /// Asks the registry what the builder will ask it.
  void check_operands(Node instruction, const std::string& spelling) {
    const std::vector<registry::Argument> arguments = operands_.arguments(instruction);
    const registry::Decision decision = registry::decide({.spelling = spelling,
                                                          .arguments = arguments,
                                                          .style = registry::Style::statement,
                                                          .in_carry_chain = true});
    if (decision.refused()) refuse(instruction, "{} is refused: {}", spelling, decision.reason);
    require(instruction, decision.floor);
  }

  static Node operand(Node instruction, size_t index) {
    const Node node = instruction.operands()[index];
    if (!node) refuse(instruction, "an operand is missing");
    return node;
  }

  /// The address of a parameter is a generic one in the builder, and is so treated wherever it goes.
  static std::string generic_spelling(const std::string& opcode) {
    if (!has_modifier(opcode, "param")) return opcode;
    if (base_of(opcode) == "cvta") return "mov." + std::string(type_of(opcode));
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
      pointer = plus(source->code, Operands::displaced(operand(node, 1)).offset);
    } else if (source->is_register()) {
      return "";
    } else {
      pointer = operands_.pointer(operand(node, 1));
    }
    const Register result = operands_.scalar_register(operand(node, 0));
    if (type_bits(result.type) != 32 && type_bits(result.type) != 64)
      refuse(node, "an address has 32 or 64 bits");
    if (pointer.find('+') != std::string::npos) pointer = "(" + pointer + ")";
    return act("{}.set({}.to({}))", result.code, pointer, dialect_.integer_type('u', type_bits(result.type)));
  }

  std::string indexed_branch(Node node) {
    std::string labels;
    for (const Entity* label :
         operands_.named(operand(node, 1), Sort::branch_targets, "a .branchtargets list").parts) {
      labels += (labels.empty() ? "" : ", ") + label->code;
    }
    if (labels.empty()) refuse(node, "the list must come before the branch");
    return act("fn.branch_indexed({}, {})", operands_.scalar_register(operand(node, 0)).code,
               dialect_.list(labels));
  }

  // Parameters and calls.

  /// Calls `access` with each element of a parameter access and its offset.
  std::string each_element(Node values, Node address, std::string_view type, const Entity& entity,
                           const std::function<std::string(const Element&, std::int64_t)>& access) {
    const int bytes = type_bits(type) / 8;
    if (bytes == 0) refuse(address, "a parameter cannot be accessed as .{}", type);
    std::int64_t offset = Operands::displaced(address).offset;
    std::string code;
    for (const Element& element : operands_.elements(values)) {
      if (offset < 0 || static_cast<std::uint64_t>(offset) + bytes > *entity.layout.bytes) {
        refuse(address, "the access lies outside the parameter");
      }
      if (element.node.text() != "_") code += (code.empty() ? "" : "\n") + access(element, offset);
      offset += bytes;
    }
    return code.empty() ? std::string(dialect_.either(";", "pass")) : code;
  }

  std::string load_parameter(Node node, const std::string& opcode, Entity& source) {
    const std::string_view type = type_of(opcode);
    const int bits = type_bits(type);
    return each_element(
        operand(node, 0), operand(node, 1), type, source, [&](const Element& element, std::int64_t offset) {
          const Register result = operands_.scalar_register(element);
          const int result_bits = type_bits(result.type);
          const bool scalar = source.sort == Sort::parameter && !source.array;
          if (scalar && bits == result_bits && bits == type_bits(source.layout.type)) {
            return act("{}.set(fn.parameter({}))", result.code, source.index);
          }
          // A scalar that is read in parts or widened goes through a copy in memory.
          if (scalar && !source.used)
            source.code = identifiers_.make("", fmt::format("parameter{}", source.index), "_copy");
          if (scalar || source.sort == Sort::slot) source.used = true;
          const std::string place = plus(source.code, offset);
          if (bits == result_bits)
            return act("{}.set(fn.load({}, {}))", result.code, dialect_.type(type), place);
          if (bits > result_bits || result_bits > 64)
            refuse(element.node, "the register does not fit .{}", type);
          return act("{}.set(fn.load({}, {}).to({}))", result.code, dialect_.integer_type(type[0], bits),
                     place, dialect_.integer_type(type[0], result_bits));
        });
  }

  std::string store_parameter(Node node, const std::string& opcode) {
    const Node address = operand(node, 0);
    const Entity& slot =
        operands_.named(Operands::displaced(address).base, Sort::slot, "a result or a call's parameter");
    const std::string_view type = type_of(opcode);
    return each_element(operand(node, 1), address, type, slot,
                        [&](const Element& element, std::int64_t offset) {
                          return act("fn.store({}, {})", plus(slot.code, offset), value(element, type));
                        });
  }

  /// A register or a literal as a builder::Value of a type's width.
  std::string value(const Element& element, std::string_view type) {
    const Node node = element.node;
    if (const std::optional<Literal> literal = evaluate(node)) return dialect_.constant(type, *literal);
    const Register source = operands_.scalar_register(element);
    const int bits = type_bits(source.type);
    if (bits == type_bits(type)) return source.code;
    if (bits < type_bits(type) || bits > 64 || type == "pred")
      refuse(node, "the register does not fit .{}", type);
    return fmt::format("{}.get().{}({}).to({})", source.code, dialect_.either("as", "view"),
                       dialect_.integer_type('u', bits), dialect_.integer_type('u', type_bits(type)));
  }

  std::string ret() const {
    std::string values;
    for (const Entity* result : function_.results) {
      if (result->in_register) {
        values += (values.empty() ? "" : ", ") + result->code;
        continue;
      }
      std::int64_t offset = 0;
      for (const std::string_view type : result_types(*result)) {
        values += fmt::format("{}fn.load({}, {})", values.empty() ? "" : ", ", dialect_.type(type),
                              plus(result->code, offset));
        offset += type_bits(type) / 8;
      }
    }
    return act("fn.ret({})", values.empty() || dialect_.is_python() ? values : dialect_.list(values));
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
        values += fmt::format("{}.to({})", slot_for(argument, parameter).code, dialect_.type("ptr"));
      } else if (actual && actual->sort == Sort::slot) {
        values += fmt::format("fn.load({}, {})", dialect_.type(parameter.layout.type),
                              slot_for(argument, parameter).code);
      } else {
        values += value(argument, parameter.layout.type);
      }
    }
    const std::string invocation = fmt::format("fn.call({}{})", callee.code, dialect_.variadic(values));
    if (callee.results.empty()) return dialect_.statement(invocation);

    // Python gives a single result as it is.
    const bool single = callee.results.size() == 1 && result_types(*callee.results[0]).size() == 1;
    std::string code = dialect_.declaration(
        "Results", "returned", single && dialect_.is_python() ? dialect_.list(invocation) : invocation);
    size_t next = 0;
    formal = callee.results.begin();
    for (const Node target : results.children()) {
      const Entity& result = **formal++;
      if (const Entity* actual = operands_.base_entity(target);
          actual && actual->is_register() && !result.array) {
        const Register destination = operands_.scalar_register(target);
        if (type_bits(destination.type) != type_bits(result.layout.type)) {
          refuse(target, "the register does not fit .{}", result.layout.type);
        }
        code += act("\n{}.set(returned[{}])", destination.code, next++);
        continue;
      }
      const Entity& slot = slot_for(target, result);
      std::int64_t offset = 0;
      for (const std::string_view type : result_types(result)) {
        code += act("\nfn.store({}, returned[{}])", plus(slot.code, offset), next++);
        offset += type_bits(type) / 8;
      }
    }
    return dialect_.scope(code);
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
    out += fmt::format("    fn.carry_chain({}\n", dialect_.either("{", "["));
    for (size_t at = first; at < end; ++at) {
      if (!is_silent(at))
        out += fmt::format("        {}({}),\n", dialect_.either("Instruction", ""), steps_[at].link);
    }
    out += dialect_.either("    });\n", "    ])\n");
    return end;
  }

  Translation& translation_;
  const Dialect& dialect_;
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
