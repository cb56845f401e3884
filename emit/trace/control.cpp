#include "emit/trace/control.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "emit/trace/tracer.h"

namespace warpsmith::emit {
namespace {

constexpr std::size_t most_compared_groups = 4;

std::vector<Value> values_of(const Variables& variables) { return {variables.begin(), variables.end()}; }

std::vector<NodeId> nodes_of(Tracer& tracer, const std::vector<Value>& values) {
  std::vector<NodeId> nodes(values.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i] = tracer.node(values[i]);
  return nodes;
}

/// The node of each variable that no longer holds its earlier value, else no_node.
std::vector<NodeId> changed_nodes(Tracer& tracer, const std::vector<Value>& before,
                                  const Variables& variables) {
  std::vector<NodeId> nodes(variables.size(), no_node);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!Access::unchanged(before[i], variables[i])) nodes[i] = tracer.node(variables[i]);
  }
  return nodes;
}

/// One case of a dispatch, traced on its own.
struct Case {
  std::string structure;
  std::vector<std::uint64_t> numbers = {};
  /// Kept alive, because the structure names them by address.
  std::vector<Table> tables = {};
};

Case trace_case(const Variables& variables, const std::function<void()>& body) {
  const Tracer& outer = Tracer::current();
  const std::vector<Value> original = values_of(variables);
  Tracer tracer(outer.requested);
  tracer.format = outer.format;
  tracer.library = outer.library;
  tracer.all_rare = outer.is_rare();
  for (Value& variable : variables) {
    if (variable.is_varying()) tracer.bind(variable, tracer.append({Op::input, tracer.type_for(variable)}));
  }
  const std::vector<Value> inputs = values_of(variables);
  body();
  const std::vector<NodeId> outputs = changed_nodes(tracer, inputs, variables);
  Case result{serialize(tracer.nodes, outputs)};
  for (const Tracer::Slot& slot : tracer.slots) {
    if (slot.literal || slot.table) {
      result.structure += std::to_string(slot.bits) + ",";
    } else {
      result.numbers.push_back(slot.bits);
    }
    if (slot.table) result.tables.push_back(*slot.table);
  }
  for (std::size_t i = 0; i < original.size(); ++i) variables[i].get() = original[i];
  return result;
}

/// Traces the first of the members, reading each number in which they differ by the point's index.
void trace_group(const std::vector<Case>& cases, const std::vector<int>& members, const Word& index,
                 const Variables& variables, const std::function<void(int)>& body) {
  const std::vector<std::uint64_t>& first = cases[members[0]].numbers;
  // With sizes that are powers of two, the masked index needs no test against the end of the table.
  const std::size_t height = std::bit_ceil(cases.size());
  std::vector<std::int64_t> columns;
  std::map<std::size_t, std::size_t> column_starts;
  for (std::size_t n = 0; n < first.size(); ++n) {
    if (std::ranges::all_of(members, [&](int member) { return cases[member].numbers[n] == first[n]; }))
      continue;
    const std::size_t start = column_starts[n] = columns.size();
    // A point of another group may be computed alongside and dropped. Zeros would send it down the slow paths
    // of division.
    columns.resize(start + height, std::int64_t(first[n]));
    for (const int member : members) columns[start + member] = std::int64_t(cases[member].numbers[n]);
  }
  if (columns.empty()) return body(members[0]);

  columns.resize(std::bit_ceil(columns.size()));
  const Table table(std::move(columns));
  const Word row = index & (height - 1);
  SlotOverride differences{[&](std::size_t ordinal) -> std::optional<Word> {
    const auto start = column_starts.find(ordinal);
    if (start == column_starts.end()) return std::nullopt;
    return table.word(row + start->second);
  }};
  Tracer& tracer = Tracer::current();
  const std::vector<Value> before = values_of(variables);
  tracer.overrides.push_back(&differences);
  body(members[0]);
  // A variable that was set to a uniform must become a node while the table still applies.
  const std::vector<NodeId> after = changed_nodes(tracer, before, variables);
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i] != no_node) tracer.bind(variables[i], after[i]);
  }
  tracer.overrides.pop_back();
}

}  // namespace

void region(Frequency frequency, const Mask& condition, const Variables& variables,
            const std::function<void()>& body) {
  if (!condition.is_varying()) {
    if (condition) body();
    return;
  }
  Tracer& tracer = Tracer::current();
  const std::vector<Value> before = values_of(variables);
  const std::vector<NodeId> outside = nodes_of(tracer, before);
  tracer.open({Op::region, Type::none, {tracer.node(condition), no_node, no_node}, std::uint64_t(frequency)});
  body();
  const std::vector<NodeId> inside = changed_nodes(tracer, before, variables);
  const NodeId end = tracer.close();
  for (std::size_t i = 0; i < inside.size(); ++i) {
    if (inside[i] == no_node) continue;
    tracer.bind(variables[i],
                tracer.append({Op::result, tracer.type_for(before[i]), {end, inside[i], outside[i]}}));
  }
}

void when(const Mask& condition, const Variables& variables, const std::function<void()>& body) {
  region(Frequency::usual, condition, variables, body);
}

