// Lays a tree out as the lines of a listing.
#include "ir/listing.h"

#include <algorithm>

#include "ir/instructions.h"
#include "ir/symbol_maker.h"
#include "warpsmith/registry.h"

namespace warpsmith::ptx {
namespace {

bool is_debug_directive(Node statement) {
  if (!statement.is(Kind::directive)) return false;
  return is_among(statement.name(),
                  ".loc .loc_intermediate .file .section .nv_intermediate_source_section @@DWARF");
}

/// The spelling with `.shared` for each `.shared::cta`, unless the instruction insists on the long form.
std::string with_plain_shared(const std::string& spelling) {
  constexpr std::string_view space = ".shared";
  constexpr std::string_view long_form = ".shared::cta";
  std::string plain = spelling;
  for (size_t at = plain.find(long_form); at != std::string::npos; at = plain.find(long_form, at)) {
    plain.replace(at, long_form.size(), space);
  }
  return is_spelling(plain) ? plain : spelling;
}

class Writer {
 public:
  Writer(Listing& listing, Interner& strings, Resolve resolve, const DiffOptions& options)
      : listing_(listing),
        tree_(*listing.tree),
        strings_(strings),
        options_(options),
        symbols_(listing, strings, resolve),
        merge_synonyms_(resolve >= Resolve::synonyms),
        split_declarations_(resolve >= Resolve::renamable) {}

  void module(const Module& module) {
    symbols_.open_module(module, options_);
    statements(module.root());
  }

 private:
  using Role = Line::Role;
  /// Long initializers are cut into rows, so that a difference shows the row that changed.
  static constexpr size_t elements_a_row = 16;

  const Record& record(Node node) const { return tree_.records[Tree::index_of(node)]; }

  void end_line(std::uint32_t source_offset, Role role, int indent = 0) {
    listing_.lines.push_back({strings_.intern(text_), static_cast<std::uint32_t>(listing_.mentions.size()),
                              source_offset, static_cast<std::uint16_t>(std::max(depth_ + indent, 0)), role});
    text_.clear();
  }
  void end_line(Node source, Role role = Role::statement, int indent = 0) {
    end_line(record(source).begin, role, indent);
  }

  /// Where the last token of a branch is.
  std::uint32_t closing_offset(Node branch) const {
    std::uint32_t last = record(branch).extent;
    while (tree_.records[last].next != 0) last = tree_.records[last].next;
    return tree_.records[last].begin;
  }

  void statements(Node parent) {
    for (const Node node : parent.children()) statement(node);
  }

  void statement(Node node) {
    switch (node.kind()) {
      case Kind::instruction:
        return instruction(node);
      case Kind::variable:
        return variable(node);
      case Kind::function:
        return function(node);
      case Kind::directive:
        return directive(node);
      case Kind::block:
        symbols_.open_scope(node);
        braces(node, Role::statement);
        return symbols_.close_scope();
      case Kind::label:
        if (options_.ignore_debug && symbols_.in_function() && !named_by_code_.contains(node.name())) return;
        symbols_.mention(node.name(), text_);
        text_ += ':';
        return end_line(node, Role::label, -1);
      default:
        text_ = node.text();
        return end_line(node);
    }
  }

  void braces(Node block, Role role) {
    text_ = "{";
    end_line(block, role);
    ++depth_;
    statements(block);
    --depth_;
    text_ = "}";
    end_line(closing_offset(block), Role::statement);
  }

  void instruction(Node node) {
    Node part = node.children()[0];
    if (part.is(Kind::guard)) {
      text_ = part.child(Kind::operation) ? "@!" : "@";
      symbols_.mention(part.name(), text_);
      text_ += ' ';
      part = part.next_sibling();
    }
    const size_t start = text_.size();
    do {
      text_ += part.text();
      part = part.next_sibling();
    } while (part.is(Kind::keyword));
    if (merge_synonyms_ && text_.find("::cta", start) != std::string::npos) {
      const auto [entry, added] = synonyms_.try_emplace(text_.substr(start));
      if (added) entry->second = with_plain_shared(entry->first);
      text_.replace(start, std::string::npos, entry->second);
    }
    if (part) text_ += ' ';
    operands(Nodes(part));
    text_ += ';';
    end_line(node, Role::instruction);
  }

  void operands(Nodes nodes) {
    bool first = true;
    for (const Node node : nodes) {
      if (!std::exchange(first, false)) text_ += ", ";
      operand(node);
    }
  }

  void bracketed(char opening, Node node, char closing) {
    text_ += opening;
    operands(node.children());
    text_ += closing;
  }

