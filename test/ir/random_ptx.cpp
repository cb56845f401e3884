#include "test/ir/random_ptx.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpsmith::test {

RandomPtx::RandomPtx(unsigned seed, int functions, int instructions_each) : random_(seed) {
  statements_.push_back({".version 8.0\n.target sm_90\n.address_size 64"});
  const int table = add_symbol(Sort::other);
  statements_.push_back({".global .align 4 .u32 ?[3] = {1, 2, 3};", {table}});
  statements_.push_back({".global .align 8 .u64 ? = generic(?);", {add_symbol(Sort::other), table}});
  const int callee = static_cast<int>(sorts_.size());
  add_function(false, 3, table, -1);
  for (int i = 0; i < functions; ++i) add_function(true, instructions_each, table, callee);
}

int RandomPtx::add_symbol(Sort sort) {
  sorts_.push_back(sort);
  may_shadow_.push_back(-1);
  return static_cast<int>(sorts_.size()) - 1;
}

void RandomPtx::add_function(bool entry, int instructions, int table, int callee) {
  const int name = add_symbol(Sort::function);
  const int parameter = add_symbol(Sort::other);
  const int address = add_symbol(Sort::address);
  const int predicate = add_symbol(Sort::predicate);
  std::vector<int> values = {add_symbol(Sort::value), add_symbol(Sort::value)};
  statements_.push_back(
      {entry ? ".visible .entry ?(.param .u64 ?)" : ".func ?(.param .b64 ?)", {name, parameter}});
  if (entry) statements_.push_back({".maxntid 128, 1, 1"});
  statements_.push_back(
      {"{ .reg .b64 ?; .reg .pred ?; .reg .b32 ?, ?;", {address, predicate, values[0], values[1]}});
  statements_.push_back({"ld.param.u64 ?, [?];", {address, parameter}});
  statements_.push_back({"mov.u32 ?, %tid.x;", {values[0]}});
  statements_.push_back({"mov.u32 ?, %envreg3;", {values[1]}});
  statements_.push_back({"sub.s32 ?, ?, ?;", {values[0], values[0], values[1]}});
  for (int i = 0; i < instructions; ++i) add_step(values, address, predicate, table, callee);
  statements_.push_back({"ret; }"});
}

RandomPtx::Statement RandomPtx::arithmetic(int result, const std::vector<int>& values) {
  const char* const forms[] = {"add.s32 ?, ?, ?;", "sub.s32 ?, ?, ?;", "mul.lo.s32 ?, ?, ?;",
                               "xor.b32 ?, ?, ?;"};
  const auto recent = [&] { return values[values.size() - 1 - pick(std::min<size_t>(values.size(), 12))]; };
  return {forms[pick(4)], {result, recent(), recent()}};
}

void RandomPtx::add_step(std::vector<int>& values, int address, int predicate, int table, int callee) {
  const int choice = pick(16);
  if (choice == 0) {
    const int label = add_symbol(Sort::label);
    statements_.push_back(
        {"{ setp.lt.u32 ?, ?, 7; @!? bra ?;", {predicate, values.back(), predicate, label}});
    statements_.push_back(arithmetic(values.back(), values));
    statements_.push_back({"?: }", {label}});
  } else if (choice == 1) {
    const int inner = add_symbol(Sort::inner_value);
    may_shadow_[inner] = values[pick(values.size() - 1)];
    statements_.push_back({"{ .reg .b32 ?; shl.b32 ?, ?, 2;", {inner, inner, values.back()}});
    statements_.push_back({"or.b32 ?, ?, 1; }", {values.back(), inner}});
  } else if (choice == 2 && callee >= 0) {
    const int slot = add_symbol(Sort::other);
    statements_.push_back(
        {"{ .param .b64 ?; st.param.b64 [?], ?; call.uni ?, (?); }", {slot, slot, address, callee, slot}});
  } else if (choice == 3) {
    statements_.push_back({"ld.global.u32 ?, [?+4];", {values.back(), table}});
  } else if (choice < 6) {
    statements_.push_back(
        {"st.global.u32 [?+" + std::to_string(4 * pick(64)) + "], ?;", {address, values.back()}});
  } else {
    const int result = add_symbol(Sort::value);
    statements_.push_back({".reg .b32 ?;", {result}});
    statements_.push_back(arithmetic(result, values));
    values.push_back(result);
  }
}

