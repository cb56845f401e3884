#include "emit/trace/body.h"

#include <cstring>

#include "emit/trace/tracer.h"

namespace warpsmith::emit {
namespace {

int cost(const Graph& graph, const Node& node) {
  const auto is_double = [&](int operand) { return graph.nodes[node.operands[operand]].type == Type::f64; };
  switch (node.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::fma:
    case Op::floor:
    case Op::rint:
    case Op::to_real:
      return node.type == Type::f64;
    case Op::less:
    case Op::less_equal:
    case Op::equal:
    case Op::not_equal:
    case Op::to_word:
      return is_double(0);
    case Op::convert:
      return node.type == Type::f64 || is_double(0);
    case Op::divide:
    case Op::sqrt:
      return is_double(0) ? 8 : 0;
    case Op::call:
      return is_double(0) ? facts(Function(node.immediate)).cost : 0;
    default:
      return 0;
  }
}

}  // namespace

const FunctionFacts& facts(Function function) {
  static constexpr FunctionFacts table[] = {
      {"sincos", 22}, {"sin", 15},  {"cos", 15},   {"tan", 30},  {"asin", 28},  {"acos", 30},  {"atan", 30},
      {"atan2", 35},  {"sinh", 25}, {"cosh", 22},  {"tanh", 25}, {"asinh", 55}, {"atanh", 45}, {"exp", 16},
      {"expm1", 20},  {"log", 30},  {"log1p", 32}, {"pow", 85},  {"cbrt", 18},  {"hypot", 18}};
  return table[static_cast<int>(function)];
}

std::vector<std::vector<NodeId>> dependents(const Graph& graph) {
  std::vector<std::vector<NodeId>> all(graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (graph.nodes[id].is_dependent()) all[graph.nodes[id].operands[0]].push_back(id);
  }
  return all;
}

std::string serialize(const std::vector<Node>& nodes, const std::vector<NodeId>& outputs) {
  std::string bytes(sizeof(std::size_t) + nodes.size() * sizeof(Node) + outputs.size() * sizeof(NodeId),
                    '\0');
  char* next = bytes.data();
  const auto put = [&](const auto& field) {
    std::memcpy(next, &field, sizeof field);
    next += sizeof field;
  };
  put(nodes.size());
  for (const Node& node : nodes) {
    put(node.op);
    put(node.type);
    put(node.operands);
    put(node.immediate);
  }
  for (const NodeId id : outputs) put(id);
  bytes.resize(next - bytes.data());
  return bytes;
}

void Parameters::check_tables() const {
  for (const auto& [slot, table] : tables) {
    if (table.paged()) table.paged()->check();
  }
}

int Body::input_count() const { return graph->input_count; }
int Body::output_count() const { return static_cast<int>(graph->outputs.size()); }
const std::string& Body::structure() const { return graph->structure; }
std::set<std::string> Body::functions() const { return graph->functions; }

int Body::hot_cost() const {
  int total = 0;
  NodeId cold_region = no_node;
  for (NodeId id = 0; id < std::ssize(graph->nodes); ++id) {
    const Node& node = graph->nodes[id];
    if (cold_region != no_node) {
      if (node.op == Op::end && node.operands[0] == cold_region) cold_region = no_node;
    } else if (node.op == Op::region && Frequency(node.immediate) != Frequency::usual) {
      cold_region = id;
    } else {
      total += cost(*graph, node);
    }
  }
  return total;
}

Body trace(int input_count, const PointFunction& function, Format requested) {
  Tracer tracer(requested);
  std::vector<Real> inputs(input_count);
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    inputs[column] = tracer.make<Real>({.op = Op::input, .type = Type::f64, .immediate = column});
  }
  std::vector<NodeId> outputs;
  for (const Real& output : function(inputs)) outputs.push_back(tracer.node(output, Type::f64));
  return tracer.finish(input_count, outputs);
}

}  // namespace warpsmith::emit
