// Reading, printing and editing the tree.
#include "ir/tree.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"

namespace warpsmith::ptx {
namespace {

const Record& record_of(Node node) { return Tree::of(node).records[Tree::index_of(node)]; }

void print(const Tree& tree, const Record& record, std::string& out) {
  if (is_leaf(record.kind)) {
    out.append(tree.trivia(record)).append(tree.text(record));
  } else {
    for (std::uint32_t child = record.extent; child != 0; child = tree.records[child].next) {
      print(tree, tree.records[child], out);
    }
  }
  if (record.separator != 0) out += record.separator;
}

/// The link that leads to a record: its elder sibling's, or its parent's.
std::uint32_t& link_to(Tree& tree, std::uint32_t index) {
  Record& referrer = tree.records[tree.referrers[index]];
  return referrer.next == index ? referrer.next : referrer.extent;
}

void note_links(Tree& tree, std::uint32_t index) {
  const Record& record = tree.records[index];
  if (record.next != 0) tree.referrers[record.next] = index;
  if (!is_leaf(record.kind) && record.extent != 0) tree.referrers[record.extent] = index;
}

void note_new_links(Tree& tree) {
  const size_t known = tree.referrers.size();
  tree.referrers.resize(tree.records.size());
  for (size_t index = known; index < tree.records.size(); ++index) note_links(tree, index);
}

/// Stores the text of an edit and returns its offset.
std::uint32_t store(Tree& tree, std::string text) {
  size_t offset = tree.source.size() + 1;
  if (!tree.additions.empty()) {
    offset = tree.additions.rbegin()->first + tree.additions.rbegin()->second.size() + 1;
  }
  if (offset + text.size() >= std::numeric_limits<std::uint32_t>::max()) {
    fail("the edits of {} have outgrown 4 GiB", tree.file_name);
  }
  tree.additions.emplace(offset, std::move(text));
  return offset;
}

/// Gives a node new leading trivia, and leaves its text where it is.
void set_trivia(Tree& tree, std::uint32_t index, std::string_view trivia) {
  tree.detached_trivia[tree.records[index].begin] = trivia;
  for (;; index = tree.records[index].extent) {
    tree.records[index].trivia = Record::detached;
    if (is_leaf(tree.records[index].kind)) break;
  }
}

std::uint32_t add_node(Tree& tree, std::string_view trivia, std::string_view text, Syntax syntax) {
  const std::uint32_t offset = store(tree, std::string(text));
  const size_t before = tree.records.size();
  try {
    const std::uint32_t index = parse_into(tree, tree.additions.at(offset), offset, syntax);
    note_new_links(tree);
    set_trivia(tree, index, trivia);
    return index;
  } catch (const ParseError&) {
    tree.records.resize(before);
    throw;
  }
}

/// Adds an invisible leaf that prints as `trivia`.
std::uint32_t add_trivia(Tree& tree, std::string_view trivia) {
  const std::uint32_t offset = store(tree, std::string(trivia));
  tree.records.push_back({offset, static_cast<std::uint32_t>(trivia.size()), 0, 0, punctuation, 0});
  note_new_links(tree);
  return tree.records.size() - 1;
}

void link_before(Tree& tree, std::uint32_t added, std::uint32_t index) {
  link_to(tree, index) = added;
  tree.referrers[added] = tree.referrers[index];
  tree.records[added].next = index;
  tree.referrers[index] = added;
}

/// A line break and the indentation of the line on which `trivia` ends.
std::string_view line_break(std::string_view trivia) {
  size_t start = trivia.rfind('\n');
  if (start == std::string_view::npos) return "\n";
  const size_t end = std::min(trivia.find_first_not_of(" \t", start + 1), trivia.size());
  if (start > 0 && trivia[start - 1] == '\r') --start;
  return trivia.substr(start, end - start);
}

std::uint32_t own_node(const Tree& tree, Node node) {
  if (!node || &Tree::of(node) != &tree) fail("the node to edit is not part of {}", tree.file_name);
  return Tree::index_of(node);
}

/// A parameter is a variable that no semicolon ends.
bool is_parameter(const Tree& tree, const Record& record) {
  if (record.kind != Kind::variable || record.separator == ';') return false;
  std::uint32_t last = record.extent;
  while (tree.records[last].next != 0) last = tree.records[last].next;
  return tree.records[last].kind != punctuation;
}

/// Whether a block belongs to a function or a section, whose first child is a keyword.
bool is_body(const Tree& tree, std::uint32_t index) {
  if (tree.records[index].next != 0) return false;
  while (tree.records[tree.referrers[index]].next == index) index = tree.referrers[index];
  return tree.records[index].kind == Kind::keyword;
}

std::uint32_t own_statement(Tree& tree, Node node) {
  const std::uint32_t index = own_node(tree, node);
  note_new_links(tree);
  if (is_parameter(tree, tree.records[index])) fail("a parameter is no statement: edit its parts");
  if (node.is(Kind::block) && is_body(tree, index)) fail("a body is no statement: edit those inside it");
  if (!is_statement(node.kind())) fail("a node of kind {} is no statement", to_string(node.kind()));
  return index;
}

std::uint32_t add_statement(Tree& tree, std::string_view trivia, std::string_view text) {
  const std::uint32_t index = add_node(tree, trivia, text, Syntax::statement);
  if (tree.records[index].kind == punctuation) fail("a lone ';' is no statement");
  return index;
}

/// Reads each link before the visit, so that a statement inserted after the visited one is not visited too.
template <class Visit>
void visit_children(Node node, const Visit& visit) {
  for (Node child = node.children()[0]; child;) {
    const Node current = std::exchange(child, child.next_sibling());
    if (!current.is(punctuation)) visit(current);
  }
}

Syntax syntax_of(Kind kind) {
  if (kind == Kind::opcode) return Syntax::opcode;
  if (kind == Kind::keyword) return Syntax::keyword;
  if (kind >= Kind::address && kind <= Kind::string) return Syntax::operand;
  fail("a node of kind {} cannot be replaced: replace its statement or its parts", to_string(kind));
}

}  // namespace

std::string_view to_string(Kind kind) {
  constexpr std::string_view names[] = {"module", "function",    "block",       "variable",   "directive",
                                        "label",  "instruction", "results",     "parameters", "declarator",
                                        "count",  "extent",      "initializer", "guard",      "address",
                                        "vector", "list",        "expression",  "name",       "number",
                                        "string", "opcode",      "keyword",     "operation",  "opaque"};
  static_assert(std::size(names) == static_cast<size_t>(punctuation));
  return kind < punctuation ? names[static_cast<size_t>(kind)] : "erased";
}

std::size_t Tree::line_of(std::uint32_t offset) const {
  if (offset > source.size()) return 0;
  const size_t block = offset / line_stride;
  return 1 + newlines_before[block] +
         std::count(source.begin() + block * line_stride, source.begin() + offset, '\n');
}

Position Tree::position(std::uint32_t offset) const {
  const size_t line = line_of(offset);
  if (line == 0) return {};
  // Searching from the block in which the line starts keeps very long lines cheap.
  const size_t past = std::ranges::lower_bound(newlines_before, line - 1) - newlines_before.begin();
  const std::string_view before(source.data(), std::min<size_t>(offset, past * line_stride));
  return {offset, line, offset - (before.rfind('\n') + 1) + 1};
}

Kind Node::kind() const {
  if (!tree_) fail("a missing node has no kind");
  return record_of(*this).kind;
}

bool Node::is(Kind kind) const { return tree_ && record_of(*this).kind == kind; }

std::string_view Node::text() const {
  return tree_ && is_leaf(record_of(*this).kind) ? tree_->text(record_of(*this)) : std::string_view();
}

std::string_view Node::leading_trivia() const {
  return tree_ ? tree_->trivia(record_of(*this)) : std::string_view();
}

Position Node::position() const { return tree_ ? tree_->position(record_of(*this).begin) : Position(); }

Nodes Node::children() const {
  return Nodes(tree_ && !is_leaf(record_of(*this).kind) ? tree_->visible(record_of(*this).extent) : Node());
}

Node Node::child(Kind kind) const {
  for (const Node child : children()) {
    if (child.is(kind)) return child;
  }
  return {};
}

Node Node::next_sibling() const { return tree_ ? tree_->visible(record_of(*this).next) : Node(); }

std::string_view Node::name() const { return child(is(Kind::directive) ? Kind::keyword : Kind::name).text(); }

bool Node::has_keyword(std::string_view keyword) const {
  for (const Node child : children()) {
    if (child.is(Kind::keyword) && child.text() == keyword) return true;
    if (child.is(Kind::declarator)) break;  // There may be thousands, and no keyword follows them.
  }
  return false;
}

std::string Node::opcode() const {
  Node part = child(Kind::opcode);
  std::string spelling(part.text());
  while ((part = part.next_sibling()).is(Kind::keyword)) spelling += part.text();
  return spelling;
}

Nodes Node::operands() const {
  if (is(Kind::directive)) return Nodes(child(Kind::keyword).next_sibling());
  Node first = child(Kind::opcode).next_sibling();
  while (first.is(Kind::keyword)) first = first.next_sibling();
  return Nodes(first);
}

std::size_t Nodes::size() const { return std::distance(begin(), end()); }

Node Nodes::operator[](std::size_t index) const {
  Node node = first_;
  for (; node && index > 0; --index) node = node.next_sibling();
  return node;
}

Module::Module(std::unique_ptr<Tree> tree) : tree_(std::move(tree)) {}
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

Node Module::root() const { return tree_->node(0); }
const std::string& Module::file_name() const { return tree_->file_name; }

std::size_t Module::opaque_count() const {
  // Only edits leave records that the root does not reach.
  if (tree_->additions.empty()) return std::ranges::count(tree_->records, Kind::opaque, &Record::kind);
  size_t count = 0;
  for_each(root(), Kind::opaque, [&](Node) { ++count; });
  return count;
}

void Module::replace(Node node, std::string_view text) {
  Tree& tree = *tree_;
  const std::uint32_t index = own_node(tree, node);
  const Record old = tree.records[index];
  const bool statement = is_statement(old.kind) && own_statement(tree, node) != 0;
  const std::uint32_t added = statement ? add_statement(tree, tree.trivia(old), text)
                                        : add_node(tree, tree.trivia(old), text, syntax_of(old.kind));
  Record& record = tree.records[index] = tree.records[added];
  record.next = old.next;
  if (!statement) record.separator = old.separator;
  note_links(tree, index);
}

Node Module::insert_before(Node statement, std::string_view text) {
  Tree& tree = *tree_;
  const std::uint32_t index = own_statement(tree, statement);
  // The trivia may hold a comment that ends the line before, so it goes first.
  const std::string_view trivia = statement.leading_trivia();
  const std::uint32_t added = add_statement(tree, trivia, text);
  link_before(tree, added, index);
  set_trivia(tree, index, line_break(trivia));
  return tree.node(added);
}

Node Module::insert_after(Node statement, std::string_view text) {
  Tree& tree = *tree_;
  const std::uint32_t index = own_statement(tree, statement);
  const std::string_view trivia = statement.leading_trivia();
  const std::uint32_t added = add_statement(tree, line_break(trivia), text);
  tree.records[added].next = std::exchange(tree.records[index].next, added);
  note_links(tree, index);
  note_links(tree, added);
  return tree.node(added);
}

void Module::erase(Node statement) {
  Tree& tree = *tree_;
  const std::uint32_t index = own_statement(tree, statement);
  std::string_view trivia = statement.leading_trivia();
  // Take the statement's line with it, unless that would run a line comment into what follows.
  if (trivia.ends_with(line_break(trivia)) && trivia.find("//") == std::string_view::npos) {
    trivia.remove_suffix(line_break(trivia).size());
  }
  const std::uint32_t remainder = add_trivia(tree, trivia);
  tree.records[remainder].next = tree.records[index].next;
  tree.records[index] = tree.records[remainder];
}

std::string format(const Module& module) {
  const Tree& tree = Tree::of(module.root());
  std::string out;
  out.reserve(tree.source.size());
  print(tree, tree.records[0], out);
  return out;
}

std::string format(Node node) {
  if (!node) return {};
  std::string out;
  print(Tree::of(node), record_of(node), out);
  if (record_of(node).separator == ',') out.pop_back();
  return out.substr(node.leading_trivia().size());
}

void walk(Node node, Visitor& visitor) {
  if (!node) return;
  if (visitor.enter(node)) {
    visit_children(node, [&](Node child) { walk(child, visitor); });
  }
  visitor.leave(node);
}

void for_each(Node node, Kind kind, const std::function<void(Node)>& visit) {
  if (node.is(kind)) visit(node);
  if (node.is(Kind::instruction) && is_statement(kind)) return;
  visit_children(node, [&](Node child) { for_each(child, kind, visit); });
}

}  // namespace warpsmith::ptx