void when_rarely(const Mask& condition, const Variables& variables, const std::function<void()>& body) {
  region(Frequency::rare, condition, variables, body);
}

Real unspecified() {
  if (!tracing()) return not_a_number;
  return Tracer::current().make<Real>({.op = Op::constant, .type = Type::f64, .immediate = unspecified_bits});
}

Mask iterate(int limit, const Variables& variables, const std::function<Mask()>& body) {
  if (!tracing()) {
    for (int round = 1; body(); ++round) {
      if (round >= limit) return true;
    }
    return false;
  }
  Tracer& tracer = Tracer::current();
  const std::vector<Value> before = values_of(variables);
  std::vector<NodeId> carried = nodes_of(tracer, before);
  const NodeId loop = tracer.open({.op = Op::loop, .type = Type::none, .immediate = std::uint64_t(limit)});
  for (std::size_t i = 0; i < before.size(); ++i) {
    carried[i] = tracer.append({Op::carried, tracer.type_for(before[i]), {loop, carried[i], no_node}});
    tracer.bind(variables[i], carried[i]);
  }
  const Mask again = body();
  for (std::size_t i = 0; i < before.size(); ++i) {
    const NodeId next = tracer.node(variables[i]);
    tracer.nodes[carried[i]].operands[2] = next;
  }
  const NodeId end = tracer.close(tracer.node(again));
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Node node = tracer.nodes[carried[i]];
    if (node.operands[2] == carried[i]) {
      variables[i].get() = before[i];
    } else {
      tracer.bind(variables[i], tracer.append({Op::result, node.type, {end, carried[i], no_node}}));
    }
  }
  return tracer.make<Mask>({Op::unfinished, Type::mask, {end, no_node, no_node}});
}

void dispatch(const Word& index, int count, const Variables& variables, const std::function<void(int)>& body,
              int usual) {
  if (!index.is_varying()) {
    if (index.value() < std::uint64_t(count)) body(static_cast<int>(index.value()));
    return;
  }
  std::vector<Case> cases;
  std::vector<std::vector<int>> groups;
  // The first member of each case's group. The entries after those are for every index outside the cases.
  std::vector<std::int64_t> leaders(std::bit_ceil(count + 1U), -1);
  for (int i = 0; i < count; ++i) {
    cases.push_back(trace_case(variables, [&] { body(i); }));
    const auto same = std::ranges::find_if(groups, [&](const std::vector<int>& group) {
      return cases[group[0]].structure == cases[i].structure;
    });
    std::vector<int>& group = same == groups.end() ? groups.emplace_back() : *same;
    group.push_back(i);
    leaders[i] = group[0];
  }
  // The first group may need no blend with the others, so it should be the one that does most of the work.
  std::ranges::stable_sort(groups, std::greater(), [&](const std::vector<int>& group) {
    return group[0] < usual ? cases[group[0]].structure.size() : 0;
  });
  // The body may assign the index too.
  const Word chosen = index;  // NOLINT(performance-unnecessary-copy-initialization)
  const Table leader_table(std::move(leaders));
  const auto is_shared = [](const std::vector<int>& group) { return group.size() > 1; };
  const auto is_member = [&](const std::vector<int>& group) {
    if (!is_shared(group)) return chosen == group[0];
    if (std::ranges::count_if(groups, is_shared) > 1 || groups.size() > most_compared_groups)
      return leader_table.word(chosen) == group[0];
    // What is in none of the other groups needs no table.
    Mask member = (chosen >= 0) & (chosen < count);
    for (const std::vector<int>& other : groups) {
      if (!is_shared(other)) member &= chosen != other[0];
    }
    return member;
  };
  for (const std::vector<int>& group : groups) {
    region(group[0] < usual ? Frequency::usual : Frequency::fallback, is_member(group), variables,
           [&] { trace_group(cases, group, chosen, variables, body); });
  }
}

Real adjustable(double value) {
  Real result = Real::uniform(value);
  if (!tracing()) return result;
  Tracer& tracer = Tracer::current();
  tracer.bind(result, tracer.node(result, Type::f64));
  tracer.slots.back().adjustable = true;
  return result;
}

bool tracing() { return Tracer::current_or_null() != nullptr; }

Format requested_format() { return tracing() ? Tracer::current().requested : Format::fp64; }

UseFormat::UseFormat(Format format)
    : previous_(tracing() ? std::exchange(Tracer::current().format, format) : format) {}

UseFormat::~UseFormat() {
  if (Tracer* tracer = Tracer::current_or_null()) tracer->format = previous_;
}

UseMath::UseMath(MathLibrary library)
    : previous_(tracing() ? std::exchange(Tracer::current().library, library) : library) {}

UseMath::~UseMath() {
  if (Tracer* tracer = Tracer::current_or_null()) tracer->library = previous_;
}

Untraced::Untraced() : suspended_(std::exchange(Tracer::current_or_null(), nullptr)) {}

Untraced::~Untraced() { Tracer::current_or_null() = suspended_; }

}  // namespace warpsmith::emit
