// The module level of the transpiler: the target, variables and signatures, and the frame of the file.
#include <algorithm>
#include <filesystem>

#include "ir/instructions.h"
#include "ir/transpile/translation.h"
#include "ir/tree.h"

namespace warpsmith::ptx {
namespace {

using Sort = Entity::Sort;

std::uint64_t checked_integer(Node node) {
  const std::optional<std::uint64_t> value = whole_number(node);
  if (!value || *value > UINT32_MAX) refuse(node, "expected a whole number of 32 bits");
  return *value;
}

/// The bytes of an initializer, in lines that end with commas.
std::string initial_bytes(Node initializer, Layout& layout) {
  const Node value = initializer.children()[0];
  const int width = type_bits(layout.type) / 8;
  std::string text;
  std::uint64_t count = 0;
  for (const Node element : value.is(Kind::vector) ? value.children() : Nodes(value)) {
    const std::optional<Literal> literal = evaluate(element);
    const std::optional<std::uint64_t> bits = literal ? literal_bits(*literal, layout.type) : std::nullopt;
    if (!bits) refuse(element, "an initializer must be a flat list of .{} constants", layout.type);
    for (int byte = 0; byte < width; ++byte, ++count) {
      text += fmt::format("{}{},", count % 16 == 0 ? "\n      " : " ", *bits >> 8 * byte & 0xff);
    }
  }
  if (!layout.bytes) layout.bytes = count;
  if (count > *layout.bytes) refuse(initializer, "the initializer is longer than the variable");
  return text;
}

class ModuleTranslator {
 public:
  ModuleTranslator(const Module& module, const TranspileOptions& options) : dialect_(options.language) {
    translation_.dialect = dialect_;
    if (!options.target.empty()) translation_.target = Target::parse(options.target);
    const Node root = module.root();
    for (const Node statement : root.children()) translation_.attempt([&] { declare(statement); });
    if (!has_target_ && !translation_.target) {
      translation_.refusals.push_back({root, "the module has no .target; name one with --target"});
    }
    for (Entity* function : functions_) {
      const Node body = function->node.child(Kind::block);
      if (!body) continue;
      const std::string code = translate_body(translation_, function->node, *function);
      bodies_ += dialect_.is_python()
                     ? fmt::format("\n    fn = {}\n{}", function->code, code)
                     : fmt::format("\n  {{\n    [[maybe_unused]] const Function& fn = {};\n{}  }}\n",
                                   function->code, code);
    }
    // A signature depends on how the body uses the parameters.
    for (const Entity* function : functions_) translation_.attempt([&] { signature(*function); });
  }

  const std::vector<Refusal>& refusals() const { return translation_.refusals; }

  std::string source(std::string_view file_name, std::string_view function) const {
    if (dialect_.is_python()) {
      return fmt::format(R"(# Builds the kernels of {}. Written by `warpsmith ptx transpile`.
from warpsmith.builder import Linkage, Module, Operand, Parameter, Type


def {}() -> Module:
    module = Module("{}")
{}{}    return module
)",
                         comment_text(file_name), function, translation_.target->name(), declarations_,
                         bodies_);
    }
    return fmt::format(R"(// Builds the kernels of {}. Written by `warpsmith ptx transpile`.
#include <warpsmith/builder.h>

warpsmith::builder::Module {}() {{
  using namespace warpsmith::builder;
  [[maybe_unused]] const auto registers = [](const Function& fn, Type type, std::size_t count) {{
    std::vector<Variable> family(count);
    for (Variable& member : family) member = fn.variable(type);
    return family;
  }};

  Module module(warpsmith::Target::parse("{}"));
{}{}  return module;
}}
)",
                       comment_text(file_name), function, translation_.target->name(), declarations_,
                       bodies_);
  }

 private:
  void declare(Node statement) {
    if (statement.is(Kind::directive)) return directive(statement);
    if (statement.is(Kind::function)) return function(statement);
    if (!statement.is(Kind::variable)) refuse(statement, "this statement is unknown at module level");
    for (const Node part : Nodes(statement.child(Kind::declarator))) variable(statement, part);
  }

