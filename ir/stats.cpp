// The instruction mix, registers and memory of each function.
#include <set>

#include "ir/listing.h"
#include "ir/variables.h"

namespace warpsmith::ptx {
namespace {

void place(std::uint64_t& total, const Layout& layout) {
  total = (total + layout.alignment - 1) / layout.alignment * layout.alignment + layout.bytes.value_or(0);
}

class Counter {
 public:
  explicit Counter(const Listing& listing) : listing_(listing), counted_in_(listing.symbols.size()) {
    for (const Function& function : listing.functions) {
      if (function.defined) definitions_[function.symbol] = &function;
    }
  }

  FunctionStats count(const Function& function) {
    FunctionStats stats = {std::string(function.node.name()), function.entry};
    for (const Node parameter : function.node.child(Kind::parameters).children()) {
      place(stats.parameter_bytes, layout_of(parameter, parameter.child(Kind::declarator)));
    }
    std::set<SymbolId>& reached = reached_[&function];
    for (size_t line = function.first_line; line < function.end_line; ++line) {
      if (listing_.lines[line].role != Line::Role::instruction) continue;
      const auto [entry, added] = classes_.try_emplace(listing_.lines[line].shape);
      if (added) entry->second = classify(listing_.opcode_of(line));
      ++stats.mix[entry->second];
      for (const SymbolId symbol : listing_.symbols_of(line)) {
        if (std::exchange(counted_in_[symbol], &function) == &function) continue;
        if (listing_.symbols[symbol].scalar_register) {
          ++stats.registers[std::string(listing_.register_type(symbol).substr(1))];
        } else {
          count_variable(symbol, stats, reached);
        }
      }
    }
    return stats;
  }

  /// Call once every function is counted.
  void add_shared_memory(const Function& function, FunctionStats& stats) {
    std::set<SymbolId> reached;
    for (std::vector<const Function*> pending = {&function}; !pending.empty();) {
      const std::set<SymbolId>& named = reached_[pending.back()];
      pending.pop_back();
      for (const SymbolId symbol : named) {
        if (reached.insert(symbol).second && definitions_.contains(symbol))
          pending.push_back(definitions_[symbol]);
      }
    }
    for (const SymbolId symbol : reached) {
      if (definitions_.contains(symbol)) continue;
      const Layout layout = layout_of(statement(symbol), declarator(symbol));
      if (layout.bytes) place(stats.shared_bytes, layout);
      if (!layout.bytes) stats.dynamic_shared = true;
    }
  }

 private:
  Node statement(SymbolId symbol) const { return listing_.tree->node(listing_.symbols[symbol].statement); }
  Node declarator(SymbolId symbol) const { return listing_.tree->node(listing_.symbols[symbol].declarator); }

  void count_variable(SymbolId symbol, FunctionStats& stats, std::set<SymbolId>& reached) {
    if (definitions_.contains(symbol)) reached.insert(symbol);
    const Node variable = statement(symbol);
    if (!variable.is(Kind::variable)) return;
    if (variable.has_keyword(".shared")) reached.insert(symbol);
    if (variable.has_keyword(".local")) place(stats.local_bytes, layout_of(variable, declarator(symbol)));
    if (variable.has_keyword(".reg")) {
      const Layout layout = layout_of(variable, declarator(symbol));
      const int bytes = type_bits(layout.type) / 8;
      stats.registers[std::string(layout.type)] += bytes == 0 ? 1 : layout.bytes.value_or(0) / bytes;
    }
  }

  const Listing& listing_;
  std::vector<const Function*> counted_in_;
  std::unordered_map<SymbolId, const Function*> definitions_;
  /// The shared variables and the functions that each function names.
  std::unordered_map<const Function*, std::set<SymbolId>> reached_;
  std::unordered_map<std::uint32_t, InstructionClass> classes_;
};

}  // namespace

Stats stats(const Module& module) {
  Interner strings;
  const Listing listing = make_listing(module, Resolve::everything, strings, {.ignore_debug = true});
  Counter counter(listing);
  Stats result = {{}, module.opaque_count()};
  for (const Function& function : listing.functions) {
    if (function.defined) result.functions.push_back(counter.count(function));
  }
  auto counted = result.functions.begin();
  for (const Function& function : listing.functions) {
    if (function.defined) counter.add_shared_memory(function, *counted++);
  }
  return result;
}

}  // namespace warpsmith::ptx
