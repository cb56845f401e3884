// The instruction mix, registers and memory of each function.
#include <map>

#include "ir/listing.h"
#include "ir/variables.h"

namespace warpsmith::ptx {
namespace {

void place(std::uint64_t& total, const Layout& layout) {
  total = (total + layout.alignment - 1) / layout.alignment * layout.alignment + layout.bytes.value_or(0);
}

class Counter {
 public:
  explicit Counter(const Listing& listing) : listing_(listing), counted_in_(listing.symbols.size()) {}

  /// Functions are numbered in the order of these calls.
  FunctionStats count(const Function& function) {
    FunctionStats stats = {std::string(function.node.name()), function.entry};
    for (const Node parameter : function.node.child(Kind::parameters).children()) {
      place(stats.parameter_bytes, layout_of(parameter, parameter.child(Kind::declarator)));
    }
    symbols_.push_back(function.symbol);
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
          count_variable(symbol, stats);
        }
      }
    }
    return stats;
  }

  /// Call once every function is counted. Each shared variable is followed up through the callers, so the
  /// work is that of the results, and a long chain of calls costs nothing by itself.
  void add_shared_memory(std::vector<FunctionStats>& functions) {
    std::vector<const std::vector<size_t>*> callers;
    callers.reserve(symbols_.size());
    for (const SymbolId function : symbols_) callers.push_back(&callers_[function]);
    std::vector<SymbolId> last_placed(functions.size(), no_symbol);
    for (auto& [variable, pending] : shared_users_) {
      const Layout layout = layout_of(statement(variable), declarator(variable));
      while (!pending.empty()) {
        const size_t function = pending.back();
        pending.pop_back();
        if (std::exchange(last_placed[function], variable) == variable) continue;
        if (layout.bytes) place(functions[function].shared_bytes, layout);
        if (!layout.bytes) functions[function].dynamic_shared = true;
        pending.insert(pending.end(), callers[function]->begin(), callers[function]->end());
      }
    }
  }

 private:
  Node statement(SymbolId symbol) const { return listing_.tree->node(listing_.symbols[symbol].statement); }
  Node declarator(SymbolId symbol) const { return listing_.tree->node(listing_.symbols[symbol].declarator); }

  void count_variable(SymbolId symbol, FunctionStats& stats) {
    const Node variable = statement(symbol);
    const size_t function = symbols_.size() - 1;
    if (variable.is(Kind::function)) callers_[symbol].push_back(function);
    if (!variable.is(Kind::variable)) return;
    if (variable.has_keyword(".shared")) shared_users_[symbol].push_back(function);
    if (variable.has_keyword(".local")) place(stats.local_bytes, layout_of(variable, declarator(symbol)));
    if (variable.has_keyword(".reg")) {
      const Layout layout = layout_of(variable, declarator(symbol));
      const int bytes = type_bits(layout.type) / 8;
      stats.registers[std::string(layout.type)] += bytes == 0 ? 1 : layout.bytes.value_or(0) / bytes;
    }
  }

  const Listing& listing_;
  std::vector<const Function*> counted_in_;
  std::vector<SymbolId> symbols_;  ///< Of the functions counted so far.
  /// The functions that name each function, and each shared variable in the order of declaration.
  std::unordered_map<SymbolId, std::vector<size_t>> callers_;
  std::map<SymbolId, std::vector<size_t>> shared_users_;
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
  counter.add_shared_memory(result.functions);
  return result;
}

}  // namespace warpsmith::ptx
