#include "registry/binding.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/fail.h"
#include "registry/text.h"

namespace warpsmith::registry {
namespace {

using Kind = Argument::Kind;

std::string describe(const Argument& argument) {
  switch (argument.kind) {
    case Kind::value:
      return fmt::format("a {}-bit {}", bit_width(argument.type), name(argument.type));
    case Kind::number:
      return "the number " + argument.number.text();
    case Kind::vector:
      return fmt::format("a vector of {}", argument.parts.size());
    case Kind::address:
      return "an address";
    case Kind::pair:
      return "a pair";
    case Kind::negated:
      return "a negation";
    case Kind::sink:
      return "a sink";
    case Kind::part:
      return "a part of a register";
    default:
      return "'" + argument.text + "'";
  }
}

/// Whether an address of this state space fits in 32 bits.
bool is_window(PtxType space) {
  return is_pointer(space) && space != PtxType::ptr && space != PtxType::ptr_global;
}

/// Whether ptxas takes the number, as it is written, for an operand.
bool is_literal_of(const Number& number, const Slot& slot) {
  const PtxType type = slot.type;
  if (type == PtxType::f32 && slot.exact_literal) return number.kind == Number::Kind::binary32;
  if (type == PtxType::f32 || type == PtxType::f64) return number.kind != Number::Kind::integer;
  return number.kind == Number::Kind::integer ||
         (!slot.integral && type == (number.kind == Number::Kind::binary32 ? PtxType::b32 : PtxType::b64));
}

bool is_in_domain(const Number& number, const Domain& domain) {
  if (domain.kind == Domain::Kind::fraction) {
    const auto value = std::bit_cast<double>(*number.encode(PtxType::f64));
    return value > 0 && value <= 1;
  }
  return number.kind != Number::Kind::integer || domain.contains(static_cast<std::int64_t>(number.bits));
}

/// One attempt at one signature. Each step returns the operand's text, and the first misfit is remembered.
class Binder {
 public:
  Binder(std::string_view spelling, std::span<const Argument> arguments, Style style)
      : spelling_(spelling), opcode_(opcode_of(spelling)), arguments_(arguments), style_(style) {}

  /// How far it came before the first misfit.
  std::size_t progress() const { return progress_; }

  /// Each bit of `given` tells whether one of the optional operands is there.
  Binding bind(const Signature& signature, unsigned given) {
    binding_.floor = signature.floor;
    for (std::span<const Slot> slots = signature.slots; !slots.empty();) {
      const Slot& slot = slots.front();
      const auto end =
          std::find_if(slots.begin() + 1, slots.end(), [](const Slot& next) { return !next.inside; });
      const std::span<const Slot> inside(slots.begin() + 1, end);
      slots = {end, slots.end()};
      if (slot.optional && (std::exchange(given, given >> 1) & 1) == 0) continue;
      if (slot.floor) binding_.floor = binding_.floor & Floor::parse(slot.floor);
      if (slot.kind == Slot::Kind::rest) {
        while (next_ < arguments_.size()) operands_.push_back(as_given(take(), Slot::Role::source));
      } else if (next_is(Kind::unknown) && as_written()) {
        take();
        previous_constant_.reset();
      } else if (slot.kind == Slot::Kind::handle) {
        operands_.push_back(handle(slot, inside));
      } else {
        operands_.push_back(slot.role == Slot::Role::source ? source(slot) : destination(slot));
      }
    }
    if (next_ < arguments_.size()) {
      misfit(
          fmt::format("it takes {} operand{} here, not {}", next_, next_ == 1 ? "" : "s", arguments_.size()));
    }
    return finish();
  }

  Binding bind_raw(std::size_t destinations) {
    while (next_ < arguments_.size()) {
      const Slot::Role role = next_ < destinations ? Slot::Role::destination : Slot::Role::source;
      operands_.push_back(as_given(take(), role));
    }
    return finish();
  }

 private:
  Binding finish() {
    std::string text(spelling_);
    for (std::size_t i = 0; i < operands_.size(); ++i) text += (i == 0 ? " " : ", ") + operands_[i];
    text += ';';
    binding_.text =
        bytes_ == 0 ? text : fmt::format("{{ .reg .b8 byte<{}>; {}{}{} }}", bytes_, before_, text, after_);
    return std::move(binding_);
  }

