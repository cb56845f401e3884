// The grammar of PTX 9.5, by recursive descent. Opcodes are not listed: any of them parses.
#include <filesystem>

#include "base/fail.h"
#include "base/files.h"
#include "ir/instructions.h"
#include "ir/scanner.h"

namespace warpsmith::ptx {
namespace {

/// What follows the keyword that starts a statement.
enum class Grammar {
  declaration,  // a variable or a function
  operands,     // operands between commas, and no semicolon
  terminated,   // operands between commas, then a semicolon
  nothing,
  location,  // .loc and .file, whose operands are also separated by blanks
  section,
  embedded,  // braces around text in another language, which is kept as one string
  prototype,
  unknown,
};

constexpr std::pair<std::string_view, Grammar> keywords[] = {
    {".loc", Grammar::location},
    {".b8", Grammar::operands},
    {".reg", Grammar::declaration},
    {".param", Grammar::declaration},
    {".shared", Grammar::declaration},
    {".local", Grammar::declaration},
    {".global", Grammar::declaration},
    {".const", Grammar::declaration},
    {".tex", Grammar::declaration},
    {".visible", Grammar::declaration},
    {".extern", Grammar::declaration},
    {".weak", Grammar::declaration},
    {".common", Grammar::declaration},
    {".entry", Grammar::declaration},
    {".func", Grammar::declaration},
    {".align", Grammar::declaration},
    {".b16", Grammar::operands},
    {".b32", Grammar::operands},
    {".b64", Grammar::operands},
    {".version", Grammar::operands},
    {".target", Grammar::operands},
    {".address_size", Grammar::operands},
    {".maxntid", Grammar::operands},
    {".reqntid", Grammar::operands},
    {".maxnreg", Grammar::operands},
    {".minnctapersm", Grammar::operands},
    {".maxnctapersm", Grammar::operands},
    {".reqnctapercluster", Grammar::operands},
    {".maxclusterrank", Grammar::operands},
    {".abi_preserve", Grammar::operands},
    {".abi_preserve_control", Grammar::operands},
    {".minperctamemory", Grammar::operands},
    {".language", Grammar::operands},
    {".noreturn", Grammar::nothing},
    {".explicitcluster", Grammar::nothing},
    {".blocksareclusters", Grammar::nothing},
    {".pragma", Grammar::terminated},
    {".alias", Grammar::terminated},
    {".branchtargets", Grammar::terminated},
    {".calltargets", Grammar::terminated},
    {".file", Grammar::location},
    {".loc_intermediate", Grammar::location},
    {".section", Grammar::section},
    {".metadata_section", Grammar::embedded},
    {".nv_intermediate_source_section", Grammar::embedded},
    {".callprototype", Grammar::prototype},
};

Grammar grammar_of(std::string_view keyword) {
  keyword = keyword.substr(0, keyword.find(':'));
  for (const auto& [text, grammar] : keywords) {
    if (text == keyword) return grammar;
  }
  return Grammar::unknown;
}

/// Whether a keyword after a function's parameters is one of the function's attributes. If not, the function
/// was a prototype without a semicolon.
bool continues_signature(std::string_view keyword) {
  const Grammar grammar = grammar_of(keyword);
  if (grammar == Grammar::operands) return !is_among(keyword, ".version .target .address_size");
  return grammar == Grammar::nothing || grammar == Grammar::unknown || keyword == ".pragma";
}

class Parser : Scanner {
 public:
  Parser(Tree& tree, std::string_view text, std::uint32_t offset) : Scanner(tree, text, offset) {}

  Index parse(Syntax syntax) {
    if (syntax == Syntax::module) return module();
    skip_trivia();
    Index top = 0;
    if (syntax == Syntax::statement) top = statement(true);
    if (syntax == Syntax::operand) top = operand();
    if (syntax == Syntax::opcode) top = name(Kind::opcode, "an opcode");
    if (syntax == Syntax::keyword) top = take_keyword();
    if (previous_end_ != end_) {
      throw SyntaxFailure{previous_end_, "an edit holds one node, with nothing after it"};
    }
    return top;
  }

