// The words in which the records of warpsmith/detail/forms.inc describe operands, behaviour and rules.
#pragma once

#include <initializer_list>

#include "registry/behaviour.h"
#include "registry/modifiers.h"

namespace warpsmith::registry::notation {

using enum PtxType;

// Operands. A bare type, such as u32, is a source: a register of that type, or a constant. A bare b32 is
// a mask, a descriptor or the like, and so no floating-point number.

/// A slot, with what it takes from the modifiers of a spelling.
struct Pattern {
  using Complete = void (*)(const Modifiers&, Slot&);

  constexpr Pattern(PtxType type) : slot{.type = type, .integral = type != f32} {}
  constexpr Pattern(Slot slot, Complete complete = nullptr) : slot(slot), complete(complete) {}
  /// Several operands that have a name of their own.
  template <std::size_t size>
  constexpr Pattern(const Pattern (&named)[size]) : group(named), group_size(size) {}

  Slot slot;
  int type_index = -1;  ///< Which of the spelling's types it has, if any.
  Complete complete = nullptr;
  const char* only_with = nullptr;
  const Pattern* group = nullptr;
  std::size_t group_size = 0;
};

constexpr Pattern nth_type(int index) {
  Pattern pattern = Slot();
  pattern.type_index = index;
  return pattern;
}

/// The first, second and third type among the modifiers, and a type twice as wide as the first.
constexpr Pattern T = nth_type(0);
constexpr Pattern U = nth_type(1);
constexpr Pattern V = nth_type(2);
constexpr Pattern wide(Slot(), [](const Modifiers& modifiers, Slot& slot) {
  slot.type = integer_type(name(modifiers.type(0).carrier)[0], 2 * modifiers.type(0).bits);
});

/// A function that sets one field of a pattern's slot.
template <class Field>
constexpr auto setting(Field Slot::* field, Field value) {
  return [=](Pattern pattern) {
    pattern.slot.*field = value;
    return pattern;
  };
}

constexpr auto out = setting(&Slot::role, Slot::Role::destination);
constexpr auto in_out = setting(&Slot::role, Slot::Role::both);
constexpr auto optional = setting(&Slot::optional, true);
/// It must be a register; and further, an untyped one.
constexpr auto reg = setting(&Slot::takes_literal, false);
constexpr auto raw = setting(&Slot::raw, true);
constexpr auto or_wider = setting(&Slot::takes_wider, true);
constexpr auto or_sink = setting(&Slot::takes_sink, true);
constexpr auto or_special = setting(&Slot::takes_special, true);
/// A destination d|p.
constexpr auto and_predicate = setting(&Slot::predicate, Slot::Presence::always);
constexpr auto maybe_predicate = setting(&Slot::predicate, Slot::Presence::optional);
/// It may have a selector, as in r.b0.
constexpr auto or_part = setting(&Slot::takes_selector, true);
/// It stands in the brackets of the handle before it.
constexpr auto inside = setting(&Slot::inside, true);
constexpr auto loose = setting(&Slot::loose_braces, true);

/// It is present when one of these modifiers is.
constexpr Pattern with(const char* modifiers, Pattern pattern) {
  pattern.only_with = modifiers;
  return pattern;
}
/// Giving it raises the floor.
constexpr Pattern needing(const char* floor, Pattern pattern) {
  return setting(&Slot::floor, floor)(pattern);
}

constexpr Pattern vector(Pattern element, int count) {
  element.slot.kind = Slot::Kind::vector;
  element.slot.count = count;
  element.slot.integral = false;
  return element;
}
/// A vector whose length follows from the modifiers.
constexpr Pattern vector(Pattern element, Pattern::Complete set_count) {
  element.complete = set_count;
  return vector(element, 1);
}
/// A vector with `.v2`, `.v4` or `.v8`, and else a scalar.
constexpr Pattern lanes(Pattern element) {
  return vector(element, [](const Modifiers& modifiers, Slot& slot) {
    slot.count = modifiers.lanes();
    if (slot.count == 1) slot.kind = Slot::Kind::scalar;
  });
}

constexpr std::int64_t unlimited = Domain().high;

/// A register, or a constant among low, low + step, …, high.
constexpr Pattern within(Pattern pattern, std::int64_t low, std::int64_t high, std::int64_t step = 1) {
  return setting(&Slot::domain, Domain{low, high, step})(pattern);
}
/// The same among low, 2 low, 4 low, …, high.
constexpr Pattern doubling(Pattern pattern, std::int64_t low, std::int64_t high) {
  return setting(&Slot::domain, Domain{low, high, 1, Domain::Kind::doublings})(pattern);
}
/// As a constant, it is no less, or no more, than the constant before it.
constexpr auto at_least_previous = setting(&Slot::bounded, true);
constexpr Pattern at_most_previous(Pattern pattern) {
  return setting(&Slot::at_most, true)(at_least_previous(pattern));
}
constexpr Pattern fraction = Slot{.type = f32, .domain = {.kind = Domain::Kind::fraction}};

/// Operands that cannot be registers.
constexpr Pattern any_constant = Slot{.kind = Slot::Kind::constant};
constexpr Pattern constant(std::int64_t low, std::int64_t high, std::int64_t step = 1) {
  return within(any_constant, low, high, step);
}
constexpr Pattern constant(std::int64_t only) { return constant(only, only); }
constexpr Pattern sign = constant(-1, 1, 2);

/// `_`, where nothing else may stand.
constexpr Pattern sink = Slot{.role = Slot::Role::destination, .kind = Slot::Kind::sink};
/// Anything more, unchecked: the labels and functions of control flow.
constexpr Pattern rest = Slot{.kind = Slot::Kind::rest};

template <std::size_t index>
constexpr Pattern nth_address(Slot{.kind = Slot::Kind::pointer}, [](const Modifiers& modifiers, Slot& slot) {
  slot.type = modifiers.space(index).value_or(b64);
  if (!modifiers.space(index)) slot.kind = Slot::Kind::location;
});
/// [a] in the first or the second state space among the modifiers, which is generic if there is none.
constexpr Pattern address = nth_address<0>;
constexpr Pattern second_address = nth_address<1>;
/// The same for an instruction that only ever means shared memory.
constexpr Pattern shared_address = setting(&Slot::takes_narrow, true)(address);
/// [a] in tensor memory.
constexpr Pattern tensor_memory = Slot{.kind = Slot::Kind::location, .type = b32, .raw = true};
/// [h, …] of a tensor map, texture or surface, and of an endpoint of the fabric.
constexpr Pattern handle = Slot{.kind = Slot::Kind::handle, .type = u64};
constexpr Pattern endpoint = Slot{.kind = Slot::Kind::handle, .type = b32, .integral = true};

/// A vector with an element for each dimension, and `more` further ones.
template <int more = 0>
constexpr Pattern per_dimension(Pattern element) {
  return vector(element,
                [](const Modifiers& modifiers, Slot& slot) { slot.count = modifiers.dimensions() + more; });
}
constexpr Pattern tensor_coordinates = inside(vector(s32, [](const Modifiers& modifiers, Slot& slot) {
  slot.count = modifiers.has("tile::gather4|tile::scatter4") ? 5 : modifiers.dimensions();
  if (modifiers.has("<new_shape>")) slot.domain = {0, 0};
}));
/// Offsets and gradients in a texture: three dimensions take four elements.
constexpr Pattern texture_vector(Pattern element) {
  return vector(element, [](const Modifiers& modifiers, Slot& slot) {
    slot.count = modifiers.has("3d|cube|acube") ? 4 : modifiers.dimensions();
  });
}
/// Coordinates also hold the layer of an array, and the sample.
constexpr Pattern texture_coordinates(Pattern element) {
  return inside(loose(vector(element, [](const Modifiers& modifiers, Slot& slot) {
    slot.count = modifiers.has("1d") ? 1 : modifiers.has("2d|a1d") ? 2 : 4;
    slot.layered = modifiers.has("a1d|a2d|acube");
  })));
}

/// The registers in which a thread holds its share of matrix A, B, C or D.
template <char matrix>
constexpr Pattern fragment =
    vector(b32, [](const Modifiers& modifiers, Slot& slot) { modifiers.size_fragment(matrix, slot); });
constexpr Pattern A = fragment<'A'>;
constexpr Pattern B = fragment<'B'>;
constexpr Pattern C = fragment<'C'>;
constexpr Pattern D = fragment<'D'>;
/// The registers that ldmatrix, stmatrix, tcgen05.ld and tcgen05.st move.
constexpr Pattern tiles = vector(reg(b32), [](const Modifiers& modifiers, Slot& slot) {
  slot.count = modifiers.repeats() * (modifiers.has("16x256b") ? 4 : modifiers.has("16x128b|m16n16") ? 2 : 1);
});

/// Which bytes of a register hold the scales of a block, and which of `threads` threads supplies them.
template <int threads>
constexpr Pattern scale_selectors = vector(u16, [](const Modifiers& modifiers, Slot& slot) {
  const int scales = modifiers.has("scale_vec::4X") ? 4 : modifiers.has("kind::mxf8f6f4") ? 1 : 2;
  slot.count = 2;
  slot.domain = {0, 4 - scales, scales};
  slot.last_domain = {0, threads - 1};
});

/// Sparse vectors: all the elements, those that are kept, and their indices.
constexpr Pattern dense_data = vector(reg(b32), [](const Modifiers& modifiers, Slot& slot) {
  modifiers.size_packed(
      modifiers.has("spcompress") ? 64 : modifiers.dense_elements() * modifiers.type(0).bits, slot);
});
constexpr Pattern kept_data = vector(reg(b32), [](const Modifiers& modifiers, Slot& slot) {
  modifiers.size_packed(modifiers.has("tcgen05")      ? 16
                        : modifiers.has("spcompress") ? 32
                                                      : modifiers.kept_elements() * modifiers.type(0).bits,
                        slot);
});
constexpr Pattern kept_indices = vector(reg(b32), [](const Modifiers& modifiers, Slot& slot) {
  const int indices = modifiers.has("spcompress") ? 32 / modifiers.type(0).bits : modifiers.kept_elements();
  modifiers.size_packed(modifiers.has("tcgen05") ? 1 : indices * (modifiers.has("b2") ? 2 : 4), slot);
});

// Behaviours.

constexpr Behaviour computes;
constexpr Behaviour moves = computes.on(Unit::move);
constexpr Behaviour approximates = computes.on(Unit::special);
constexpr Behaviour multiplies = computes.on(Unit::tensor).together();
constexpr Behaviour acts{Action::acts, Unit::control};
constexpr Behaviour exchanges = acts.on(Unit::sync).together();
constexpr Behaviour reads_constant{Action::reads_constant, Unit::memory};
constexpr Behaviour hints{Action::hints, Unit::memory};
constexpr Behaviour reads{Action::reads, Unit::memory};
constexpr Behaviour writes{Action::writes, Unit::memory};
constexpr Behaviour updates{Action::updates, Unit::memory};
constexpr Behaviour starts{Action::starts, Unit::memory};
constexpr Behaviour enqueues{Action::enqueues, Unit::memory};
constexpr Behaviour prepares{Action::prepares, Unit::sync};
constexpr Behaviour fences{Action::fences, Unit::sync};
constexpr Behaviour synchronizes{Action::synchronizes, Unit::sync};
constexpr Behaviour branches{Action::branches, Unit::control};
constexpr Behaviour calls{Action::calls, Unit::control, true};
constexpr Behaviour controls{Action::controls, Unit::control};

// Rules. A spelling's floor is what satisfies all the rules that apply to it.

struct Rule {
  constexpr explicit Rule(const char* floor) : floor(floor) {}
  /// Several rules that have a name of their own.
  template <std::size_t size>
  constexpr Rule(const Rule (&named)[size]) : group(named), group_size(size) {}

  /// It applies only if one of these modifiers is present. Up to three such conditions must all hold.
  constexpr Rule with(const char* modifiers) const {
    Rule rule = *this;
    rule.present[!present[0] ? 0 : !present[1] ? 1 : 2] = modifiers;
    return rule;
  }
  constexpr Rule without(const char* modifiers) const {
    Rule rule = *this;
    rule.absent = modifiers;
    return rule;
  }

  const char* floor = "";  ///< As Floor::parse reads it; empty for a combination that no target takes.
  std::array<const char*, 3> present = {};
  const char* absent = nullptr;
  const Rule* group = nullptr;
  std::size_t group_size = 0;
};

constexpr Rule since(const char* floor) { return Rule(floor); }
/// These do not go together.
constexpr Rule never(const char* one, const char* other, const char* third = nullptr) {
  return Rule("").with(one).with(other).with(third);
}
/// The first needs one of the second.
constexpr Rule implies(const char* one, const char* other) { return Rule("").with(one).without(other); }

struct Form {
  const char* spellings;
  std::initializer_list<Pattern> operands;
  Behaviour behaviour;
  std::initializer_list<Rule> rules = {};
};

}  // namespace warpsmith::registry::notation