  std::string misfit(const std::string& reason) {
    if (binding_.error.empty()) {
      binding_.error = reason;
      progress_ = 2 * next_;
    }
    return {};
  }

  std::string misfit(const Argument& argument, std::string_view wanted) {
    return misfit(fmt::format("operand {} must be {}, not {}", next_, wanted, describe(argument)));
  }

  /// Counts for less than another misfit of the operand, since a form that takes its shape has more to say.
  void wrong_shape(const Argument& argument, std::string_view wanted) {
    const bool first = binding_.error.empty();
    misfit(argument, wanted);
    if (first) --progress_;
  }

  std::string mistyped(const Argument& value, PtxType type, std::string_view wanted) {
    if (binding_.error.empty() && value.kind == Kind::value)
      binding_.mistyped = {.type = type, .leaf = value.leaf, .given = value.type};
    return misfit(value, wanted);
  }

  bool as_written() const { return style_ == Style::written; }

  const Argument& take() {
    static const Argument nothing{.kind = Kind::sink};
    if (next_ < arguments_.size()) return arguments_[next_++];
    misfit(fmt::format("it needs more than {} operand{}", next_, next_ == 1 ? "" : "s"));
    return nothing;
  }

  bool next_is(Kind kind) const { return next_ < arguments_.size() && arguments_[next_].kind == kind; }

  // Registers.

  /// LLVM has no 8-bit registers. Where the instruction takes no wider one, it gets a temporary.
  std::string through_byte(const Port& port, const std::string& placeholder, bool written, bool takes_wider) {
    if (bit_width(port.type) != 8 || takes_wider) return placeholder;
    const std::string byte = fmt::format("byte{}", bytes_++);
    if (written) {
      after_ += fmt::format(" cvt.u16.u8 {}, {};", placeholder, byte);
    } else {
      before_ += fmt::format("cvt.u8.u16 {}, {}; ", byte, placeholder);
    }
    return byte;
  }

  std::string output(const Port& port, bool takes_wider) {
    binding_.outputs.push_back(port);
    return through_byte(port, fmt::format("${}", binding_.outputs.size() - 1), true, takes_wider);
  }

  // Destinations come first, so the number of outputs is final by the time that an input is printed.
  std::string input(const Port& port, bool takes_wider = true) {
    binding_.inputs.push_back(port);
    return through_byte(port, fmt::format("${}", binding_.outputs.size() + registers_read_++), false,
                        takes_wider);
  }

  std::string literal(PtxType type, std::uint64_t bits, const Number& number) {
    binding_.inputs.push_back({.type = type, .constant = bits, .in_text = true});
    if (!is_float(type) && number.kind == Number::Kind::integer) return number.text();
    return bit_width(type) == 32 ? fmt::format("0f{:08X}", bits) : fmt::format("0d{:016X}", bits);
  }

  /// The port for a value in a slot.
  Port fit(const Argument& value, const Slot& slot) {
    const PtxType wanted = slot.type;
    Port port{.type = wanted, .leaf = value.leaf, .given = value.type};
    if (value.kind == Kind::unknown && as_written()) return port;
    const bool statement = style_ != Style::expression;
    const bool narrows = statement && opcode_ == "mov" && is_window(value.type) && bit_width(wanted) == 32;
    // The builder's own registers are untyped, whatever their values hold.
    const bool needs_raw =
        as_written() && !is_untyped(value.type) &&
        (slot.raw || (slot.integral && is_float(value.type)) || (is_float(wanted) && value.type != wanted));
    if (value.kind != Kind::value) {
      misfit(value, fmt::format("a {} register", name(wanted)));
    } else if (!needs_raw && statement && slot.takes_wider && bit_width(value.type) > bit_width(wanted) &&
               bit_width(value.type) <= 64 &&
               (is_untyped(value.type) || is_untyped(wanted) ||
                (!is_float(value.type) && !is_float(wanted)))) {
      port.type = integer_type('b', bit_width(value.type));
    } else if (needs_raw || (!narrows && !compatible(value.type, wanted))) {
      mistyped(value, wanted, fmt::format("a {}-bit {}", bit_width(wanted), name(wanted)));
    }
    return port;
  }

