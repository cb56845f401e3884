// Parsing, formatting and editing.
#include <gtest/gtest.h>

#include <filesystem>

#include "base/files.h"
#include "test/support/environment.h"
#include "warpsmith/ptx.h"

namespace warpsmith::ptx {
namespace {

/// A tree as nested kinds, with the text of the leaves.
std::string outline(Node node) {
  struct Outliner : Visitor {
    bool enter(Node node) override {
      if (!out.empty() && out.back() != '(') out += ' ';
      out += node.text().empty() ? std::string(to_string(node.kind())) + "(" : std::string(node.text());
      return true;
    }
    void leave(Node node) override { out += node.text().empty() ? ")" : ""; }
    std::string out;
  } outliner;
  walk(node, outliner);
  return outliner.out;
}

std::string outline_of_statement(const std::string& text) {
  const Module module = parse_fragment(text);
  EXPECT_EQ(format(module), text);
  EXPECT_EQ(module.root().children().size(), 1U) << text;
  return outline(module.root().children()[0]);
}

std::string error_of(const std::string& text) {
  try {
    parse(text, "k.ptx");
  } catch (const ParseError& error) {
    return error.what();
  }
  return "no error";
}

std::string reason_of(const std::string& text) {
  const std::string error = error_of(text);
  return error.substr(0, error.find('\n'));
}

TEST(Parser, BuildsTheDocumentedTree) {
  const std::pair<std::string, std::string> cases[] = {
      {"@!%p1 ld.shared::cta.v2.u32 {a, _}, [%rd1+-8];",
       "instruction(guard(! %p1) ld.shared::cta.v2.u32 vector(a _) address(expression(%rd1 + -8)))"},
      {"setp.lt.and.f64 p|q, 1.5e-3, 0d3FF0000000000000, !r;",
       "instruction(setp.lt.and.f64 expression(p | q) 1.5e-3 0d3FF0000000000000 expression(! r))"},
      {"tex.2d.v4.f32.f32 {a}, [t, {x,y}];",
       "instruction(tex.2d.v4.f32.f32 vector(a) address(t vector(x y)))"},
      {"call.uni (r),\nf,\n(\na ,\nb\n) ;", "instruction(call.uni list(r) f list(a b))"},
      {"mov .u32 a, (.s64)1<<2 ? 3:~0xE+1;",
       "instruction(mov .u32 a expression(list(.s64) 1 << 2 ? 3 : ~ 0xE + 1))"},
      {".reg.b32 %r<12>,x;", "variable(.reg .b32 declarator(%r count(12)) declarator(x))"},
      {".global .attribute(.managed) .align 8 .u64 t[][2] = {{0xFF(generic(a)+4)}};",
       "variable(.global .attribute list(.managed) .align 8 .u64 declarator(t extent() extent(2) "
       "initializer(vector(vector(expression(0xFF list(expression(generic list(a) + 4))))))))"},
      {".func (.reg .b32 r) f(.param .u64 .ptr .align 1 p) .noreturn;",
       "function(.func results(variable(.reg .b32 declarator(r))) f "
       "parameters(variable(.param .u64 .ptr .align 1 declarator(p))) directive(.noreturn))"},
      {".entry k .maxntid 1,2 .pragma \"a;\\\"\"; { L : ret; }",
       "function(.entry k directive(.maxntid 1 2) directive(.pragma \"a;\\\"\") block(label(L) "
       "instruction(ret)))"},
      {".loc 2 1 3, function_name $s+4, inlined_at 1 5 79",
       "directive(.loc 2 1 3 function_name expression($s + 4) inlined_at 1 5 79)"},
      {".section .debug_info { .b32 .debug_abbrev .b64 a-b s: .b8 1,2 }",
       "directive(.section .debug_info block(directive(.b32 .debug_abbrev) directive(.b64 expression(a - b)) "
       "label(s) directive(.b8 1 2)))"},
      {"{ L%=: mov.u32 %[x], %%tid.x; @%1 bra L%=;",
       "block(label(L%=) instruction(mov.u32 %[x] %%tid.x) instruction(guard(%1) bra L%=))"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(outline_of_statement(text), expected);
}

TEST(Parser, KeepsEveryByteOfWhatPeopleType) {
  const std::string texts[] = {
      "",
      "// only a comment",
      "\xEF\xBB\xBF.version 9.0\r\n.target sm_90a , debug\r\n.address_size\t64",
      ".version 9.0 .target sm_90 .entry k(){ret;;ret ;}/* é */",
      std::string(".version 9.0\n\0", 14),
      ".entry k() { /*" + std::string(70000, ' ') + "*/ ret; }",
      ".global .samplerref s = { addr_mode_0 = clamp, filter_mode = nearest };\n@@DWARF .byte 0x01, 0x02\n",
  };
  for (const std::string& text : texts) {
    const Module module = parse(text);
    EXPECT_EQ(format(module), text);
    EXPECT_EQ(module.opaque_count(), 0U) << text;
  }
}

TEST(Parser, ReadsWhatCompilersWrite) {
  size_t files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(test::source_path("test/ir/data"))) {
    if (entry.path().extension() != ".ptx") continue;
    const Module module = parse_file(entry.path());
    EXPECT_EQ(format(module), read_file(entry.path())) << entry.path();
    EXPECT_EQ(module.opaque_count(), 0U) << entry.path();
    ++files;
  }
  EXPECT_GE(files, 26U);
}

TEST(Parser, KeepsUnknownStatementsAndCountsThem) {
  const std::string text =
      "#include \"a.h\"\n.novel 1, (2,\n 3) // why\n.table t {\n .b8 1 }\n"
      ".entry k() .tuning 4 { .hint x; ret; new.op a, #3; }";
  const Module module = parse(text);
  EXPECT_EQ(format(module), text);
  std::vector<std::string_view> found;
  for_each(module.root(), Kind::opaque, [&](Node node) { found.push_back(node.text()); });
  EXPECT_EQ(found, (std::vector<std::string_view>{"#include \"a.h\"", ".novel 1, (2,\n 3)", ".table t",
                                                  ".tuning 4", ".hint x;", "new.op a, #3;"}));
  EXPECT_EQ(module.opaque_count(), 6U);
}

TEST(Parser, ErrorsShowThePlace) {
  EXPECT_EQ(error_of(".entry k() {\n\tadd.u32 a, , b;\n}"),
            "k.ptx:2:13: expected an operand, found ','\n\tadd.u32 a, , b;\n\t           ^");
  EXPECT_EQ(reason_of(".entry k() {\n  mov.u32 a, 1\n  ret;\n}"),
            "k.ptx:2:15: expected ';' at the end of the statement");
  EXPECT_EQ(reason_of(".entry k()\n{ {\n}"), "k.ptx:2:1: this '{' is never closed");
  EXPECT_EQ(reason_of("\n /* x"), "k.ptx:2:2: this comment is never closed");
  EXPECT_EQ(reason_of(".file 1 \"a\n"), "k.ptx:1:9: this string is not closed on its line");
  EXPECT_EQ(reason_of("hello"), "k.ptx:1:1: expected a directive, a variable or a function, found 'hello'");
  EXPECT_EQ(reason_of("\177ELF"),
            "k.ptx:1:1: expected a directive, a variable or a function, found the byte 0x7f, which is not "
            "PTX text");
}

TEST(Parser, RefusesDeepNestingAndHugeFiles) {
  const auto blocks = [](size_t depth) {
    return ".entry k()" + std::string(depth, '{') + std::string(depth, '}');
  };
  EXPECT_EQ(error_of(blocks(256)), "no error");
  EXPECT_EQ(reason_of(blocks(257)), "k.ptx:1:267: brackets nest more than 256 deep");
  EXPECT_EQ(reason_of(".const .b8 a=" + std::string(1000000, '(')),
            "k.ptx:1:270: brackets nest more than 256 deep");

  const test::ScratchFolder folder;
  write_file_atomically(folder / "huge.ptx", "");
  std::filesystem::resize_file(folder / "huge.ptx", max_file_size + 1);
  try {
    parse_file(folder / "huge.ptx");
    FAIL();
  } catch (const InvalidInput& error) {
    EXPECT_EQ(error.what(), folder / "huge.ptx has 2147483649 bytes; PTX files may have at most 2 GiB");
  }
}

TEST(Parser, KnowsTheLineAndColumnOfEachNode) {
  std::string text;
  for (int line = 0; line < 300; ++line) text += std::string(line, ' ') + "ret;\n";
  const Module module = parse_fragment(text);
  size_t line = 0;
  for (const Node node : module.root().children()) {
    const Position position = node.position();
    EXPECT_EQ(position.line, ++line);
    EXPECT_EQ(position.column, line);
    EXPECT_EQ(text.substr(position.offset, 4), "ret;");
  }
  EXPECT_EQ(line, 300U);
}

class Edit : public ::testing::Test {
 protected:
  Node statement(size_t index) const {
    return module.root().children()[0].child(Kind::block).children()[index];
  }

  const std::string text = ".entry k() { // body\r\n\tadd.u32  a,/*x*/b , 1; // sum\r\n\tret;\r\n}";
  Module module = parse(text);
};

TEST_F(Edit, ChangesOnlyTheNodesOwnText) {
  const Node add = statement(0);
  module.replace(add.operands()[0], "{lo, hi}");
  module.replace(add.operands()[1], "[p+4]");
  module.replace(add.child(Kind::opcode), "sub.s32");
  module.replace(statement(1), "@p exit;");
  EXPECT_EQ(format(module),
            ".entry k() { // body\r\n\tsub.s32  {lo, hi},/*x*/[p+4] , 1; // sum\r\n\t@p exit;\r\n}");
  EXPECT_EQ(format(add.operands()[0]), "{lo, hi}");
  EXPECT_EQ(outline(module.root()), outline(parse(format(module)).root()));
  EXPECT_EQ(add.operands()[0].position().line, 0U);
}

TEST_F(Edit, InsertsAndErasesStatementsDuringAVisit) {
  for_each(module.root(), Kind::instruction, [&](Node node) {
    module.insert_before(node, "bar.sync 0;");
    module.insert_after(node, "membar.gl;");
    if (node.opcode() == "ret") module.erase(node);
  });
  EXPECT_EQ(format(module),
            ".entry k() { // body\r\n\tbar.sync 0;\r\n\tadd.u32  a,/*x*/b , 1;\r\n\tmembar.gl; // sum\r\n"
            "\tbar.sync 0;\r\n\tmembar.gl;\r\n}");
  EXPECT_EQ(outline(module.root()), outline(parse(format(module)).root()));
  EXPECT_EQ(diff(module, parse(format(module))).count(), 0U);
}

TEST_F(Edit, RefusesTextOfAnotherSortAndChangesNothing) {
  EXPECT_THROW(module.replace(statement(0).operands()[0], "a, b"), ParseError);
  EXPECT_THROW(module.replace(statement(0), "ret; // swallows the rest"), ParseError);
  EXPECT_THROW(module.insert_after(statement(0), "add.u32 a"), ParseError);
  EXPECT_THROW(module.erase(statement(0).operands()[0]), InvalidInput);
  EXPECT_THROW(module.erase(module.root().children()[0].child(Kind::block)), InvalidInput);
  EXPECT_THROW(module.erase(statement(7)), InvalidInput);
  EXPECT_THROW(module.erase(parse(text).root().children()[0]), InvalidInput);
  EXPECT_EQ(format(module), text);
}

}  // namespace
}  // namespace warpsmith::ptx
