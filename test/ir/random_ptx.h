// Seeded random modules that know their own structure, as an oracle for renaming and for differences.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace warpsmith::test {

class RandomPtx {
 public:
  /// Text with a `?` for each symbol.
  struct Statement {
    std::string text;
    std::vector<int> symbols;
  };

  RandomPtx(unsigned seed, int functions, int instructions_each);

  /// Valid PTX. Each seed gives other names, comments and blanks; some names shadow others.
  std::string text(unsigned naming_seed) const;

  /// Each makes one change that no renaming can undo.
  void change_opcode();
  void change_operand();
  void change_directive();
  /// Adds one instruction like its neighbours, without changing any other.
  void insert_instruction();

 private:
  enum class Sort { function, value, inner_value, address, predicate, label, other };

  int pick(size_t count) { return random_() % count; }
  int add_symbol(Sort sort);
  void add_function(bool entry, int instructions, int table, int callee);
  void add_step(std::vector<int>& values, int address, int predicate, int table, int callee);
  Statement arithmetic(int result, const std::vector<int>& values);
  Statement& any_starting_with(const std::string& prefix);

  std::mt19937 random_;
  std::vector<Sort> sorts_;
  /// For a register of an inner block, an outer one that the block does not use and so may shadow.
  std::vector<int> may_shadow_;
  std::vector<Statement> statements_;
};

}  // namespace warpsmith::test