  std::string selector(const Argument& part) {
    binding_.plain = false;
    if (part.text.empty() || part.text.find_first_not_of("bh01234567") != std::string::npos) {
      return misfit(part, "a selector such as b0 or h10");
    }
    return "." + part.text;
  }

  /// With no slot, nothing is known of the place where it stands.
  std::string special(const Argument& argument, const Slot* slot) {
    const std::optional<SpecialRegister> known = special_register(argument.text);
    if (!known) return misfit(fmt::format("there is no special register '{}'", argument.text));
    binding_.special = argument.text;
    if (!slot) return argument.text;
    const PtxType wanted = slot->type;
    if (!slot->takes_special) {
      return misfit("only mov, and cvt between integers, read a special register");
    }
    // Old PTX reads the low half of an index, and cvt that of any.
    const bool may_narrow =
        slot->takes_wider || argument.text.find("id.") != std::string::npos || argument.text == "%gridid";
    const bool narrows = style_ != Style::expression && may_narrow && bit_width(wanted) < known->bits &&
                         wanted != PtxType::pred;
    if (is_float(wanted) || (bit_width(wanted) != known->bits && !narrows)) {
      return misfit(fmt::format("{} is a {}-bit integer, not {}", argument.text, known->bits, name(wanted)));
    }
    return argument.text;
  }

  void check_constant(const Argument& argument, const Slot& slot) {
    const auto value = static_cast<std::int64_t>(argument.number.bits);
    if (!is_in_domain(argument.number, slot.domain)) {
      misfit(argument,
             fmt::format("a {}constant among {}", slot.kind == Slot::Kind::constant ? "" : "register, or a ",
                         slot.domain.text()));
    } else if (slot.bounded && previous_constant_ &&
               (slot.at_most ? value > *previous_constant_ : value < *previous_constant_)) {
      misfit(argument, fmt::format("at {} {}", slot.at_most ? "most" : "least", *previous_constant_));
    }
  }

  std::string number(const Argument& argument, const Slot& slot) {
    const PtxType type = slot.type;
    check_constant(argument, slot);
    if (as_written()) {
      if (!slot.takes_literal) return misfit(argument, fmt::format("a {} register", name(type)));
      if (!is_literal_of(argument.number, slot))
        return misfit(argument, fmt::format("a register or a literal of type {}", name(type)));
      return argument.number.text();
    }
    const std::optional<std::uint64_t> bits = argument.number.encode(type);
    if (!bits) return misfit(argument, fmt::format("representable as {}", name(type)));
    // ptxas takes few literals inside vectors.
    const bool writable = slot.takes_literal && slot.kind != Slot::Kind::vector && bit_width(type) >= 16 &&
                          bit_width(type) <= 64 &&
                          (is_float(type) || argument.number.kind == Number::Kind::integer);
    return writable ? literal(type, *bits, argument.number)
                    : input({.type = type, .constant = *bits}, slot.takes_wider);
  }

  std::string read(const Argument& argument, const Slot& slot) {
    if (argument.kind == Kind::special) return special(argument, &slot);
    if (argument.kind == Kind::number) return number(argument, slot);
    if (argument.kind == Kind::part && slot.takes_selector) {
      const std::string whole = input(fit(argument.parts[0], slot));
      return whole + selector(argument);
    }
    if (argument.kind == Kind::negated && slot.type == PtxType::pred) {
      binding_.plain = false;
      return "!" + input(fit(argument.parts[0], slot));
    }
    return input(fit(argument, slot), slot.takes_wider);
  }

  std::string write(const Argument& argument, const Slot& slot) {
    if (argument.kind == Kind::sink && slot.takes_sink) {
      binding_.plain = false;
      return "_";
    }
    const bool selected = argument.kind == Kind::part && slot.takes_selector;
    const Argument& whole = selected ? argument.parts[0] : argument;
    if (whole.kind != Kind::unknown && (whole.kind != Kind::value || !whole.assignable)) {
      return misfit(whole, as_written() ? "a register" : "a Variable");
    }
    const std::string text = output(fit(whole, slot), slot.takes_wider);
    return selected ? text + selector(argument) : text;
  }

  // Vectors and addresses.