  void operand(Node node) {
    switch (node.kind()) {
      case Kind::name:
        return symbols_.mention(node.text(), text_);
      case Kind::address:
      case Kind::extent:
        return bracketed('[', node, ']');
      case Kind::vector:
        return bracketed('{', node, '}');
      case Kind::list:
        return bracketed('(', node, ')');
      case Kind::count:
        return bracketed('<', node, '>');
      case Kind::expression:
        return expression(node);
      default:
        text_ += node.text();
    }
  }

  void expression(Node node) {
    // Both sides of a texture's `filter_mode = nearest` are words of the language.
    const bool property = node.children()[1].text() == "=";
    for (const Node part : node.children()) {
      const std::string_view text = part.text();
      const bool tight =
          text.size() == 1 && std::string_view("+-|!~").find(text[0]) != std::string_view::npos;
      if (part.is(Kind::operation) && !tight) {
        text_.append(" ").append(text).append(" ");
      } else if ((text == "generic" && part.next_sibling().is(Kind::list)) ||
                 (property && part.is(Kind::name))) {
        text_ += text;
      } else {
        operand(part);
      }
    }
  }

  /// Writes the keywords that start a declaration, each with a blank after it.
  void qualifiers(Node declaration, Node end) {
    for (Node part = declaration.children()[0]; part != end; part = part.next_sibling()) {
      if (part.is(Kind::list)) text_.pop_back();
      operand(part);
      text_ += ' ';
    }
  }

  void variable(Node node) {
    const Node first = node.child(Kind::declarator);
    for (const Node part : Nodes(first)) {
      if (symbols_.in_function() && !symbols_.declare(node, part, in_body_)) continue;
      if (text_.empty()) qualifiers(node, first);
      declarator(part);
      if (part.next_sibling() && !split_declarations_) {
        text_ += ", ";
      } else {
        text_ += ';';
        end_line(node);
      }
    }
  }

  void declarator(Node node, bool in_rows = true) {
    if (node.child(Kind::count)) {
      symbols_.mention_family(node, text_);
    } else {
      symbols_.mention(node.name(), text_);
    }
    for (const Node part : Nodes(node.children()[1])) {
      if (!part.is(Kind::initializer)) {
        operand(part);
        continue;
      }
      text_ += " = ";
      const Node value = part.children()[0];
      if (in_rows && value.is(Kind::vector) && value.children()[elements_a_row]) {
        rows(value);
      } else {
        operand(value);
      }
    }
  }

  void rows(Node vector) {
    text_ += '{';
    end_line(vector);
    for (Node element = vector.children()[0]; element;) {
      const Node first = element;
      for (size_t column = 0; element && column < elements_a_row; ++column) {
        if (column > 0) text_ += ' ';
        operand(element);
        element = element.next_sibling();
        if (element) text_ += ',';
      }
      end_line(first, Role::statement, 1);
    }
    text_ = "}";
  }

  void parameter(Node variable, std::string_view stem) {
    const Node named = variable.child(Kind::declarator);
    symbols_.declare(variable, named, false, stem);
    qualifiers(variable, named);
    declarator(named, false);
  }

  void parameters_in_line(Node list, std::string_view stem) {
    text_ += '(';
    for (const Node variable : list.children()) {
      parameter(variable, stem);
      if (variable.next_sibling()) text_ += ", ";
    }
    text_ += ')';
  }

  void function(Node node) {
    const bool entry = node.has_keyword(".entry");
    if (options_.entry_only && !entry) return;
    const bool top_level = !symbols_.in_function() && depth_ == 0;
    const Node body = node.child(Kind::block);
    const Function summary = {
        node,  symbols_.symbol_of(node.name()), static_cast<std::uint32_t>(listing_.lines.size()), 0,
        entry, static_cast<bool>(body)};
    if (options_.ignore_debug && top_level) note_names_in_code(body);

    symbols_.open_scope();
    header(node);
    // A prototype may lack its semicolon, and then a .pragma after it belongs to the module.
    const auto belongs_outside = [&](Node part) { return !body && part.name() == ".pragma"; };
    for (const Node part : node.children()) {
      if (is_statement(part.kind()) && part != body && !belongs_outside(part)) statement(part);
    }
    if (body) {
      symbols_.open_scope(body);
      if (top_level) in_body_ = true;
      braces(body, top_level ? Role::body_start : Role::statement);
      if (top_level) in_body_ = false;
      symbols_.close_scope();
    } else {
      text_ = ";";
      end_line(closing_offset(node), Role::statement);
    }
    symbols_.close_scope();

    if (top_level) listing_.functions.emplace_back(summary).end_line = listing_.lines.size();
    for (const Node part : node.children()) {
      if (belongs_outside(part)) statement(part);
    }
  }

