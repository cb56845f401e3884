#include "ir/symbol_maker.h"

#include "ir/lexer.h"

namespace warpsmith::ptx {
namespace {

/// The stems that NVIDIA's compiler uses, so that canonical text looks familiar.
std::string register_stem(std::string_view type) {
  constexpr std::pair<std::string_view, std::string_view> familiar[] = {
      {".b32", "%r"}, {".b64", "%rd"}, {".f32", "%f"}, {".f64", "%fd"}, {".pred", "%p"}, {".b16", "%rs"}};
  for (const auto& [name, stem] : familiar) {
    if (name == type) return std::string(stem);
  }
  return "%" + std::string(type.substr(1)) + "_";
}

std::string variable_stem(Node variable, bool module_level) {
  if (variable.has_keyword(".reg")) return module_level ? "%g" : "%v";
  std::string stem = module_level ? "" : "$";
  for (const std::string_view space : {".shared", ".local", ".const", ".param"}) {
    if (variable.has_keyword(space)) {
      return stem.append(module_level && space == ".param" ? "argument" : space.substr(1));
    }
  }
  return stem + "global";
}

bool is_scalar_register(Node variable, Node declarator) {
  const Nodes parts = variable.children();
  if (parts[0].text() != ".reg" || !parts[1].is(Kind::keyword) || !parts[2].is(Kind::declarator))
    return false;
  return parts[1].text().find(':') == std::string_view::npos && !declarator.child(Kind::extent) &&
         !declarator.child(Kind::initializer);
}

bool has_linkage(Node variable) {
  return variable.has_keyword(".extern") || variable.has_keyword(".visible") ||
         variable.has_keyword(".weak") || variable.has_keyword(".common");
}

bool is_section(Node statement) { return statement.is(Kind::directive) && statement.name() == ".section"; }

std::string_view without_component(std::string_view name) { return name.substr(0, name.find('.')); }

}  // namespace

void SymbolMaker::open_module(const Module& module, const DiffOptions& options) {
  if (resolve_ < Resolve::renamable) return;
  const Node root = module.root();
  if (resolve_ == Resolve::renamable) {
    if (module.opaque_count() > 0) for_each(root, Kind::opaque, [&](Node node) { pin_words(node.text()); });
    for (const Node statement : root.children()) {
      if (statement.name() == "@@DWARF") pin_words(statement.operands()[0].text());
      if (options.entry_names && statement.has_keyword(".entry")) kept_entries_.insert(statement.name());
    }
  }
  const bool with_sections = !options.ignore_debug;
  // Definitions first: a name that is also declared without a body takes its sort from the definition.
  for (const Node statement : root.children()) {
    if (statement.is(Kind::function) && statement.child(Kind::block)) declare_module_level(statement);
  }
  for (const Node statement : root.children()) {
    if (with_sections || !is_section(statement)) declare_module_level(statement);
  }
  if (with_sections) share_with_sections(root);
}

void SymbolMaker::pin_words(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    size_t end = at + 1;
    if (text[at] == '%' || lex::is_word(text[at])) {
      while (end < text.size() && lex::is_word(text[end])) ++end;
      const std::string_view word = text.substr(at, end - at);
      pinned_.insert(word);
      pinned_.insert(word.substr(0, word.find_last_not_of("0123456789") + 1));
      listing_.stems_in_use.insert(bare_stem(word));
    }
    at = end;
  }
}

void SymbolMaker::declare_module_level(Node statement) {
  const auto declare_once = [&](Node declaration, Node named, std::string_view stem, bool linked) {
    SymbolId symbol = named.child(Kind::count) ? no_symbol : scopes_.find(named.name()).symbol;
    if (symbol == no_symbol) symbol = add(declaration, named, stem);
    if (linked && resolve_ == Resolve::renamable) listing_.symbols[symbol].fixed = true;
  };
  if (statement.is(Kind::function)) {
    const bool undefined =
        scopes_.find(statement.name()).symbol == no_symbol && !statement.child(Kind::block);
    declare_once(statement, statement, statement.has_keyword(".entry") ? "kernel" : "function",
                 undefined || kept_entries_.contains(statement.name()));
  } else if (statement.is(Kind::variable)) {
    const std::string stem = variable_stem(statement, true);
    const bool linked = has_linkage(statement);
    for (const Node part : statement.children()) {
      if (part.is(Kind::declarator)) declare_once(statement, part, stem, linked);
    }
  } else if (statement.is(Kind::label)) {
    declare_once(statement, statement, "$debug", false);
  } else if (is_section(statement)) {
    for (const Node label : statement.child(Kind::block).children()) {
      if (label.is(Kind::label)) declare_module_level(label);
    }
  }
}

