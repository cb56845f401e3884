#include "emit/trace/tracer.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/fail.h"

namespace warpsmith::emit {
namespace {

// A varying value's identity is its trace's serial number above its node.
constexpr int node_bits = 24;
constexpr std::size_t largest_fixed_table = 1 << 14;

/// A slot's bits as the kernel reads them: a double, a float, or a pair of floats.
std::uint64_t encode(std::uint64_t bits, Type type) {
  if (type != Type::f32 && type != Type::ds) return bits;
  const auto value = std::bit_cast<double>(bits);
  const auto high = static_cast<float>(value);
  const float low = type == Type::ds && __builtin_isfinite(high) ? static_cast<float>(value - high) : 0.0F;
  return std::bit_cast<std::uint64_t>(std::array{high, low});
}

std::vector<char> reachable(const std::vector<Node>& nodes, const std::vector<NodeId>& outputs) {
  std::vector<char> live(nodes.size());
  std::vector<NodeId> pending;
  pending.reserve(nodes.size());
  const auto reach = [&](NodeId id) {
    if (id != no_node && !std::exchange(live[id], true)) pending.push_back(id);
  };
  std::ranges::for_each(outputs, reach);
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    std::ranges::for_each(nodes[id].operands, reach);
  }
  return live;
}

/// The first place of a hash table, from the node's own on, that is empty or whose node is accepted.
NodeId& probe(std::vector<NodeId>& table, const Node& node, const auto& accepts) {
  std::uint64_t hash = node.immediate ^ (std::uint64_t(node.op) << 8) ^ std::uint64_t(node.type);
  for (const NodeId id : node.operands) hash = ((hash ^ (hash >> 29)) + id) * 0x9e3779b97f4a7c15;
  for (hash >>= 32;; ++hash) {
    NodeId& place = table[hash & (table.size() - 1)];
    if (place == no_node || accepts(place)) return place;
  }
}

}  // namespace

std::uint64_t fresh_identity() {
  // Threads take numbers in batches: the reference back end makes one for every operation.
  constexpr std::uint64_t batch = 1 << 16;
  static std::atomic<std::uint64_t> next_batch = batch;
  thread_local std::uint64_t next = 0;
  if (next % batch == 0) next = next_batch.fetch_add(batch);
  return next++;
}

bool Access::unchanged(const Value& before, const Value& after) {
  if (before.kind_ != Value::Kind::literal || after.kind_ != Value::Kind::literal) {
    return before.same_as(after);
  }
  return before.sort_ == Value::Sort::real ? before.real_ == after.real_ : before.word_ == after.word_;
}

Tracer*& Tracer::current_or_null() {
  thread_local Tracer* tracer = nullptr;
  return tracer;
}

Tracer& Tracer::current() {
  if (!current_or_null()) fail<InternalError>("a varying value was used outside its trace");
  return *current_or_null();
}

Tracer::Tracer(Format requested_format)
    : requested(requested_format),
      outer_(std::exchange(current_or_null(), this)),
      serial_(fresh_identity() << node_bits) {
  constexpr std::size_t usual_nodes = 1024;
  nodes.reserve(usual_nodes);
  scopes_.reserve(usual_nodes);
  known_.assign(2 * usual_nodes, no_node);
}

Tracer::~Tracer() { current_or_null() = outer_; }

Type Tracer::type_for(const Value& value) const {
  const Value::Sort sort = Access::sort(value);
  if (sort == Value::Sort::real) return static_cast<Type>(format);
  return sort == Value::Sort::word ? Type::word : Type::mask;
}

bool Tracer::in_scope(NodeId id) const {
  return scopes_[id] == no_node || std::ranges::find(open_, scopes_[id]) != open_.end();
}

NodeId Tracer::rare_region() const {
  const auto found = std::ranges::find_if(open_, [&](NodeId id) {
    return nodes[id].op == Op::region && Frequency(nodes[id].immediate) == Frequency::rare;
  });
  return found == open_.end() ? no_node : *found;
}

NodeId Tracer::append(const Node& node) {
  if (nodes.size() >> node_bits) fail<Unsupported>("the kernel has more than 2^{} operations", node_bits);
  nodes.push_back(node);
  scopes_.push_back(node.is_leaf() || open_.empty() ? no_node : open_.back());
  return static_cast<NodeId>(nodes.size() - 1);
}

NodeId Tracer::add(const Node& node) {
  if (2 * nodes.size() >= known_.size()) grow_known();
  // Rare code computes afresh: a value kept for it would hold a register throughout the hot path.
  const NodeId earliest = node.is_leaf() ? no_node : rare_region();
  NodeId& found =
      probe(known_, node, [&](NodeId id) { return nodes[id] == node && id > earliest && in_scope(id); });
  return found != no_node ? found : found = append(node);
}

void Tracer::grow_known() {
  std::vector<NodeId> ids = std::exchange(known_, std::vector(2 * known_.size(), no_node));
  std::erase(ids, no_node);
  std::ranges::sort(ids);
  for (const NodeId id : ids) probe(known_, nodes[id], [](NodeId) { return false; }) = id;
}

void Tracer::bind(Value& value, NodeId id) const {
  Access::set_kind(value, Value::Kind::varying, serial_ | id);
}

