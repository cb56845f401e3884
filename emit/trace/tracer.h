// Records the operations on varying values. Private to emit/ and to what assembles kernels.
#pragma once

#include <map>
#include <memory_resource>
#include <optional>

#include "emit/trace/body.h"
#include "emit/trace/graph.h"

namespace warpsmith::emit {

/// The inside of a Value.
struct Access {
  static Value::Sort sort(const Value& value) { return value.sort_; }
  static std::uint64_t identity(const Value& value) { return value.identity_; }
  static Quad real(const Value& value) { return value.real_; }
  static std::uint64_t word(const Value& value) { return value.word_; }
  static void set_kind(Value& value, Value::Kind kind, std::uint64_t identity) {
    value.kind_ = kind;
    value.identity_ = identity;
  }
  /// Whether a variable still holds what it held.
  static bool unchanged(const Value& before, const Value& after);
};

/// Lets the cases of a dispatch that share code read the slots in which they differ from a table.
struct SlotOverride {
  /// Given how many distinct slots were met before this one, its bits, if they differ between cases.
  std::function<std::optional<Word>(std::size_t ordinal)> bits;
  std::map<std::pair<std::uint64_t, Type>, std::size_t> ordinals = {};
};

/// The thread's current trace, for as long as it lives.
class Tracer {
 public:
  explicit Tracer(Format requested);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  static Tracer*& current_or_null();
  static Tracer& current();

  /// The type of a value of this sort under the present format.
  Type type_for(const Value& value) const;
  /// The node that holds the value as the given type, converting or declaring a slot as needed.
  NodeId node(const Value& value, Type type);
  NodeId node(const Value& value) { return node(value, type_for(value)); }
  /// The slots of a table's address and last index.
  std::array<NodeId, 2> table_nodes(const Table& table);

  /// Adds a node, or finds an equal one that is in scope.
  NodeId add(const Node& node);
  /// Adds a node that is never shared.
  NodeId append(const Node& node);
  /// Makes the value stand for the node.
  void bind(Value& value, NodeId id) const;
  template <class Result>
  Result make(const Node& node) {
    Result result;
    bind(result, add(node));
    return result;
  }

  /// Nodes added between these belong to the region or loop.
  NodeId open(const Node& region);
  NodeId close(NodeId again = no_node);

  bool is_rare() const { return all_rare || rare_region() != no_node; }

  /// Drops what the outputs do not need, and lays out the parameter block.
  Body finish(int input_count, const std::vector<NodeId>& outputs);

  struct Slot {
    std::uint64_t bits;  ///< Of a double or a word.
    bool literal = false;
    bool adjustable = false;  ///< The same for every kernel of this structure and these tables.
    std::optional<Table> table = {};
  };

  const Format requested;
  Format format = Format::fp64;
  MathLibrary library = MathLibrary::native;
  /// For a trace of something that goes inside a rare region.
  bool all_rare = false;
  std::vector<Node> nodes;
  std::vector<Slot> slots;
  std::set<std::string> functions;
  std::vector<SlotOverride*> overrides;

 private:
  /// Doubles the room in `known_`.
  void grow_known();
  NodeId slot(std::uint64_t identity, Type type, std::uint64_t bits);
  NodeId literal(std::uint64_t bits, Type type);
  NodeId convert(NodeId id, Type type);
  bool in_scope(NodeId id) const;
  /// The outermost rare region that is open, if any.
  NodeId rare_region() const;

  Tracer* const outer_;
  const std::uint64_t serial_;
  std::vector<NodeId> scopes_;  ///< For each node, its region or loop.
  std::vector<NodeId> open_;
  /// The nodes that may be shared, as a hash table with linear probing. Of equal nodes, the earlier comes
  /// first.
  std::vector<NodeId> known_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::map<std::pair<std::uint64_t, Type>, NodeId> slot_nodes_{&arena_};
  std::pmr::map<std::uint64_t, NodeId> literal_slots_{&arena_};
  std::map<const void*, std::array<NodeId, 2>> tables_;
};

/// A number that no other uniform or trace in the process has.
std::uint64_t fresh_identity();

/// The general form of `when` and `when_rarely`.
void region(Frequency frequency, const Mask& condition, const Variables& variables,
            const std::function<void()>& body);

}  // namespace warpsmith::emit