 private:
  class Nesting {
   public:
    explicit Nesting(Parser& parser) : depth_(parser.depth_) {
      if (depth_ == max_nesting) {
        throw SyntaxFailure{parser.at_, fmt::format("brackets nest more than {} deep", max_nesting)};
      }
      ++depth_;
    }
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  Index module() {
    Branch root = open(Kind::module);
    record(root.index).trivia = 0;
    skip_trivia();
    while (!at_end()) {
      if (tree_.fragment && accept(root, '}')) continue;
      // An unknown directive may own a block, as .section does.
      const bool unknown_block = *at_ == '{' && record(root.last).kind == Kind::opaque;
      append(root, statement(tree_.fragment || unknown_block));
    }
    at_ = end_;
    append(root, take(punctuation, end_));
    return root.index;
  }

  Index statement(bool in_body) {
    if (*at_ == '.') return keyword_statement();
    if (*at_ == '#') return preprocessor_line();
    if (*at_ == ';') return take(punctuation, at_ + 1);
    if (*at_ == '@' && std::string_view(at_, end_).starts_with("@@DWARF")) return dwarf();
    if (!in_body) expected("a directive, a variable or a function");
    if (*at_ == '{') return block();
    if (*at_ != '@' && !at_name()) expected("a statement");
    return instruction_or_label();
  }

  Index block() {
    const Nesting nesting(*this);
    const char* opening = at_;
    Branch block = open(Kind::block);
    expect(block, '{');
    while (!accept(block, '}')) {
      if (at_end() && tree_.fragment) break;
      if (at_end()) throw SyntaxFailure{opening, "this '{' is never closed"};
      append(block, statement(true));
    }
    return block.index;
  }

  Index instruction_or_label() {
    Branch statement = open(Kind::instruction);
    const char* const trivia = previous_end_;
    const char* const first = at_;
    if (*at_ == '@') append(statement, guard());
    append(statement, name(Kind::opcode, "an opcode"));
    if (*first != '@' && *at_ == ':') {
      record(statement.index).kind = Kind::label;
      record(statement.last).kind = Kind::name;
      expect(statement, ':');
      return statement.index;
    }
    try {
      while (at_keyword()) append(statement, take_keyword());
      if (*at_ != ';') operands(statement);
      terminate(statement);
      return statement.index;
    } catch (const SyntaxFailure& failure) {
      // A mark that today's PTX never uses is new syntax, not a slip.
      const bool new_mark = std::string_view("#`'\\").find(*failure.where) != std::string_view::npos;
      if (!new_mark || std::find(first, failure.where, '\n') != failure.where) throw;
      tree_.records.resize(statement.index);
      previous_end_ = trivia;
      at_ = first;
      const Index unknown = opaque();
      if (previous_end_ <= failure.where || previous_end_[-1] != ';') throw;
      return unknown;
    }
  }

  Index guard() {
    Branch guard = open(Kind::guard);
    expect(guard, '@');
    if (*at_ == '!') append(guard, take(Kind::operation, at_ + 1));
    append(guard, name(Kind::name, "a predicate"));
    return guard.index;
  }

  Index keyword_statement() {
    if (!at_keyword()) expected("a directive");
    const Grammar grammar = grammar_of(keyword());
    if (grammar == Grammar::unknown) return opaque();
    if (grammar == Grammar::declaration) return declaration();
    Branch directive = open(Kind::directive);
    append(directive, take_keyword());
    if (grammar == Grammar::operands || grammar == Grammar::terminated) operands(directive);
    if (grammar == Grammar::location) location(directive);
    if (grammar == Grammar::section) section(directive);
    if (grammar == Grammar::embedded) append(directive, embedded());
    if (grammar == Grammar::prototype) {
      const Nesting nesting(*this);
      signature(directive);
    }
    if (grammar == Grammar::terminated || grammar == Grammar::prototype) terminate(directive);
    return directive.index;
  }