NodeId Tracer::open(const Node& region) { return open_.emplace_back(append(region)); }

NodeId Tracer::close(NodeId again) {
  const NodeId region = open_.back();
  open_.pop_back();
  return append({Op::end, Type::none, {region, again, no_node}});
}

NodeId Tracer::convert(NodeId id, Type type) {
  if (nodes[id].type == type) return id;
  // Widening and narrowing back is the identity.
  if (nodes[id].op == Op::convert && nodes[id].type == Type::f64) return convert(nodes[id].operands[0], type);
  return add({Op::convert, type, {id, no_node, no_node}});
}

NodeId Tracer::literal(std::uint64_t bits, Type type) {
  // A GPU's fp64 instruction holds only the upper half of an immediate. The others cost two moves each, and
  // nothing as parameters. Rare code keeps them, so that the block stays small.
  if (type != Type::f64 || std::uint32_t(bits) == 0 || is_rare()) {
    return add({.op = Op::constant, .type = type, .immediate = bits});
  }
  const auto [entry, is_new] = literal_slots_.try_emplace(bits, no_node);
  if (is_new) {
    entry->second = append({.op = Op::slot, .type = type, .immediate = slots.size()});
    slots.push_back({.bits = bits, .literal = true});
  }
  return entry->second;
}

NodeId Tracer::slot(std::uint64_t identity, Type type, std::uint64_t bits) {
  for (auto level = overrides.rbegin(); level != overrides.rend(); ++level) {
    auto& ordinals = (*level)->ordinals;
    const std::size_t ordinal = ordinals.try_emplace({identity, type}, ordinals.size()).first->second;
    if (const std::optional<Word> varying = (*level)->bits(ordinal)) {
      return type == Type::word ? node(*varying) : node(from_bits(*varying), type);
    }
  }
  const auto [entry, is_new] = slot_nodes_.try_emplace({identity, type}, no_node);
  if (is_new) {
    entry->second = append({.op = Op::slot, .type = type, .immediate = slots.size()});
    slots.push_back({bits});
  }
  return entry->second;
}

NodeId Tracer::node(const Value& value, Type type) {
  if (value.is_varying()) {
    const std::uint64_t id = Access::identity(value) ^ serial_;
    if (id >= nodes.size()) fail<InternalError>("a varying value was used outside its trace");
    if (!in_scope(NodeId(id))) {
      fail<InternalError>("a value left its region or loop without being listed among the variables");
    }
    return convert(NodeId(id), type);
  }
  const std::uint64_t bits = Access::sort(value) == Value::Sort::real
                                 ? std::bit_cast<std::uint64_t>(static_cast<double>(Access::real(value)))
                                 : Access::word(value);
  return value.kind() == Value::Kind::literal ? literal(bits, type)
                                              : slot(Access::identity(value), type, bits);
}

std::array<NodeId, 2> Tracer::table_nodes(const Table& table) {
  const auto [entry, is_new] = tables_.try_emplace(table.storage().get());
  if (is_new) {
    const auto new_slot = [&](Slot content) {
      slots.push_back(std::move(content));
      return append({.op = Op::slot, .type = Type::word, .immediate = slots.size() - 1});
    };
    // A small table whose size is a power of two has that in the code. An index that has been masked to fit
    // it then needs no test.
    const bool fixed = table.size() <= largest_fixed_table && std::has_single_bit(table.size());
    entry->second = {
        new_slot({.bits = reinterpret_cast<std::uintptr_t>(table.storage().get()), .table = table}),
        fixed ? literal(table.size() - 1, Type::word)
              : new_slot({.bits = table.size() - 1, .literal = true})};
  }
  return entry->second;
}

Body Tracer::finish(int input_count, const std::vector<NodeId>& outputs) {
  const std::vector<char> live = reachable(nodes, outputs);
  std::vector<NodeId> renumbered(nodes.size());
  NodeId count = 0;
  for (std::size_t id = 0; id < nodes.size(); ++id) renumbered[id] = live[id] ? count++ : no_node;

  auto graph = std::make_shared<Graph>();
  graph->nodes.reserve(count);
  Parameters parameters;
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    if (!live[id]) continue;
    Node& node = graph->nodes.emplace_back(nodes[id]);
    for (NodeId& operand : node.operands) operand = operand == no_node ? no_node : renumbered[operand];
    if (node.op != Op::slot) continue;
    const Slot& content = slots[std::exchange(node.immediate, parameters.block.size())];
    if (content.table) parameters.tables.push_back({parameters.block.size(), *content.table});
    if (content.adjustable) parameters.adjustable.push_back(parameters.block.size());
    parameters.block.push_back(encode(content.bits, node.type));
  }
  if (parameters.block.empty()) parameters.block.push_back(0);
  for (const NodeId id : outputs) graph->outputs.push_back(renumbered[id]);
  graph->input_count = input_count;
  graph->slot_count = static_cast<int>(parameters.block.size());
  graph->functions = functions;
  graph->structure = std::to_string(input_count) + ":" + serialize(graph->nodes, graph->outputs);
  return {std::move(graph), std::move(parameters)};
}

}  // namespace warpsmith::emit
