#include "emit/math/bytecode.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "emit/math/subroutine.h"

namespace warpsmith::emit {
namespace {

using Registers = std::vector<Register>;

class Assembler {
 public:
  explicit Assembler(Bytecode& code) : code_(code) {}

  /// Appends a graph, and returns the register of each node.
  Registers append(const Graph& graph, std::span<const Register> inputs) {
    // A region, a loop and an end each stand for their mask.
    Registers places(graph.nodes.size()), cosines(graph.nodes.size());
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
      const Node& node = graph.nodes[id];
      std::array<Register, 3> x = {};
      for (std::size_t i = 0; i < x.size() && node.operands[i] != no_node; ++i)
        x[i] = places[node.operands[i]];
      Register& place = places[id];
      switch (node.op) {
        case Op::input:
          place = inputs[node.immediate];
          break;
        case Op::constant:
          place = constant(node);
          break;
        case Op::slot:
          place = static_cast<Register>(node.immediate) - code_.slot_count;
          break;
        case Op::subroutine: {
          const Graph& callee = *subroutine(Function(node.immediate)).graph;
          const Registers inner = append(callee, x);
          place = inner[callee.outputs.front()];
          cosines[id] = inner[callee.outputs.back()];
          break;
        }
        case Op::call:
          place = add(opcode(node.op, node.type), x, node.immediate);
          cosines[id] = code_.register_count++;
          break;
        case Op::cosine:
          place = cosines[node.operands[0]];
          break;
        case Op::region:
          open_.push_back(position());
          add(skip_opcode, x);
          place = x[0];
          break;
        case Op::loop:
          // The points that are still active, and the count of rounds.
          open_.push_back(position());
          place = add(copy_opcode, {constant(1)});
          add(copy_opcode, {constant(0)});
          break;
        case Op::carried:
          place = add(copy_opcode, {x[1]});
          break;
        case Op::end:
          if (node.operands[1] == no_node) {
            code_.instructions[open_.back()].target = position();
          } else {
            end_loop(graph, places, node);
          }
          open_.pop_back();
          place = x[0];
          break;
        case Op::result:
          place = node.operands[2] == no_node ? x[1] : add(opcode(Op::select, Type::mask), x);
          break;
        case Op::unfinished:
          place = x[0];
          break;
        case Op::to_real:
        case Op::from_bits:
        case Op::gather:
          place = add(opcode(node.op, node.type), x, node.immediate);
          break;
        default:
          place = add(opcode(node.op, graph.nodes[node.operands[0]].type), x);
      }
    }
    return places;
  }

 private:
  std::int32_t position() const { return static_cast<std::int32_t>(code_.instructions.size()); }

  Register add(std::uint16_t opcode, const std::array<Register, 3>& operands, std::uint64_t immediate = 0) {
    code_.instructions.push_back({opcode, std::uint16_t(immediate), 0, code_.register_count, operands});
    return code_.register_count++;
  }

  void assign(Register variable, Register value) {
    code_.instructions.push_back({.opcode = copy_opcode, .result = variable, .operands = {value}});
  }

  Register constant(std::uint64_t bits) {
    const auto [entry, is_new] = constants_.try_emplace(bits);
    if (is_new) {
      code_.constants.push_back(bits);
      entry->second = -code_.slot_count - static_cast<Register>(code_.constants.size());
    }
    return entry->second;
  }

  Register constant(const Node& node) {
    if (node.type != Type::f32) return constant(node.immediate);
    return constant(std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(node.immediate))));
  }

  /// A point that has finished keeps its values. They are all chosen before any is assigned, because one
  /// variable's next value may be another's present one.
  void end_loop(const Graph& graph, const Registers& places, const Node& end) {
    const NodeId loop = end.operands[0];
    const std::int32_t start = open_.back();
    const Register active = code_.instructions[start].result, rounds = code_.instructions[start + 1].result;
    Registers next;
    for (NodeId id = loop + 1; graph.nodes[id].op == Op::carried; ++id) {
      next.push_back(
          add(opcode(Op::select, Type::mask), {active, places[graph.nodes[id].operands[2]], places[id]}));
    }
    assign(active, add(opcode(Op::bit_and, Type::mask), {active, places[end.operands[1]]}));
    for (std::size_t i = 0; i < next.size(); ++i) assign(places[loop + 1 + i], next[i]);
    code_.instructions.push_back({.opcode = repeat_opcode,
                                  .target = start + 2 + static_cast<std::int32_t>(next.size()),
                                  .result = rounds,
                                  .operands = {active, constant(graph.nodes[loop].immediate)}});
  }

  Bytecode& code_;
  /// The first instruction of each region and loop that has not ended.
  std::vector<std::int32_t> open_;
  std::unordered_map<std::uint64_t, Register> constants_;
};

}  // namespace

Bytecode::Bytecode(const Graph& graph)
    : input_count(graph.input_count), slot_count(graph.slot_count), register_count(graph.input_count) {
  Registers inputs(input_count);
  std::iota(inputs.begin(), inputs.end(), 0);
  instructions.reserve(graph.nodes.size());
  places = Assembler(*this).append(graph, inputs);
  for (const NodeId id : graph.outputs) outputs.push_back(places[id]);
  std::ranges::reverse(constants);
}

}  // namespace warpsmith::emit