std::string RandomPtx::text(unsigned naming_seed) const {
  std::mt19937 random(naming_seed);
  std::vector<int> numbers(sorts_.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, random);
  std::vector<std::string> names;
  int functions = 0;
  for (size_t symbol = 0; symbol < sorts_.size(); ++symbol) {
    // Canonical names are among these, attached to the wrong symbols.
    const char* const stems[] = {"%r", "%rd", "$L", "kernel", "param", "%p", "_Z3fooILi", "global"};
    const char* const label_stem = "$L__BB0_";
    if (sorts_[symbol] == Sort::label && random() % 2 == 0) {
      names.emplace_back("DONE");  // Labels lie in sibling scopes.
    } else if (may_shadow_[symbol] >= 0 && random() % 2 == 0) {
      names.push_back(names[may_shadow_[symbol]]);
    } else {
      names.push_back((sorts_[symbol] == Sort::label ? label_stem : stems[random() % 8]) +
                      std::to_string(numbers[symbol]));
    }
    // A function never takes the name that another had, which would be a difference.
    if (sorts_[symbol] == Sort::function) names.back() += "_" + std::to_string(functions++);
  }
  std::string out;
  for (const Statement& statement : statements_) {
    auto symbol = statement.symbols.begin();
    for (const char c : statement.text) {
      if (c == '?') {
        out += names[*symbol++];
      } else {
        out += c;
      }
    }
    const char* const gaps[] = {"\n\t", "\n\t", "\r\n", " ", " // note; }\n", " /* { */\n\n"};
    out += gaps[random() % 6];
  }
  return out;
}

RandomPtx::Statement& RandomPtx::any_starting_with(const std::string& prefix) {
  for (size_t at = pick(statements_.size());; at = (at + 1) % statements_.size()) {
    if (statements_[at].text.starts_with(prefix)) return statements_[at];
  }
}

void RandomPtx::change_opcode() {
  any_starting_with("sub.s32").text = pick(2) ? "sub.u32 ?, ?, ?;" : "add.s32 ?, ?, ?;";
}

void RandomPtx::change_operand() {
  Statement& statement = any_starting_with("sub.s32");
  std::vector<int>& symbols = statement.symbols;
  if (symbols[1] != symbols[2] && pick(3) > 0) {
    symbols[1] = pick(2) ? std::exchange(symbols[2], symbols[1]) : symbols[2];
  } else {
    statement = {"sub.s32 ?, ?, 1;", {symbols[0], symbols[1]}};
  }
}

void RandomPtx::change_directive() {
  const std::pair<std::string, std::string> changes[] = {
      {".maxntid 128", ".reqntid 128"}, {".maxntid 128", ".maxntid 256"},
      {".version 8.0", ".version 8.1"}, {".global .align 4", ".global .align 8"},
      {".visible .entry", ".entry"},    {"{ .reg .b64", "{ .reg .u64"}};
  const auto& [from, to] = changes[pick(6)];
  any_starting_with(from).text.replace(0, from.size(), to);
}

void RandomPtx::insert_instruction() {
  const Statement& neighbour = any_starting_with("sub.s32");
  const auto place = statements_.begin() + (&neighbour - statements_.data());
  const std::vector<int> sources = {neighbour.symbols[1], neighbour.symbols[2]};
  if (pick(2)) {
    statements_.insert(place, arithmetic(sources[0], sources));
  } else {
    const int result = add_symbol(Sort::value);
    const Statement added[] = {{".reg .b32 ?;", {result}}, arithmetic(result, sources)};
    statements_.insert(place, std::begin(added), std::end(added));
  }
}

}  // namespace warpsmith::test