  void directive(Node node) {
    const std::string_view name = node.name();
    if (name == ".target") return target(node);
    if (name == ".address_size" && node.operands()[0].text() != "64")
      refuse(node, "addresses must have 64 bits");
    if (!is_among(name,
                  ".version .address_size .file .section .nv_intermediate_source_section .pragma @@DWARF")) {
      refuse(node, "the builder has no {}", name);
    }
  }

  void target(Node node) {
    has_target_ = true;
    try {
      if (!translation_.target) translation_.target = Target::parse(node.operands()[0].text());
    } catch (const InvalidInput& error) {
      refuse(node, "{}; name another with --target", error.what());
    }
    for (const Node option : Nodes(node.operands()[1])) {
      if (!is_among(option.text(), "debug texmode_unified"))
        refuse(option, "the builder has no such target option");
    }
  }

  void variable(Node node, Node declarator) {
    const std::string_view name = declarator.name();
    Entity& entity = translation_.declare(
        name, {Sort::module_array, declarator, translation_.identifiers.make("", name, "_data")});
    entity.space = space_of(node);
    Layout layout = checked_layout(node, declarator, ".global .const .shared .visible .weak .extern");
    std::string call;
    if (node.has_keyword(".extern")) {
      if (!node.has_keyword(".shared") || layout.bytes) refuse(node, "the builder has no external variables");
      call = fmt::format("dynamic_shared(\"{}\", {})", name, layout.alignment);
    } else {
      const Node initializer = declarator.child(Kind::initializer);
      if (initializer && node.has_keyword(".shared"))
        refuse(initializer, "shared memory has no initial value");
      std::string initial;
      if (initializer) {
        const std::string bytes = dialect_.list(initial_bytes(initializer, layout) + "\n  ");
        initial = dialect_.is_python() ? fmt::format(", bytes({})", indented(bytes, "  ")) : ", " + bytes;
      }
      if (!layout.bytes) refuse(declarator, "the size of {} is no constant", name);
      const std::string_view space = node.has_keyword(".shared")  ? "shared"
                                     : node.has_keyword(".const") ? "constant"
                                                                  : dialect_.either("global", "global_");
      call = fmt::format("{}(\"{}\", {}, {}{})", space, name, *layout.bytes, layout.alignment, initial);
    }
    add_to_module("Symbol", entity, call);
  }

  void add_to_module(std::string_view type, const Entity& entity, const std::string& call) {
    declarations_ += fmt::format("{}{}\n", dialect_.either("  ", "    "),
                                 dialect_.declaration(type, entity.code, "module." + call));
  }

  void function(Node node) {
    Entity* entity = translation_.find(node.name());
    if (entity &&
        (entity->sort != Sort::function || (entity->node.child(Kind::block) && node.child(Kind::block)))) {
      refuse(node, "{} is defined twice", node.name());
    }
    if (entity && !node.child(Kind::block)) return;
    if (!entity) {
      const std::string code = translation_.identifiers.make(
          "", node.name(), node.has_keyword(".entry") ? "_kernel" : "_function");
      entity = functions_.emplace_back(&translation_.declare(node.name(), {Sort::function, node, code}));
    }
    entity->node = node;
    entity->parts = parameters(node.child(Kind::parameters), Sort::parameter);
    entity->results = parameters(node.child(Kind::results), Sort::slot);
  }

  std::vector<Entity*> parameters(Node list, Sort sort) {
    std::vector<Entity*> entities;
    for (const Node variable : list.children()) {
      const Node declarator = variable.child(Kind::declarator);
      Entity& entity = translation_.add(
          {.sort = sort, .node = declarator, .layout = {"b32", 4, 4}, .index = entities.size()});
      entities.push_back(&entity);
      translation_.attempt([&] {
        if (variable.has_keyword(".reg")) return register_parameter(variable, entity);
        const Layout layout =
            checked_layout(variable, declarator, ".param .ptr .global .shared .const .local");
        if (!layout.bytes) refuse(declarator, "the size of a parameter must be a constant");
        if (sort == Sort::slot && *layout.bytes > max_result_bytes) {
          refuse(declarator, "a result may have at most {} bytes", max_result_bytes);
        }
        entity.layout = layout;
        entity.array = declarator.child(Kind::extent) ||
                       8 * *layout.bytes != static_cast<size_t>(type_bits(layout.type));
      });
    }
    return entities;
  }

