#include "runtime/fingerprint/kernels.h"

#include <algorithm>

#include "warpsmith/builder.h"

namespace warpsmith::runtime::hashing {
namespace {

using namespace builder;
using Limbs = std::vector<Value>;

constexpr std::size_t limb_count = std::tuple_size_v<Digest>;

struct Built {
  using Word = Value;
  Function kernel;

  Word constant(std::uint64_t value) const { return kernel.constant(Type::u64, value); }
  static Word select(const Value& condition, const Word& yes, const Word& no) {
    return builder::select(condition, yes, no);
  }
  static Word rotate_right(const Word& word, int bits) { return word >> bits | word << (64 - bits); }
};

/// Registers that carry several words round a loop.
class Words {
 public:
  Words(const Function& kernel, std::span<const std::uint64_t> initial) {
    for (const std::uint64_t word : initial) words_.push_back(kernel.variable(Type::u64, word));
  }
  std::vector<Value> get() const { return {words_.begin(), words_.end()}; }
  void set(std::span<const Value> values) const {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i].set(values[i]);
  }

 private:
  std::vector<Variable> words_;
};

/// An array of 256-bit values. Neighbouring values are `item_step` words apart, and their limbs `limb_step`.
struct LimbArray {
  Value base;
  std::size_t item_step = limb_count, limb_step = 1;

  Value limb(const Value& item, std::size_t index) const {
    return base.element(Type::u64, item * item_step + index * limb_step);
  }
  Limbs load(const Value& item) const {
    Limbs limbs(limb_count);
    for (std::size_t i = 0; i < limb_count; ++i) limbs[i] = base.function().load(Type::u64, limb(item, i));
    return limbs;
  }
  void store(const Value& item, const Limbs& limbs) const {
    for (std::size_t i = 0; i < limb_count; ++i) base.function().store(limb(item, i), limbs[i]);
  }
};

/// The frame that all the kernels share.
class SummingKernel {
 public:
  SummingKernel(const Target& target, std::size_t inputs) : module_(target) {
    std::vector<Parameter> parameters{Type::u64, Type::u64};
    parameters.resize(first_input + inputs, Type::ptr_global);
    kernel = module_.kernel(kernel_entry, parameters, {.max_threads = {max_threads_per_block}});
  }

  Value input(std::size_t index) const { return kernel.parameter(first_input + index); }

  /// The words that come before record `item` in its message.
  std::vector<Value> prefix(const Framing& framing, const Value& item) const {
    std::vector<Value> words{kernel.constant(Type::u64, framing.header())};
    if (framing.ordered) words.push_back(kernel.parameter(1) + item);
    return words;
  }

  std::string ptx(const std::function<Limbs(const Value& item)>& value_of) const {
    const Value count = kernel.parameter(0), each = kernel.parameter(2), partials = kernel.parameter(3);
    const auto special = [&](const char* name) { return kernel.special(name).to(Type::u64); };
    const Value thread = special("%tid.x"), threads = special("%ntid.x"), block = special("%ctaid.x");

    const Words sum(kernel, Digest{});
    kernel.for_range(block * threads + thread, count, special("%nctaid.x") * threads, [&](const Value& item) {
      const Limbs value = value_of(item);
      kernel.when(each.as(Type::u64) != 0, [&] { LimbArray{each}.store(item, value); });
      sum.set(add_limbs(sum.get(), value).limbs);
    });
    sum_over_block(sum, thread, threads);
    kernel.when(thread == 0, [&] { LimbArray{partials}.store(block, sum.get()); });
    return module_.ptx();
  }

  Function kernel;

 private:
  static constexpr std::size_t first_input = 4;

  /// A tree: at each level the upper half hands its sums to the lower. Every cell is written once, before the
  /// barrier that precedes its only read. Thread 0 ends with the total.
  void sum_over_block(const Words& sum, const Value& thread, const Value& threads) const {
    const LimbArray shared{kernel.shared(max_threads_per_block * sizeof(Digest)), 1, max_threads_per_block};
    const Variable half = kernel.variable(Type::u64, threads >> 1);
    kernel.loop_while([&] { return half != 0; },
                      [&] {
                        kernel.when((thread >= half) & (thread < half + half),
                                    [&] { shared.store(thread, sum.get()); });
                        kernel.ptx("bar.sync", 0);
                        kernel.when(thread < half,
                                    [&] { sum.set(add_limbs(sum.get(), shared.load(thread + half)).limbs); });
                        half.set(half >> 1);
                      });
  }

  Module module_;
};

Value load_word(const Value& column, ElementType type, const Value& row) {
  constexpr std::array stored{Type::s8,  Type::s16, Type::s32, Type::s64, Type::u8,
                              Type::u16, Type::u32, Type::u64, Type::u64};
  const Type element = stored.at(static_cast<std::size_t>(type));
  return column.function().load(element, column.element(element, row)).to(Type::u64);
}

}  // namespace

// The length is known here, so the optimizer drops the additions of the padding.
std::string rows_ptx(const Target& target, const Framing& framing, std::span<const ElementType> columns) {
  const SummingKernel frame(target, columns.size());
  const Built machine{frame.kernel};
  return frame.ptx([&](const Value& row) {
    std::vector<Value> message = frame.prefix(framing, row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      message.push_back(framing.canonical(machine, load_word(frame.input(i), columns[i], row)));
    }
    State<Built> state;
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = machine.constant(initial_state[i]);
    for (std::size_t done = 0; done < message.size();) {
      Block<Built> block;
      for (Value& word : block) word = done < message.size() ? message[done++] : machine.constant(0);
      compress(machine, state, block, machine.constant(8 * done),
               machine.constant(done == message.size() ? all_ones : 0));
    }
    return Limbs(state.begin(), state.begin() + limb_count);
  });
}

std::string records_ptx(const Target& target, const Framing& framing) {
  const SummingKernel frame(target, 3);
  const Function& kernel = frame.kernel;
  const Built machine{kernel};
  return frame.ptx([&](const Value& record) {
    const std::vector<Value> prefix = frame.prefix(framing, record);
    const Value offset = load_word(frame.input(1), ElementType::u64, record);
    const Value length = load_word(frame.input(2), ElementType::u64, record);
    const Value words = length + prefix.size();

    const Words carried(kernel, initial_state);
    kernel.for_range(machine.constant(0), words, block_words, [&](const Value& first) {
      Block<Built> block;
      for (std::size_t i = 0; i < block_words; ++i) {
        // Within the prefix this wraps round to a number beyond any length.
        const Value index = first + i - prefix.size();
        const Variable word = kernel.variable(Type::u64, 0);
        kernel.when(index < length, [&] {
          word.set(framing.canonical(machine, load_word(frame.input(0), ElementType::u64, offset + index)));
        });
        block[i] = i < prefix.size() ? select(first == 0, prefix[i], word) : word.get();
      }
      State<Built> state;
      std::ranges::copy(carried.get(), state.begin());
      const Value last = first + block_words >= words;
      compress(machine, state, block, select(last, words, first + block_words) * 8,
               select(last, machine.constant(all_ones), 0));
      carried.set(state);
    });
    Limbs hash = carried.get();
    hash.resize(limb_count);
    return hash;
  });
}

std::string sum_ptx(const Target& target) {
  const SummingKernel frame(target, 1);
  return frame.ptx([&](const Value& item) { return LimbArray{frame.input(0)}.load(item); });
}

}  // namespace warpsmith::runtime::hashing