  void header(Node function) {
    const Node results = function.child(Kind::results);
    const Node parameters = function.child(Kind::parameters);
    qualifiers(function, results ? results : function.child(Kind::name));
    // A result may share the function's name, which must be looked up before the result hides it.
    std::string name;
    symbols_.mention(function.name(), name);
    const size_t name_at = listing_.mentions.size() - (name[0] == symbol_mark ? 1 : 0);
    const size_t name_end = listing_.mentions.size();
    if (results) {
      parameters_in_line(results, "result");
      text_ += ' ';
    }
    std::rotate(listing_.mentions.begin() + name_at, listing_.mentions.begin() + name_end,
                listing_.mentions.end());
    text_.append(name).append("(");
    end_line(function, Role::header);
    for (const Node variable : parameters.children()) {
      parameter(variable, "param");
      end_line(variable, Role::parameter, 1);
    }
    text_ = ")";
    end_line(parameters ? closing_offset(parameters) : record(function).begin, Role::statement);
  }

  void note_names_in_code(Node body) {
    named_by_code_ = decltype(named_by_code_)();
    const auto note = [&](Node statement) {
      if (is_debug_directive(statement)) return;
      for_each(statement, Kind::name, [&](Node name) { named_by_code_.insert(name.text()); });
    };
    for_each(body, Kind::instruction, note);
    for_each(body, Kind::directive, note);
  }

  bool precedes_comma(Node node) const {
    const Record& next = tree_.records[record(node).next];
    return record(node).separator == ',' || (next.kind == punctuation && tree_.text(next) == ",");
  }

  void directive(Node node) {
    if (options_.ignore_debug && is_debug_directive(node)) return;
    const std::string_view keyword = node.name();
    text_ = keyword;
    if (keyword == ".callprototype") return prototype(node);
    bool after_comma = false;
    for (const Node part : node.operands()) {
      if (part.is(Kind::block)) {
        end_line(node);
        return braces(part, Role::statement);
      }
      // The options of .target and the attributes of .loc are words of the language.
      const bool word = part.is(Kind::name) && (keyword == ".target" || (keyword == ".loc" && after_comma));
      if (options_.ignore_debug && word && part.text() == "debug") continue;
      text_ += after_comma ? ", " : " ";
      if (word) {
        text_ += part.text();
      } else {
        operand(part);
      }
      after_comma = precedes_comma(part);
    }
    for (const std::string_view terminated : {".pragma", ".alias", ".branchtargets", ".calltargets"}) {
      if (keyword == terminated) text_ += ';';
    }
    end_line(node);
  }

  void prototype(Node node) {
    symbols_.open_scope();
    Node part = node.operands()[0];
    for (; part && !is_statement(part.kind()); part = part.next_sibling()) {
      text_ += ' ';
      if (part.is(Kind::name)) {
        text_ += '_';
      } else {
        parameters_in_line(part, "$prototype");
      }
    }
    const bool attributes = static_cast<bool>(part);
    if (attributes) end_line(node);
    for (const Node attribute : Nodes(part)) statement(attribute);
    text_ += ';';
    end_line(node);
    symbols_.close_scope();
  }

  Listing& listing_;
  const Tree& tree_;
  Interner& strings_;
  const DiffOptions& options_;
  SymbolMaker symbols_;
  const bool merge_synonyms_;
  const bool split_declarations_;
  std::unordered_map<std::string, std::string> synonyms_;
  std::unordered_set<std::string_view> named_by_code_;
  std::string text_;
  int depth_ = 0;
  bool in_body_ = false;
};

}  // namespace

std::string_view Listing::opcode_of(std::size_t line) const {
  std::string_view shape = shape_of(line);
  if (shape[0] == '@') shape.remove_prefix(shape.find(' ') + 1);
  return shape.substr(0, std::min(shape.find(' '), shape.size() - 1));
}

Listing make_listing(const Module& module, Resolve resolve, Interner& strings, const DiffOptions& options) {
  Listing listing = {&Tree::of(module.root()), &strings};
  // Generous bounds, since untouched pages are free and growing copies.
  listing.lines.reserve(listing.tree->records.size() / 3);
  if (resolve >= Resolve::renamable) listing.mentions.reserve(listing.tree->records.size());
  Writer(listing, strings, resolve, options).module(module);
  return listing;
}

}  // namespace warpsmith::ptx