  static void register_parameter(Node variable, Entity& entity) {
    const Layout layout = layout_of(variable, entity.node);
    if (layout.type.empty() || layout.lanes > 1 || entity.node.children().size() > 1) {
      refuse(variable, "a .reg parameter must be a scalar");
    }
    entity.layout = layout;
    entity.in_register = true;
  }

  void signature(const Entity& function) {
    const Node node = function.node;
    const bool entry = node.has_keyword(".entry");
    std::string parameters;
    for (const Entity* parameter : function.parts) {
      if (!parameters.empty()) parameters += ", ";
      const Layout& layout = parameter->layout;
      parameters += parameter->array
                        ? fmt::format("{}({}, {})",
                                      dialect_.member("Parameter",
                                                      parameter->address_taken ? "grid_constant" : "block"),
                                      *layout.bytes, layout.alignment)
                        : dialect_.type(layout.type);
    }
    std::string results;
    const bool defined = static_cast<bool>(node.child(Kind::block));
    for (const Entity* result : function.results) {
      if (result->array && !defined) refuse(result->node, "an external function must return a scalar");
      for (const std::string_view type : result_types(*result))
        results += (results.empty() ? "" : ", ") + dialect_.type(type);
    }
    if (entry && !defined) refuse(node, "a kernel needs a body");
    const std::string bounds = launch_bounds(node);
    const bool visible = node.has_keyword(".visible") || node.has_keyword(".weak");
    std::string rest = entry ? bounds : ", " + dialect_.list(results);
    if (!entry && defined) {
      rest += ", " + dialect_.member(dialect_.either("Module::Linkage", "Linkage"),
                                     visible ? "visible" : "never_inline");
    }
    const char* kind = entry ? "kernel" : defined ? "function" : "external";
    add_to_module("Function", function,
                  fmt::format("{}(\n      {}\"{}\", {}{})", kind, dialect_.either("", "  "), node.name(),
                              dialect_.list(parameters), rest));
  }

  std::string launch_bounds(Node function) const {
    // In the order of builder::LaunchBounds, which designated initializers must follow.
    constexpr std::pair<std::string_view, std::string_view> fields[] = {
        {".maxntid", "max_threads"},
        {".reqntid", "required_threads"},
        {".minnctapersm", "min_blocks_per_sm"},
        {".maxnreg", "max_registers"},
        {".reqnctapercluster", "cluster"},
        {".maxclusterrank", "max_cluster_blocks"}};
    std::map<size_t, std::string> given;
    bool explicit_cluster = false;
    bool has_cluster = false;
    for (const Node part : function.children()) {
      if (part.is(Kind::opaque)) refuse(part, "this directive is unknown");
      if (part.is(Kind::list)) refuse(part, "the builder has no function attributes");
      if (!part.is(Kind::directive) || is_among(part.name(), ".pragma .noreturn .language")) continue;
      if (part.name() == ".explicitcluster") {
        explicit_cluster = true;
        continue;
      }
      const auto* field = std::ranges::find(fields, part.name(), [](const auto& pair) { return pair.first; });
      if (field == std::end(fields) || !function.has_keyword(".entry"))
        refuse(part, "the builder has no {} here", part.name());
      has_cluster |= part.name() == ".reqnctapercluster";
      const bool triple = is_among(part.name(), ".maxntid .reqntid .reqnctapercluster");
      if (part.operands().size() > (triple ? 3U : 1U)) refuse(part, "{} has too many operands", part.name());
      std::string values;
      for (const Node value : part.operands())
        values += fmt::format("{}{}", values.empty() ? "" : ", ", checked_integer(value));
      given[field - fields] =
          fmt::format("{}{}{}{}", dialect_.either(".", ""), field->second, dialect_.either(" = ", "="),
                      triple ? dialect_.list(values) : values);
    }
    std::string text;
    for (const auto& [place, field] : given) text += (text.empty() ? "" : ", ") + field;
    if (explicit_cluster && !has_cluster) {
      refuse(function, "the builder has .explicitcluster only with .reqnctapercluster");
    }
    return text.empty() ? "" : ", " + (dialect_.is_python() ? text : dialect_.list(text));
  }