  /// `1 5 79, function_name $L+4, inlined_at 1 2 3` and `1 "folder" "file", 0, 0`.
  void location(Branch& directive) {
    if (!at_number()) expected("a file number");
    do {
      if (at_name()) {
        append(directive, name(Kind::name, "an attribute"));
        append(directive, operand());
      }
      while (at_number() || *at_ == '"') append(directive, term());
    } while (accept_separator(directive, ','));
  }

  void section(Branch& directive) {
    while (at_keyword() || at_name()) append(directive, term());
    append(directive, block());
  }

  Index embedded() {
    if (*at_ != '{') expected("'{'");
    int depth = 0;
    for (std::string_view rest(at_, std::find_if(at_, end_, lex::is_control)); !rest.empty();) {
      const auto past = [&](std::string_view mark) { return std::min(rest.find(mark, 2), rest.size()); };
      depth += (rest[0] == '{') - (rest[0] == '}');
      if (depth == 0) return take(Kind::string, rest.data() + 1);
      rest.remove_prefix(rest.starts_with(".source_begin") ? past(".source_end")
                         : rest.starts_with("//")          ? past("\n")
                         : rest.starts_with("/*")          ? past("*/")
                         : rest[0] == '"'                  ? string_end(&rest.front()) - rest.data()
                                                           : 1);
    }
    throw SyntaxFailure{at_, "this '{' is never closed"};
  }

  /// The obsolete form of debug data, whose line is kept as one string.
  Index dwarf() {
    Branch directive = open(Kind::directive);
    const char* end = at_;
    while (*end != '\n' && !lex::is_control(*end)) ++end;
    while (lex::has(end[-1], lex::blank)) --end;
    append(directive, take(Kind::keyword, at_ + std::strlen("@@DWARF")));
    if (at_ < end) append(directive, take(Kind::string, end));
    return directive.index;
  }

  Index declaration() {
    Branch declaration = open(Kind::variable);
    if (!qualifiers(declaration)) {
      do append(declaration, declarator());
      while (accept_separator(declaration, ','));
      terminate(declaration);
      return declaration.index;
    }
    record(declaration.index).kind = Kind::function;
    signature(declaration);
    if (*at_ == '{') {
      append(declaration, block());
    } else if (!accept_separator(declaration, ';') && !at_end() && !at_keyword() && *at_ != '@' &&
               *at_ != '#') {
      expected("a function body or ';'");
    }
    return declaration.index;
  }

  /// Returns whether they introduce a function.
  bool qualifiers(Branch& declaration) {
    bool function = false;
    while (at_keyword()) {
      const std::string_view word = keyword();
      function = function || word == ".entry" || word == ".func";
      append(declaration, take_keyword());
      if (word == ".align" || word == ".attribute") append(declaration, term());
    }
    return function;
  }

  void signature(Branch& function) {
    if (*at_ == '(') append(function, parameters(Kind::results));
    append(function, name(Kind::name, "the function's name"));
    if (*at_ == '(') append(function, parameters(Kind::parameters));
    while (at_keyword() && continues_signature(keyword())) {
      const bool known = grammar_of(keyword()) != Grammar::unknown;
      append(function, known ? keyword_statement() : opaque(true));
    }
  }

  Index parameters(Kind kind) {
    Branch list = open(kind);
    expect(list, '(');
    while (*at_ != ')') {
      if (!at_keyword()) expected("a parameter");
      Branch parameter = open(Kind::variable);
      qualifiers(parameter);
      append(parameter, declarator());
      append(list, parameter.index);
      if (!accept_separator(list, ',')) break;
    }
    expect(list, ')');
    return list.index;
  }

  Index declarator() {
    Branch declarator = open(Kind::declarator);
    append(declarator, name(Kind::name, "a name"));
    if (*at_ == '<') {
      Branch count = open(Kind::count);
      expect(count, '<');
      if (!at_number() && !(tree_.fragment && at_name())) expected("a count");
      append(count, term());
      expect(count, '>');
      append(declarator, count.index);
    }
    while (*at_ == '[') append(declarator, bracketed(Kind::extent, ']'));
    if (*at_ == '=') {
      Branch initializer = open(Kind::initializer);
      expect(initializer, '=');
      append(initializer, operand());
      append(declarator, initializer.index);
    }
    return declarator.index;
  }

