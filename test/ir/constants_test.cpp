// Constant expressions. ptxas is the judge of their values.
#include "ir/constants.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "test/support/environment.h"

namespace warpsmith::ptx {
namespace {

std::optional<Literal> value_of(const std::string& expression) {
  return evaluate(parse_fragment("op " + expression + ";").root().children()[0].operands()[0]);
}

std::string random_expression(std::mt19937& random, int depth) {
  const auto pick = [&](std::initializer_list<const char*> words) -> std::string {
    return words.begin()[random() % words.size()];
  };
  const auto inner = [&] { return random_expression(random, depth - 1); };
  if (depth == 0) return pick({"0", "1", "-3", "7", "5U", "017", "0b101", "0x8000000000000001", "WARP_SZ"});
  const unsigned choice = random() % 8;
  const std::string first = inner();
  if (choice == 0) return pick({"- ", "+ ", "! ", "~ ", "(.s64) ", "(.u64) "}) + "(" + first + ")";
  if (choice == 1) return "(" + first + ")";
  if (choice == 2) return "(" + first + pick({" << 3)", " >> 2)"});
  const std::string second = inner();
  if (choice == 3) return "(" + first + " ? " + second + " : " + inner() + ")";
  return first + " " + pick({"+", "-", "*", "/", "%", "&", "|", "^", "&&", "||", "==", "!=", "<", ">="}) +
         " " + second;
}

TEST(Constants, HaveTheValuesThatPtxasGivesThem) {
  // A wrong value is a division by zero.
  std::string ptx = ".version 8.0 .target sm_90 .address_size 64 .entry k() { .reg .b64 a;\n";
  for (const char* expression : {"1.0 / 3.0", "-(2.5 * 1e3 - .5)", "0d3FF8000000000000 + 2.0"}) {
    ptx +=
        fmt::format("mov.b64 a, 1 / (({}) == 0d{:016X});\n", expression, value_of(expression).value().bits);
  }
  std::mt19937 random(1);
  int evaluated = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string expression = random_expression(random, 1 + round % 3);
    const std::optional<Literal> value = value_of(expression);
    if (!value) continue;
    ++evaluated;
    ptx += fmt::format("mov.b64 a, 1 / (({}) == {:#x});\n", expression, value->bits);
  }
  EXPECT_GT(evaluated, 1500);
  const test::ProcessResult result = test::assemble(ptx + "}", "compute_90");
  EXPECT_EQ(result.status, 0) << result.output;
}

TEST(Constants, WhatPtxasRefusesHasNoValue) {
  for (const char* expression :
       {"1 / 0", "1 % 0", "1 + 2.0", "0f3F800000 + 1.0", "~1.0", "a + 1", "1 ? 2", "0x"}) {
    EXPECT_FALSE(value_of(expression)) << expression;
  }
}

}  // namespace
}  // namespace warpsmith::ptx