  template <class Element>
  static std::string braced(std::size_t count, Element element) {
    std::string text = "{";
    for (std::size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ", ") + element(i);
    return text + "}";
  }

  /// The elements of a vector operand: one vector, or that many arguments.
  std::vector<const Argument*> elements(const Argument& first, const Slot& slot) {
    const int count = slot.count;
    std::vector<const Argument*> found;
    if (first.kind == Kind::unknown) return found;
    if (first.kind == Kind::vector && slot.kind == Slot::Kind::scalar && !slot.loose_braces) {
      wrong_shape(first, "a scalar");
    } else if (first.kind != Kind::vector && as_written() && (count > 1 || !slot.loose_braces)) {
      misfit(first, fmt::format("a vector of {}", count));
    } else if (first.kind != Kind::vector) {
      found.push_back(&first);
      while (std::ssize(found) < count) found.push_back(&take());
    } else if (std::ssize(first.parts) != count) {
      wrong_shape(first, fmt::format("a vector of {}", count));
    } else {
      for (const Argument& part : first.parts) found.push_back(&part);
    }
    // Wider registers must all be wider alike.
    const auto is_value = [](const Argument* part) { return part->kind == Kind::value; };
    const auto one = std::ranges::find_if(found, is_value);
    if (slot.takes_wider && std::ranges::any_of(found, [&](const Argument* part) {
          return is_value(part) && bit_width(part->type) != bit_width((*one)->type);
        })) {
      misfit(first, "a vector of registers of one width");
    }
    return found;
  }

  std::string read_vector(const Argument& first, Slot slot) {
    const auto parts = elements(first, slot);
    slot.kind = Slot::Kind::vector;
    return braced(parts.size(), [&](std::size_t i) {
      const bool layer = i == 0 && slot.layered && slot.type == PtxType::f32;
      if (i + 1 == parts.size() && slot.last_domain) slot.domain = *slot.last_domain;
      return read(*parts[i], layer ? Slot{.type = PtxType::u32} : slot);
    });
  }

  std::string address(const Slot& slot) {
    const Argument& argument = take();
    const bool bracketed = argument.kind == Kind::address && argument.parts.size() == 1;
    if (!bracketed && as_written()) return misfit(argument, "one address in brackets");
    const Argument& base = bracketed ? argument.parts[0] : argument;
    if (base.kind == Kind::unknown) return {};
    const auto offset = static_cast<std::int64_t>(bracketed ? argument.number.bits : 0);
    if (offset != static_cast<std::int32_t>(offset))
      return misfit("the offset of an address must fit in 32 bits");

    Port port{.type = base.type, .leaf = base.leaf, .offset = offset};
    if (base.kind == Kind::number && base.number.encode(slot.type)) {
      if (as_written() && slot.type != PtxType::ptr_local) {
        return misfit("only local memory has constant addresses");
      }
      port = {.type = slot.type, .constant = *base.number.encode(slot.type), .offset = offset};
    } else if (slot.kind == Slot::Kind::location) {
      if (base.kind != Kind::value || !is_integer(base.type) || bit_width(base.type) < 32 ||
          bit_width(base.type) > bit_width(slot.type) ||
          (as_written() && slot.raw && !is_untyped(base.type))) {
        return mistyped(base, slot.type, fmt::format("a {}-bit integer address", bit_width(slot.type)));
      }
    } else if (base.kind == Kind::value && is_pointer(base.type)) {
      // A block's own shared memory is part of its cluster's, at the same addresses.
      const bool contained = base.type == PtxType::ptr_shared && slot.type == PtxType::ptr_shared_cluster;
      if (!contained && base.type != slot.type && base.type != PtxType::ptr && slot.type != PtxType::ptr) {
        return misfit(base, fmt::format("a {}", name(slot.type)));
      }
      if (!contained) port.type = slot.type;
    } else if (base.kind != Kind::value || !is_integer(base.type) ||
               (bit_width(base.type) != 64 &&
                (bit_width(base.type) != 32 ||
                 !(is_window(slot.type) || (slot.takes_narrow && as_written()))))) {
      return mistyped(base, slot.type,
                      fmt::format("a {} or an integer as wide as its addresses", name(slot.type)));
    }
    if (slot.kind == Slot::Kind::pointer) port.space = slot.type;
    return bracket(input(port), offset);
  }