  void operands(Branch& parent) {
    do append(parent, operand());
    while (accept_separator(parent, ','));
  }

  Index operand() {
    const bool prefixed = at_prefix();
    const Index first = prefixed ? take(Kind::operation, at_ + 1) : term();
    if (!prefixed && (*at_ == ',' || *at_ == ';')) return first;
    Branch expression = {0, first};
    const auto extend = [&](Index part) {
      if (expression.index == 0) expression = wrap(Kind::expression, first);
      append(expression, part);
    };
    for (bool needs_term = prefixed;;) {
      if (needs_term && at_prefix()) {
        extend(take(Kind::operation, at_ + 1));
      } else if (needs_term || *at_ == '(' || *at_ == '[') {
        extend(term());
        needs_term = false;
      } else if (is_cast(expression.last)) {
        needs_term = true;
      } else if (lex::has(*at_, lex::operator_start) && !at_name()) {
        extend(take(Kind::operation, lex::operator_end(at_)));
        needs_term = true;
      } else {
        return expression.index == 0 ? first : expression.index;
      }
    }
  }

  bool at_negative_number() const { return *at_ == '-' && lex::has(at_[1], lex::digit); }
  bool at_prefix() const {
    return *at_ == '!' || *at_ == '~' || *at_ == '+' || (*at_ == '-' && !at_negative_number());
  }

  bool is_cast(Index index) const {
    if (tree_.records[index].kind != Kind::list) return false;
    const std::string_view type = tree_.node(index).children()[0].text();
    return type == ".s64" || type == ".u64";
  }

  Index term() {
    if (at_name()) return take(Kind::name, name_end());
    if (at_number()) return take(Kind::number, lex::number_end(at_));
    if (at_negative_number()) return take(Kind::number, lex::number_end(at_ + 1));
    if (*at_ == '[') return bracketed(Kind::address, ']');
    if (*at_ == '{') return bracketed(Kind::vector, '}');
    if (*at_ == '(') return bracketed(Kind::list, ')');
    if (at_keyword()) return take_keyword();
    if (*at_ != '"') expected("an operand");
    return take(Kind::string, string_end(at_));
  }

  static const char* string_end(const char* quote) {
    const char* end = lex::string_end(quote);
    if (end == nullptr) throw SyntaxFailure{quote, "this string is not closed on its line"};
    return end;
  }

  Index bracketed(Kind kind, char closing) {
    const Nesting nesting(*this);
    Branch group = open(kind);
    expect(group, *at_);
    if (*at_ != closing) operands(group);
    expect(group, closing);
    return group.index;
  }

  /// Runs to a semicolon or the end of the line, and further while a bracket is open. A brace that ends the
  /// line is left to open a block.
  Index opaque(bool in_signature = false) {
    const char* p = at_;
    int depth = 0;
    for (; !lex::is_control(*p); ++p) {
      if (*p == '"') p = string_end(p) - 1;
      if (depth == 0) {
        if (*p == '\n' || *p == '}' || (*p == '/' && (p[1] == '/' || p[1] == '*'))) break;
        if (*p == '{' && (in_signature || p[1 + std::strspn(p + 1, " \t\r")] == '\n')) break;
        if (*p == ';' && in_signature) break;
        if (*p == ';') return take(Kind::opaque, p + 1);
      }
      if (*p == '(' || *p == '[' || *p == '{') ++depth;
      if ((*p == ')' || *p == ']' || *p == '}') && depth > 0) --depth;
    }
    if (depth > 0) throw SyntaxFailure{at_, "a bracket of this statement is never closed"};
    while (lex::has(p[-1], lex::blank)) --p;
    return take(Kind::opaque, p);
  }

  Index preprocessor_line() {
    const char* p = at_;
    while (!lex::is_control(*p) && (*p != '\n' || p[p[-1] == '\r' ? -2 : -1] == '\\')) ++p;
    while (lex::has(p[-1], lex::blank)) --p;
    if (p[-1] == '\\') throw SyntaxFailure{p - 1, "nothing continues this line"};
    return take(Kind::opaque, p);
  }