  static constexpr std::uint64_t max_result_bytes = 4096;

  Dialect dialect_;
  Translation translation_;
  std::vector<Entity*> functions_;
  bool has_target_ = false;
  std::string declarations_;
  std::string bodies_;
};

/// Finds the paths of refused nodes in one walk.
class PathFinder {
 public:
  explicit PathFinder(const std::vector<Refusal>& refusals) {
    for (const Refusal& refusal : refusals) reasons_.emplace(Tree::index_of(refusal.node), refusal.reason);
  }

  void search(Node node, const std::string& path) {
    if (const auto reason = reasons_.find(Tree::index_of(node)); reason != reasons_.end()) {
      found.push_back({path.empty() ? "module" : path, node.position(), reason->second});
    }
    std::array<size_t, static_cast<size_t>(punctuation)> seen = {};
    for (const Node child : node.children()) {
      const size_t place = seen[static_cast<size_t>(child.kind())]++;
      if (is_leaf(child.kind()) && !reasons_.contains(Tree::index_of(child))) continue;
      const std::string step = child.is(Kind::function)
                                   ? fmt::format("function({})", child.name())
                                   : fmt::format("{}[{}]", to_string(child.kind()), place);
      search(child, path.empty() ? step : path + "/" + step);
    }
  }

  std::vector<Rejection> found;

 private:
  std::unordered_map<std::uint32_t, std::string> reasons_;
};

std::vector<Rejection> rejections(const Module& module, const std::vector<Refusal>& refusals) {
  PathFinder finder(refusals);
  if (!refusals.empty()) finder.search(module.root(), "");
  return std::move(finder.found);
}

}  // namespace

Layout checked_layout(Node variable, Node declarator, std::string_view allowed) {
  for (const Node part : variable.children()) {
    if (part.is(Kind::declarator)) break;
    if (!part.is(Kind::keyword) || type_bits(part.text().substr(1)) != 0) continue;
    if (!is_among(part.text(), allowed) && !is_among(part.text(), ".align .v2 .v4")) {
      refuse(part, "the builder has no {} here", part.text());
    }
  }
  if (declarator.child(Kind::count)) refuse(declarator, "only registers may be declared with a count");
  const Layout layout = layout_of(variable, declarator);
  if (type_bits(layout.type) < 8) refuse(variable, "the variable needs a type of whole bytes");
  return layout;
}

PtxType space_of(Node variable) {
  return variable.has_keyword(".shared")   ? PtxType::ptr_shared
         : variable.has_keyword(".const")  ? PtxType::ptr_const
         : variable.has_keyword(".global") ? PtxType::ptr_global
                                           : PtxType::ptr_local;
}

std::vector<std::string_view> result_types(const Entity& result) {
  if (!result.array) return {result.layout.type};
  const std::uint64_t bytes = *result.layout.bytes;
  return std::vector<std::string_view>((bytes + 3) / 4, "b32");
}

std::vector<Rejection> validate_transpilable(const Module& module) {
  return validate_transpilable(module, {});
}

std::vector<Rejection> validate_transpilable(const Module& module, const TranspileOptions& options) {
  return rejections(module, ModuleTranslator(module, options).refusals());
}

std::string transpile(const Module& module, std::string_view function) {
  return transpile(module, TranspileOptions{.function = std::string(function)});
}

std::string transpile(const Module& module, const TranspileOptions& options) {
  const std::string& function = options.function;
  if (const Dialect dialect(options.language); !dialect.is_function_name(function)) {
    fail("'{}' is no {} identifier that a function may have", function, dialect.either("C++", "Python"));
  }
  const ModuleTranslator translator(module, options);
  const std::vector<Rejection> found = rejections(module, translator.refusals());
  if (found.empty())
    return translator.source(std::filesystem::path(module.file_name()).filename().native(), function);
  std::string message = fmt::format("{} cannot be transpiled:", module.file_name());
  for (const Rejection& rejection : found) {
    message += fmt::format("\n{}:{}:{}: {}: {}", module.file_name(), rejection.position.line,
                           rejection.position.column, rejection.path, rejection.reason);
  }
  throw Unsupported(message);
}

}  // namespace warpsmith::ptx