void SymbolMaker::share_with_sections(Node root) {
  for (const Node statement : root.children()) {
    if (!is_section(statement)) continue;
    for_each(statement, Kind::name, [&](Node name) {
      const Scopes::Meaning meaning = scopes_.find(name.text());
      if (meaning.member.empty()) named_in_sections_.emplace(name.text(), meaning.symbol);
    });
  }
  if (named_in_sections_.empty()) return;
  const auto share = [&](Node statement, Node named) {
    const auto found = named_in_sections_.find(named.name());
    if (found == named_in_sections_.end() || found->second != no_symbol || named.child(Kind::count)) return;
    found->second = add(statement, named, "$debug");
  };
  for_each(root, Kind::label, [&](Node label) { share(label, label); });
  for_each(root, Kind::variable, [&](Node variable) {
    for (const Node part : variable.children()) {
      if (part.is(Kind::declarator)) share(variable, part);
    }
  });
  std::erase_if(named_in_sections_, [](const auto& entry) { return entry.second == no_symbol; });
}

void SymbolMaker::open_scope(Node block) {
  ++depth_;
  if (resolve_ < Resolve::renamable) return;
  scopes_.open();
  for (const Node statement : block.children()) {
    if (statement.is(Kind::label)) declare_label(statement);
  }
}

void SymbolMaker::close_scope() {
  --depth_;
  if (resolve_ < Resolve::renamable) return;
  scopes_.close();
  if (depth_ == 0) members_ = decltype(members_)();
}

void SymbolMaker::declare_label(Node label) {
  const auto shared = named_in_sections_.find(label.name());
  if (shared == named_in_sections_.end()) {
    add(label, label, "$L");
  } else {
    scopes_.declare(label.name(), shared->second);
  }
}

bool SymbolMaker::declare(Node variable, Node declarator, bool in_body, std::string_view stem) {
  if (resolve_ < Resolve::renamable) return true;
  const auto shared = named_in_sections_.find(declarator.name());
  if (shared != named_in_sections_.end() && !declarator.child(Kind::count)) {
    scopes_.declare(declarator.name(), shared->second);
    return true;
  }
  const bool scalar = in_body && is_scalar_register(variable, declarator);
  const std::string own_stem = !stem.empty() ? std::string(stem)
                               : scalar      ? register_stem(variable.children()[1].text())
                                             : variable_stem(variable, false);
  const SymbolId id = add(variable, declarator, own_stem);
  Symbol& symbol = listing_.symbols[id];
  if (!scalar && resolve_ == Resolve::renamable && variable.has_keyword(".extern")) symbol.fixed = true;
  symbol.scalar_register = scalar && !symbol.fixed;
  return !symbol.scalar_register;
}

SymbolId SymbolMaker::add(Node statement, Node declarator, std::string_view stem) {
  const std::string_view name = declarator.name();
  const Node count = declarator.child(Kind::count);
  const SymbolId id = listing_.symbols.size();
  listing_.symbols.push_back({.declarator = Tree::index_of(declarator),
                              .statement = Tree::index_of(statement),
                              .stem = strings_.intern(stem),
                              .module_level = depth_ == 0,
                              .scalar_register = false,
                              .family = static_cast<bool>(count),
                              .fixed = name == "_" || name.find('.') != name.npos || pinned_.contains(name)});
  if (count) {
    scopes_.declare_family(name, integer_value(count.children()[0].text()).value_or(0), id);
    family_by_declarator_[Tree::index_of(declarator)] = id;
  } else {
    scopes_.declare(name, id);
  }
  return id;
}

SymbolId SymbolMaker::member_of(SymbolId family, std::string_view digits) {
  const std::uint64_t key = std::uint64_t{family} << 32 ^ integer_value(digits).value_or(0);
  const auto [entry, added] = members_.try_emplace(key, listing_.symbols.size());
  if (added) {
    Symbol member = listing_.symbols[family];
    member.family = false;
    listing_.symbols.push_back(member);
  }
  return entry->second;
}

void SymbolMaker::keep(std::string_view name, std::string& text) {
  if (resolve_ == Resolve::renamable) listing_.stems_in_use.insert(bare_stem(without_component(name)));
  text += name;
}

SymbolId SymbolMaker::symbol_of(std::string_view name) const {
  const SymbolId symbol = scopes_.find(name).symbol;
  return symbol == no_symbol || listing_.symbols[symbol].fixed ? no_symbol : symbol;
}

void SymbolMaker::mention(std::string_view name, std::string& text) {
  if (resolve_ < Resolve::renamable) return keep(name, text);
  const std::string_view root = without_component(name);
  const auto [symbol, member] = scopes_.find(root);
  if (symbol == no_symbol || listing_.symbols[symbol].fixed) return keep(name, text);
  const bool own_symbol = listing_.symbols[symbol].scalar_register && !member.empty();
  listing_.mentions.push_back(own_symbol ? member_of(symbol, member) : symbol);
  text += symbol_mark;
  if (!own_symbol && !member.empty()) text.append("$").append(member);
  if (root.size() < name.size()) text += name.substr(root.size());
}

void SymbolMaker::mention_family(Node declarator, std::string& text) {
  const auto found = family_by_declarator_.find(Tree::index_of(declarator));
  if (found == family_by_declarator_.end() || listing_.symbols[found->second].fixed) {
    return keep(declarator.name(), text);
  }
  listing_.mentions.push_back(found->second);
  text += symbol_mark;
  text += '$';  // Keeps the number in the canonical name apart from the member's.
}

}  // namespace warpsmith::ptx