  Index name(Kind kind, std::string_view what) {
    if (!at_name()) expected(what);
    return take(kind, name_end());
  }

  Index take_keyword() {
    if (!at_keyword()) expected("a keyword");
    return take(Kind::keyword, lex::keyword_end(at_));
  }

  void expect(Branch& parent, char mark) {
    if (!accept(parent, mark)) expected(std::string("'") + mark + "'");
  }

  void terminate(Branch& statement) {
    if (accept_separator(statement, ';')) return;
    if (std::find(previous_end_, at_, '\n') == at_) expected("',' or ';'");
    throw SyntaxFailure{previous_end_, "expected ';' at the end of the statement"};
  }

  int depth_ = 0;
};

[[noreturn]] void report(const std::string& file_name, std::string_view text, const SyntaxFailure& failure) {
  const size_t offset = failure.where - text.data();
  const std::string_view before = text.substr(0, offset);
  const size_t line_start = before.rfind('\n') + 1;
  const Position position = {offset, static_cast<size_t>(std::ranges::count(before, '\n')) + 1,
                             offset - line_start + 1};

  constexpr size_t reach = 100;  // Mangled names and initializers make lines of many kilobytes.
  const size_t from = offset - std::min(offset - line_start, reach);
  const size_t to = std::min({text.find_first_of("\r\n", offset), text.size(), offset + reach});
  std::string line(text.substr(from, to - from));
  for (char& c : line) {
    if (c != '\t' && (c < ' ' || c > '~')) c = '?';
  }
  std::string margin = line.substr(0, offset - from);
  std::ranges::replace_if(margin, [](char c) { return c != '\t'; }, ' ');
  throw ParseError(fmt::format("{}:{}:{}: {}\n{}\n{}^", file_name, position.line, position.column,
                               failure.reason, line, margin),
                   position, failure.reason);
}

void check_size(const std::string& file_name, std::uintmax_t size) {
  if (size > max_file_size) fail("{} has {} bytes; PTX files may have at most 2 GiB", file_name, size);
}

Module parse_text(std::string text, std::string file_name, bool fragment) {
  check_size(file_name, text.size());
  auto tree = std::make_unique<Tree>();
  tree->file_name = std::move(file_name);
  tree->source = std::move(text);
  tree->fragment = fragment;
  const std::string_view source = tree->source;
  // Enough for the densest real text. Pages that stay untouched cost nothing; growing would copy them all.
  tree->records.reserve(std::min<size_t>(source.size() / 2 + 8, size_t{1} << 27));
  parse_into(*tree, source, 0, Syntax::module);

  std::uint32_t newlines = 0;
  for (size_t start = 0; start <= source.size(); start += Tree::line_stride) {
    tree->newlines_before.push_back(newlines);
    if (source.size() - start < Tree::line_stride) break;
    // The fixed length lets the compiler vectorize this.
    for (size_t i = 0; i < Tree::line_stride; ++i) newlines += source[start + i] == '\n';
  }
  return Module(std::move(tree));
}

}  // namespace

std::uint32_t parse_into(Tree& tree, std::string_view text, std::uint32_t offset, Syntax syntax) {
  try {
    return Parser(tree, text, offset).parse(syntax);
  } catch (const SyntaxFailure& failure) {
    report(syntax == Syntax::module ? tree.file_name : "<edit>", text, failure);
  }
}

Module parse(std::string text, std::string file_name) {
  return parse_text(std::move(text), std::move(file_name), false);
}

Module parse_fragment(std::string text, std::string file_name) {
  return parse_text(std::move(text), std::move(file_name), true);
}

Module parse_file(const std::string& path) {
  std::error_code no_regular_file;
  const std::uintmax_t size = std::filesystem::file_size(path, no_regular_file);
  if (!no_regular_file) check_size(path, size);
  return parse(read_file(path), path);
}

}  // namespace warpsmith::ptx