  static std::string bracket(const std::string& base, std::int64_t offset) {
    return offset == 0 ? fmt::format("[{}]", base) : fmt::format("[{}+{}]", base, offset);
  }

  /// [handle, …], given as one address or as its parts one by one.
  std::string handle(const Slot& slot, std::span<const Slot> inside) {
    if (!next_is(Kind::address))
      return as_written() ? misfit(take(), "an address") : handle_parts(slot, inside, false);
    const Argument& whole = take();
    const auto outer = std::pair(std::exchange(arguments_, whole.parts), std::exchange(next_, 0));
    const bool failed_before = !binding_.error.empty();
    // A texture may have a sampler of its own.
    const bool sampler = (opcode_ == "tex" || opcode_ == "tld4") && whole.parts.size() == 3;
    std::string text = handle_parts(slot, inside, sampler);
    if (next_ < arguments_.size() || whole.number.bits != 0) misfit("there is too much");
    std::tie(arguments_, next_) = outer;
    if (!failed_before && !binding_.error.empty()) {
      binding_.error = fmt::format("in the brackets of operand {}, {}", next_, binding_.error);
      progress_ = 2 * next_;
    }
    return text;
  }

  std::string handle_parts(const Slot& slot, std::span<const Slot> inside, bool with_sampler) {
    const Argument& first = take();
    Port port = fit(first, slot);
    if (is_pointer(first.type)) port.space = port.type = PtxType::ptr;
    std::string text = "[" + input(port);
    if (with_sampler) text += ", " + input(fit(take(), slot));
    for (const Slot& part : inside) text += ", " + source(part);
    return text + "]";
  }

  // Whole operands.

  std::string source(const Slot& slot) {
    if (slot.kind == Slot::Kind::pointer || slot.kind == Slot::Kind::location) return address(slot);
    const Argument& argument = take();
    const bool integer = argument.kind == Kind::number && argument.number.kind == Number::Kind::integer;
    std::string text;
    if (slot.kind != Slot::Kind::constant) {
      const bool vector = slot.kind == Slot::Kind::vector || argument.kind == Kind::vector;
      text = vector ? read_vector(argument, slot) : read(argument, slot);
    } else if (integer) {
      check_constant(argument, slot);
      text = literal(PtxType::s64, argument.number.bits, argument.number);
    } else {
      const std::string domain = slot.domain.text();
      misfit(argument, domain.empty() ? "a constant" : "a constant among " + domain);
    }
    previous_constant_ = integer ? std::optional<std::int64_t>(argument.number.bits) : std::nullopt;
    return text;
  }

  std::string destination(const Slot& slot) {
    if (slot.role == Slot::Role::both) return accumulator(slot);
    if (style_ == Style::expression) {
      if (slot.kind == Slot::Kind::sink) return "_";
      const auto fresh = [&](std::size_t) { return output({.type = slot.type}, slot.takes_wider); };
      const std::string text = slot.kind == Slot::Kind::vector ? braced(slot.count, fresh) : fresh(0);
      return slot.predicate == Slot::Presence::always ? text + "|" + output({.type = PtxType::pred}, false)
                                                      : text;
    }
    const Argument& whole = take();
    const bool paired = whole.kind == Kind::pair && slot.predicate != Slot::Presence::never;
    if (!paired && slot.predicate == Slot::Presence::always) return misfit(whole, "a pair");
    const Argument& first = paired ? whole.parts[0] : whole;
    const auto is_sink = [](const Argument* part) { return part->kind == Kind::sink; };
    if (slot.kind == Slot::Kind::sink) {
      binding_.plain = false;
      return is_sink(&first) ? "_" : misfit(first, "a sink");
    }
    // Some register must be left to tell the type of a vector, and a load must load something.
    const bool lone_sink =
        is_sink(&first) && !slot.loose_braces && (slot.kind == Slot::Kind::scalar || opcode_ == "atom");
    std::string text;
    if (!lone_sink && (slot.kind == Slot::Kind::vector || first.kind == Kind::vector || is_sink(&first))) {
      const auto parts = elements(first, slot);
      if (!parts.empty() && std::ranges::all_of(parts, is_sink))
        misfit("some element of the destination must be a register");
      text = braced(parts.size(), [&](std::size_t i) { return write(*parts[i], slot); });
    } else {
      text = write(first, slot);
    }
    if (!paired) return text;
    return text + "|" +
           write(whole.parts[1],
                 {.type = PtxType::pred,
                  .takes_sink = slot.takes_sink && slot.type == PtxType::pred && !is_sink(&first)});
  }

