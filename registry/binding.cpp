#include "registry/binding.h"

#include <algorithm>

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
    default:
      return "'" + argument.text + "'";
  }
}

/// Whether an address of this state space fits in 32 bits.
bool is_window(PtxType space) {
  return is_pointer(space) && space != PtxType::ptr && space != PtxType::ptr_global;
}

/// One attempt at one signature. Each step returns the operand's text, and the first misfit is remembered.
class Binder {
 public:
  Binder(std::string_view spelling, std::span<const Argument> arguments, Style style)
      : spelling_(spelling), opcode_(opcode_of(spelling)), arguments_(arguments), style_(style) {}

  /// How far it came before the first misfit.
  std::size_t progress() const { return progress_; }

  Binding bind(const Signature& signature, bool with_optional) {
    for (const Slot& slot : signature) {
      if (slot.optional && !with_optional) continue;
      if (slot.kind == Slot::Kind::rest) {
        while (next_ < arguments_.size()) operands_.push_back(as_given(take(), Slot::Role::source));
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
      progress_ = next_;
    }
    return {};
  }

  std::string misfit(const Argument& argument, std::string_view wanted) {
    return misfit(fmt::format("operand {} must be {}, not {}", next_, wanted, describe(argument)));
  }

  const Argument& take() {
    static const Argument nothing{.kind = Kind::sink};
    if (next_ < arguments_.size()) return arguments_[next_++];
    misfit(fmt::format("it needs more than {} operand{}", next_, next_ == 1 ? "" : "s"));
    return nothing;
  }

  bool next_is(Kind kind) const { return next_ < arguments_.size() && arguments_[next_].kind == kind; }

  // Registers.

  /// LLVM has no 8-bit registers. Most instructions take a wider one; the others get a temporary.
  std::string through_byte(const Port& port, const std::string& placeholder, bool written) {
    const bool exact =
        opcode_ == "mov" || has_modifier(spelling_, "e2m1x2") || has_modifier(spelling_, "bf16");
    if (bit_width(port.type) != 8 || !exact) return placeholder;
    const std::string byte = fmt::format("byte{}", bytes_++);
    if (written) {
      after_ += fmt::format(" cvt.u16.u8 {}, {};", placeholder, byte);
    } else {
      before_ += fmt::format("cvt.u8.u16 {}, {}; ", byte, placeholder);
    }
    return byte;
  }

  std::string output(const Port& port) {
    binding_.outputs.push_back(port);
    return through_byte(port, fmt::format("${}", binding_.outputs.size() - 1), true);
  }

  // Destinations come first, so the number of outputs is final by the time that an input is printed.
  std::string input(const Port& port) {
    binding_.inputs.push_back(port);
    return through_byte(port, fmt::format("${}", binding_.outputs.size() + registers_read_++), false);
  }

  std::string literal(PtxType type, std::uint64_t bits, const Number& number) {
    binding_.inputs.push_back({.type = type, .constant = bits, .in_text = true});
    if (!is_float(type) && number.kind == Number::Kind::integer) return number.text();
    return bit_width(type) == 32 ? fmt::format("0f{:08X}", bits) : fmt::format("0d{:016X}", bits);
  }

  /// The port for a value in a place of type `wanted`.
  Port fit(const Argument& value, PtxType wanted) {
    Port port{.type = wanted, .leaf = value.leaf, .given = value.type};
    const bool statement = style_ == Style::statement;
    const bool widens = statement && (opcode_ == "ld" || opcode_ == "ldu" || opcode_ == "st" ||
                                      opcode_ == "cvt" || opcode_ == "suld" || opcode_ == "sust");
    const bool narrows = statement && opcode_ == "mov" && is_window(value.type) && bit_width(wanted) == 32;
    if (value.kind != Kind::value) {
      misfit(value, fmt::format("a {} register", name(wanted)));
    } else if (widens && bit_width(value.type) > bit_width(wanted) &&
               (is_untyped(value.type) || is_untyped(wanted) ||
                (!is_float(value.type) && !is_float(wanted)))) {
      port.type = integer_type('b', bit_width(value.type));
    } else if (!narrows && !compatible(value.type, wanted)) {
      misfit(value, fmt::format("a {}-bit {}", bit_width(wanted), name(wanted)));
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

  std::string special(const Argument& argument, std::optional<PtxType> wanted) {
    const std::optional<SpecialRegister> known = special_register(argument.text);
    if (!known) return misfit(fmt::format("there is no special register '{}'", argument.text));
    binding_.special = argument.text;
    if (!wanted) return argument.text;
    if (opcode_ != "mov" && opcode_ != "cvt") return misfit("only mov and cvt read a special register");
    // Old PTX reads the low half of some.
    const bool legacy =
        style_ == Style::statement && bit_width(*wanted) < known->bits && *wanted != PtxType::pred;
    if (is_float(*wanted) || (bit_width(*wanted) != known->bits && !legacy)) {
      return misfit(fmt::format("{} is a {}-bit integer, not {}", argument.text, known->bits, name(*wanted)));
    }
    return argument.text;
  }

  std::string read(const Argument& argument, PtxType type, bool in_vector = false) {
    if (argument.kind == Kind::special) return special(argument, type);
    if (argument.kind == Kind::part && opcode_.starts_with('v')) {
      const std::string whole = read(argument.parts[0], type, true);
      return whole + selector(argument);
    }
    if (argument.kind == Kind::negated && type == PtxType::pred) {
      binding_.plain = false;
      return "!" + input(fit(argument.parts[0], type));
    }
    if (argument.kind != Kind::number) return input(fit(argument, type));
    const std::optional<std::uint64_t> bits = argument.number.encode(type);
    if (!bits) return misfit(argument, fmt::format("representable as {}", name(type)));
    // PTX has no literals of the other types, and takes few inside vectors.
    const bool writable = type == PtxType::f32 || type == PtxType::f64 ||
                          (is_integer(type) && bit_width(type) >= 16 && bit_width(type) <= 64);
    if (writable && !in_vector && opcode_ != "cvt") return literal(type, *bits, argument.number);
    return input({.type = type, .constant = *bits});
  }

  std::string write(const Argument& argument, PtxType type) {
    if (argument.kind == Kind::sink) {
      binding_.plain = false;
      return "_";
    }
    if (argument.kind == Kind::part && opcode_.starts_with('v')) {
      const std::string whole = write(argument.parts[0], type);
      return whole + selector(argument);
    }
    if (argument.kind != Kind::value || !argument.assignable) return misfit(argument, "a Variable");
    return output(fit(argument, type));
  }

  // Vectors and addresses.

  template <class Element>
  static std::string braced(std::size_t count, Element element) {
    std::string text = "{";
    for (std::size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ", ") + element(i);
    return text + "}";
  }

  /// The elements of a vector operand: one vector, or that many arguments.
  std::vector<const Argument*> elements(const Argument& first, int count) {
    std::vector<const Argument*> found;
    if (first.kind != Kind::vector) {
      found.push_back(&first);
      while (std::ssize(found) < count) found.push_back(&take());
    } else if (std::ssize(first.parts) != count) {
      misfit(first, fmt::format("a vector of {}", count));
    } else {
      for (const Argument& part : first.parts) found.push_back(&part);
    }
    return found;
  }

  std::string read_vector(const Argument& first, const Slot& slot, std::optional<PtxType> type = {}) {
    const auto parts = elements(first, slot.count);
    return braced(parts.size(), [&](std::size_t i) {
      return read(*parts[i], parts[i]->kind == Kind::value ? type.value_or(slot.type) : slot.type, true);
    });
  }

  std::string address(const Slot& slot) {
    const Argument& argument = take();
    const bool bracketed = argument.kind == Kind::address && argument.parts.size() == 1;
    const Argument& base = bracketed ? argument.parts[0] : argument;
    const auto offset = static_cast<std::int64_t>(bracketed ? argument.number.bits : 0);
    if (offset != static_cast<std::int32_t>(offset))
      return misfit("the offset of an address must fit in 32 bits");

    Port port{.type = base.type, .leaf = base.leaf, .offset = offset};
    if (base.kind == Kind::number && base.number.encode(slot.type)) {
      port = {.type = slot.type, .constant = *base.number.encode(slot.type), .offset = offset};
    } else if (slot.kind == Slot::Kind::location) {
      if (base.kind != Kind::value || !is_integer(base.type) ||
          bit_width(base.type) != bit_width(slot.type)) {
        return misfit(base, fmt::format("a {}-bit integer address", bit_width(slot.type)));
      }
    } else if (base.kind == Kind::value && is_pointer(base.type)) {
      // A block's own shared memory is part of its cluster's, at the same addresses.
      const bool contained = base.type == PtxType::ptr_shared && slot.type == PtxType::ptr_shared_cluster;
      if (!contained && base.type != slot.type && base.type != PtxType::ptr && slot.type != PtxType::ptr) {
        return misfit(base, fmt::format("a {}", name(slot.type)));
      }
      if (!contained) port.type = slot.type;
    } else if (base.kind != Kind::value || !is_integer(base.type) ||
               (bit_width(base.type) != 64 && (bit_width(base.type) != 32 || !is_window(slot.type)))) {
      return misfit(base, fmt::format("a {} or an integer as wide as its addresses", name(slot.type)));
    }
    if (slot.kind == Slot::Kind::pointer) port.space = slot.type;
    return bracket(input(port), offset);
  }

  static std::string bracket(const std::string& base, std::int64_t offset) {
    return offset == 0 ? fmt::format("[{}]", base) : fmt::format("[{}+{}]", base, offset);
  }

  std::string coordinates(const Slot& slot) {
    const Argument& first = take();
    const bool bracketed = first.kind == Kind::address && first.parts.size() > 1;
    const Argument& handle = bracketed ? first.parts[0] : first;
    Port port = fit(handle, PtxType::u64);
    if (is_pointer(handle.type)) port.space = port.type = PtxType::ptr;
    std::string text = "[" + input(port);
    if (bracketed && first.parts.size() > 2)
      text += ", " + input(fit(first.parts[1], PtxType::u64));  // A sampler.
    if (bracketed && first.parts.size() > 3) return misfit(first, "a handle and its coordinates");
    const Argument& vector = bracketed ? first.parts.back() : take();
    if (bracketed && vector.kind != Kind::vector && slot.count > 1) return misfit(vector, "a vector");
    // An array texture has an integer index beside its floating-point coordinates.
    return text + ", " + read_vector(vector, slot, slot.type == PtxType::f32 ? PtxType::b32 : slot.type) +
           "]";
  }

  // Whole operands.

  std::string source(const Slot& slot) {
    switch (slot.kind) {
      case Slot::Kind::pointer:
      case Slot::Kind::location:
        return address(slot);
      case Slot::Kind::coordinates:
        return coordinates(slot);
      case Slot::Kind::vector:
        return read_vector(take(), slot);
      case Slot::Kind::constant: {
        const Argument& argument = take();
        const Number& number = argument.number;
        if (argument.kind != Kind::number || number.kind != Number::Kind::integer ||
            !slot.allows(static_cast<std::int64_t>(number.bits))) {
          return misfit(argument,
                        fmt::format("a constant{}{}", slot.domain.empty() ? "" : " among ", slot.domain));
        }
        return literal(PtxType::s64, number.bits, number);
      }
      default:
        return next_is(Kind::vector) ? read_vector(take(), slot) : read(take(), slot.type);
    }
  }

  std::string destination(const Slot& slot) {
    if (slot.role == Slot::Role::both) return accumulator(slot);
    if (style_ == Style::expression) {
      if (slot.kind == Slot::Kind::sink) return "_";
      const auto fresh = [&](std::size_t) { return output({.type = slot.type}); };
      const std::string text = slot.kind == Slot::Kind::vector ? braced(slot.count, fresh) : fresh(0);
      return slot.predicate == Slot::Predicate::always ? text + "|" + output({.type = PtxType::pred}) : text;
    }
    const Argument& whole = take();
    const bool paired = whole.kind == Kind::pair && slot.predicate != Slot::Predicate::none;
    if (!paired && slot.predicate == Slot::Predicate::always) return misfit(whole, "a pair");
    const Argument& first = paired ? whole.parts[0] : whole;
    if (slot.kind == Slot::Kind::sink && first.kind != Kind::sink) return misfit(first, "a sink");
    std::string text;
    if (slot.kind == Slot::Kind::vector || first.kind == Kind::vector) {
      const auto parts = elements(first, slot.count);
      text = braced(parts.size(), [&](std::size_t i) { return write(*parts[i], slot.type); });
    } else {
      text = write(first, slot.type);
    }
    return paired ? text + "|" + write(whole.parts[1], PtxType::pred) : text;
  }

  /// Registers that are read and then written in place.
  std::string accumulator(const Slot& slot) {
    const auto parts = elements(take(), slot.count);
    return braced(parts.size(), [&](std::size_t i) {
      std::string text =
          style_ == Style::statement ? write(*parts[i], slot.type) : output({.type = slot.type});
      const std::size_t before = binding_.inputs.size();
      read(*parts[i], slot.type, true);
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
      case Kind::value:
        return written ? write(argument, argument.type) : input(fit(argument, argument.type));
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
        return special(argument, std::nullopt);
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
    for (const bool with_optional : {false, true}) {
      if (with_optional && std::ranges::none_of(signature, &Slot::optional)) continue;
      Binder binder(spelling, arguments, style);
      Binding binding = binder.bind(signature, with_optional);
      if (binding.error.empty()) return binding;
      if (closest.error.empty() || binder.progress() > furthest) {
        closest.error = binding.error;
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