  /// Registers that are read and then written in place.
  std::string accumulator(const Slot& slot) {
    const auto parts = elements(take(), slot);
    return braced(parts.size(), [&](std::size_t i) {
      std::string text =
          style_ == Style::expression ? output({.type = slot.type}, false) : write(*parts[i], slot);
      const std::size_t before = binding_.inputs.size();
      read(*parts[i], slot);
      if (binding_.inputs.size() > before) binding_.inputs.back().tied = static_cast<int>(i);
      return text;
    });
  }

  /// An operand of which nothing is known.
  std::string as_given(const Argument& argument, Slot::Role role) {
    const auto part = [&](std::size_t i) { return as_given(argument.parts[i], role); };
    const bool written = role == Slot::Role::destination;
    const bool writable = argument.kind != Kind::number && argument.kind != Kind::special &&
                          argument.kind != Kind::address && argument.kind != Kind::negated;
    if (written && !writable) return misfit(argument, "a Variable");
    binding_.plain = false;
    switch (argument.kind) {
      case Kind::value: {
        const Slot slot{.type = argument.type, .takes_wider = true};
        return written ? write(argument, slot) : input(fit(argument, slot));
      }
      case Kind::number: {
        const Number::Kind kind = argument.number.kind;
        const PtxType type = kind == Number::Kind::binary32   ? PtxType::f32
                             : kind == Number::Kind::binary64 ? PtxType::f64
                                                              : PtxType::s64;
        return literal(type, argument.number.bits, argument.number);
      }
      case Kind::vector:
        return braced(argument.parts.size(), part);
      case Kind::address: {
        const std::string list = braced(argument.parts.size(), part);
        return bracket(list.substr(1, list.size() - 2), static_cast<std::int64_t>(argument.number.bits));
      }
      case Kind::pair: {
        const std::string first = part(0);
        return first + "|" + part(1);
      }
      case Kind::negated:
        return "!" + part(0);
      case Kind::special:
        return special(argument, nullptr);
      case Kind::part:
        return part(0) + selector(argument);
      default:
        return "_";
    }
  }

  std::string_view spelling_;
  std::string_view opcode_;
  std::span<const Argument> arguments_;
  Style style_;
  std::size_t next_ = 0;
  std::size_t progress_ = 0;
  std::size_t registers_read_ = 0;
  std::optional<std::int64_t> previous_constant_;
  std::vector<std::string> operands_;
  int bytes_ = 0;
  std::string before_;
  std::string after_;
  Binding binding_;
};

}  // namespace

Binding bind(std::string_view spelling, std::span<const Signature> signatures,
             std::span<const Argument> arguments, Style style) {
  Binding closest;
  std::size_t furthest = 0;
  for (const Signature& signature : signatures) {
    for (unsigned given = 0; given < 1U << std::ranges::count_if(signature.slots, &Slot::optional); ++given) {
      Binder binder(spelling, arguments, style);
      Binding binding = binder.bind(signature, given);
      if (binding.error.empty()) return binding;
      if (closest.error.empty() || binder.progress() > furthest) {
        closest.error = binding.error;
        closest.mistyped = binding.mistyped;
        furthest = binder.progress();
      }
    }
  }
  return closest;
}

Binding bind_raw(std::string_view spelling, std::span<const Argument> destinations,
                 std::span<const Argument> sources) {
  std::vector<Argument> all(destinations.begin(), destinations.end());
  all.insert(all.end(), sources.begin(), sources.end());
  return Binder(spelling, all, Style::statement).bind_raw(destinations.size());
}

char constraint_of(PtxType type) {
  if (type == PtxType::f32) return 'f';
  if (type == PtxType::f64) return 'd';
  const int bits = bit_width(type);
  return bits == 1 ? 'b' : bits <= 16 ? 'h' : bits == 32 ? 'r' : bits == 64 ? 'l' : 'q';
}

}  // namespace warpsmith::registry
