// A thread transforms two points, to hide latency. Which two depends on the layout, so that the threads of a
// warp always touch neighbouring bytes with accesses as wide as can be:
//
//   separate arrays  two points that follow each other, which one access of each array moves;
//   anything else    two points that lie a warp apart, each moved run by run.
#include "emit/entry/gpu_columns.h"

#include <algorithm>

#include "base/fail.h"
#include "emit/builder/compile.h"

namespace warpsmith::emit {
namespace {

using builder::Operand;
using builder::Variable;
using Register = builder::Value;
using Registers = std::vector<Register>;
using enum builder::Type;

constexpr int warp_size = 32;

builder::Type type_of(const Run& run) {
  return run.type == Column::Type::f64 ? f64 : run.type == Column::Type::f32 ? f32 : s32;
}

builder::Type unsigned_type(int bytes) { return bytes == 8 ? u64 : bytes == 4 ? u32 : bytes == 2 ? u16 : u8; }

/// The arguments that follow the block: each run's stride unless it is dense, and its scales and offsets.
template <class Stride, class Scaling>
void for_each_extra(std::span<const Run> runs, const Stride& stride, const Scaling& scaling) {
  for (const Run& run : runs) {
    if (!run.dense) stride(run.columns[0]);
    for (int i = 0; i < run.width; ++i) {
      if (run.scaled[i]) scaling(run.columns[i]);
    }
  }
}

class ColumnKernel {
 public:
  ColumnKernel(const builder::Module& module, const Body& body, const ColumnLayout& layout, int points)
      : body_(body), runs_(layout.runs(body)), points_(points) {
    const auto is_input = [&](const Run& run) { return run.columns[0] < body.input_count(); };
    inputs_ = std::span(runs_).first(std::ranges::count_if(runs_, is_input));
    outputs_ = std::span(runs_).subspan(inputs_.size());
    declare(module);
    const auto is_array = [](const Run& run) {
      return run.width == 1 && run.dense && run.access == run.bytes();
    };
    std::ranges::all_of(runs_, is_array) ? points_in_a_row() : points_a_warp_apart();
  }

 private:
  struct Arguments {
    Register address, stride, scale, offset;
  };
  /// The stored numbers of each of a thread's points, by column.
  using Numbers = std::vector<Registers>;

  void declare(const builder::Module& module) {
    std::vector<builder::Parameter> parameters = {u64};
    parameters.insert(parameters.end(), runs_.size(), ptr_global);
    parameters.push_back(builder::Parameter::block(8 * body_.parameters.block.size(), 8));
    for_each_extra(
        runs_, [&](int) { parameters.emplace_back(s64); },
        [&](int) { parameters.insert(parameters.end(), 2, f64); });
    kernel_ = module.kernel(KernelOptions::entry, parameters);

    std::size_t position = 0;
    const auto next = [&] { return kernel_.parameter(position++); };
    count_ = next();
    arguments_.resize(body_.input_count() + body_.output_count());
    for (const Run& run : runs_) arguments_[run.columns[0]].address = next();
    block_ = next();
    for_each_extra(
        runs_, [&](int column) { arguments_[column].stride = next(); },
        [&](int column) {
          arguments_[column].scale = next();
          arguments_[column].offset = next();
        });
  }

  Register thread() const {
    const Register first = kernel_.special("%ctaid.x").to(u64);
    const Register size = kernel_.special("%ntid.x").to(u64);
    return first * size + kernel_.special("%tid.x").to(u64);
  }

  Register address(const Run& run, const Register& point) const {
    const Arguments& given = arguments_[run.columns[0]];
    return given.address + (run.dense ? point * run.bytes() : point * given.stride);
  }

  /// A body's registers leave room for too few warps to hide the latency of memory. So each thread asks for
  /// the inputs of a block that starts a little later, which then finds them in the L2 cache. That needs a
  /// cache of some tens of megabytes. This gives the distance in points, or 0.
  std::int64_t prefetch_distance() const {
    const int architecture = kernel_.target().number();
    const bool large_cache = architecture == 80 || architecture >= 89;
    const bool scattered = std::ranges::count(inputs_, false, &Run::dense) > 1;
    return points_ == 1 || !large_cache || scattered ? 0 : 3 << 16;
  }

  Register is_followed_by(const Register& point, std::int64_t others) const {
    return point.as(s64) < count_.as(s64) - others;
  }

  void prefetch(const Register& point) const {
    const std::int64_t ahead = prefetch_distance();
    if (ahead == 0) return;
    for (const Run& run : inputs_) {
      const Register here = address(run, point);
      kernel_.ptx("prefetch.global.L2", run.dense ? Operand::address(here, ahead * run.bytes())
                                                  : here + arguments_[run.columns[0]].stride * ahead);
    }
  }

  void prefetch_short_of_the_end(const Register& point) const {
    if (const std::int64_t ahead = prefetch_distance())
      kernel_.when(is_followed_by(point, ahead), [&] { prefetch(point); });
  }

  /// Fills in the outputs' numbers from the inputs'.
  void transform(Numbers& numbers) const {
    Registers coordinates(points_ * body_.input_count());
    for (int point = 0; point < points_; ++point) {
      for (const Run& run : inputs_) {
        for (int i = 0; i < run.width; ++i) {
          coordinates[point * body_.input_count() + run.columns[i]] =
              decode(run, i, numbers[point][run.columns[i]]);
        }
      }
    }
    const Registers results = builder::run_body(kernel_, body_, block_, coordinates);
    for (int point = 0; point < points_; ++point) {
      for (const Run& run : outputs_) {
        for (int i = 0; i < run.width; ++i) {
          const int output = run.columns[i] - body_.input_count();
          numbers[point][run.columns[i]] = encode(run, i, results[point * body_.output_count() + output]);
        }
      }
    }
  }

  Register decode(const Run& run, int i, const Register& number) const {
    const Arguments& given = arguments_[run.columns[i]];
    Register value = number.to(f64);
    if (run.scaled[i]) value = value * given.scale + given.offset;
    if (run.type != Column::Type::i32) return value;
    return select(number == Column::no_value, std::numeric_limits<double>::quiet_NaN(), value);
  }

  Register encode(const Run& run, int i, Register value) const {
    const Arguments& given = arguments_[run.columns[i]];
    if (run.scaled[i]) value = (value - given.offset) / given.scale;
    if (run.type != Column::Type::i32) return value.to(type_of(run));
    // The conversion saturates, so whatever is too low becomes no_value by itself.
    const Register nearest = kernel_.ptx("cvt.rni.s32.f64", value);
    return select(value < 0x1p31 - 0.5, nearest, Column::no_value);
  }

  /// Reads `count` numbers that follow each other, in accesses of `access` bytes.
  Registers load(const Run& run, const Register& from, int count, int access) const {
    const int size = run.element_bytes();
    Registers numbers;
    for (int at = 0; at < count * size; at += std::max(size, access)) {
      if (access > size) {
        const std::string spelling = fmt::format("ld.global.v{}.{}", access / size, name(type_of(run)));
        std::ranges::copy(kernel_.ptx(spelling, from + at), std::back_inserter(numbers));
      } else if (access == size) {
        numbers.push_back(kernel_.load(type_of(run), from + at));
      } else {
        Register bits = kernel_.constant(unsigned_type(size), 0);
        for (int byte = 0; byte < size; byte += access) {
          bits = bits | kernel_.load(unsigned_type(access), from + (at + byte)).to(bits.type()) << 8 * byte;
        }
        numbers.push_back(bits.as(type_of(run)));
      }
    }
    return numbers;
  }

  void store(const Run& run, const Register& to, const Registers& numbers, int access) const {
    const int size = run.element_bytes();
    for (int at = 0; at < std::ssize(numbers) * size; at += access) {
      const auto first = numbers.begin() + at / size;
      if (access > size) {
        const std::string spelling = fmt::format("st.global.v{}.{}", access / size, name(type_of(run)));
        kernel_.ptx(spelling, to + at, Registers(first, first + access / size));
      } else if (access == size) {
        kernel_.store(to + at, *first);
      } else {
        kernel_.store(to + at, (first->as(unsigned_type(size)) >> 8 * (at % size)).to(unsigned_type(access)));
      }
    }
  }

  /// One access moves both points where every array is aligned for that, and the end is too far off to need
  /// any further test: a kernel near the speed of memory is short of issue slots. Otherwise the points move
  /// one by one, and a thread with no second point does its first twice.
  void points_in_a_row() const {
    const Register index = thread(), first = index * points_;
    // An index of 32 bits gives an address in one instruction. Later threads count as misaligned.
    const Register short_index = index.to(u32).to(u64);
    Register misalignment = (index >> 32).to(u32);
    for (const Run& run : runs_) {
      misalignment =
          misalignment | (arguments_[run.columns[0]].address.as(u64).to(u32) & (2 * run.bytes() - 1));
    }
    const Register together =
        is_followed_by(short_index * points_, std::max<std::int64_t>(prefetch_distance(), 1)) &
        (misalignment == 0);
    const auto either_way = [&](const std::function<void()>& wide, const std::function<void()>& narrow) {
      points_ == 1 ? narrow() : kernel_.when(together, wide, narrow);
    };
    const auto place = [&](const Run& run, int point) {
      return point == 0 ? address(run, first)
                        : address(run, first) + select(is_followed_by(first, 1), run.bytes(), 0);
    };

    std::vector<std::vector<Variable>> loaded(points_);
    for (std::vector<Variable>& point : loaded) {
      for (const Run& run : inputs_) point.push_back(kernel_.variable(type_of(run)));
    }
    either_way(
        [&] {
          prefetch(short_index * points_);
          for (const Run& run : inputs_) {
            const Registers both = load(run, address(run, short_index * points_), 2, 2 * run.bytes());
            for (int point = 0; point < 2; ++point) loaded[point][run.columns[0]].set(both[point]);
          }
        },
        [&] {
          kernel_.when(first >= count_, [&] { kernel_.ret(); });
          prefetch_short_of_the_end(first);
          for (const Run& run : inputs_) {
            for (int point = 0; point < points_; ++point) {
              loaded[point][run.columns[0]].set(kernel_.load(type_of(run), place(run, point)));
            }
          }
        });
    Numbers numbers(points_, Registers(arguments_.size()));
    for (int point = 0; point < points_; ++point) std::ranges::copy(loaded[point], numbers[point].begin());

    transform(numbers);
    either_way(
        [&] {
          for (const Run& run : outputs_) {
            const int column = run.columns[0];
            store(run, address(run, short_index * points_), {numbers[0][column], numbers[1][column]},
                  2 * run.bytes());
          }
        },
        [&] {
          for (const Run& run : outputs_) {
            for (int point = 0; point < points_; ++point) {
              kernel_.store(place(run, point), numbers[point][run.columns[0]]);
            }
          }
        });
  }

  /// The threads of a warp stay together. One whose point is past the end transforms the warp's first point,
  /// and stores nothing.
  void points_a_warp_apart() const {
    const Register index = thread(), lane = index & (warp_size - 1), start = (index - lane) * points_;
    kernel_.when(start < count_, [&] {
      Numbers numbers(points_, Registers(arguments_.size()));
      const auto position = [&](int point) { return start + lane + point * warp_size; };
      prefetch_short_of_the_end(start + lane * points_);
      for (int point = 0; point < points_; ++point) {
        const Register source = select(position(point) < count_, position(point), start);
        for (const Run& run : inputs_) {
          const Registers loaded = load(run, address(run, source), run.width, run.access);
          for (int i = 0; i < run.width; ++i) numbers[point][run.columns[i]] = loaded[i];
        }
      }

      transform(numbers);
      for (const Run& run : outputs_) {
        if (run.dense && run.element_bytes() <= run.access && run.access < run.bytes()) {
          store_through_shared_memory(run, numbers, start, lane);
          continue;
        }
        for (int point = 0; point < points_; ++point) {
          Registers stored;
          for (int i = 0; i < run.width; ++i) stored.push_back(numbers[point][run.columns[i]]);
          kernel_.when(position(point) < count_,
                       [&] { store(run, address(run, position(point)), stored, run.access); });
        }
      }
    });
  }

  /// For rows such as x, y, z, which take several stores: each of those would write a part of every sector.
  /// The warp lays its rows out in shared memory instead, and stores whole sectors.
  void store_through_shared_memory(const Run& run, const Numbers& numbers, const Register& start,
                                   const Register& lane) const {
    const builder::Type type = type_of(run);
    const Register own = lane.to(u32), warp = kernel_.special("%tid.x") - own;
    const Register rows =
        kernel_.shared(std::size_t{KernelOptions::threads_per_block} * points_ * run.bytes()) +
        warp * (points_ * run.bytes());
    for (int point = 0; point < points_; ++point) {
      const Register row = rows + (own + point * warp_size) * run.bytes();
      for (int i = 0; i < run.width; ++i) kernel_.store(row.element(type, i), numbers[point][run.columns[i]]);
    }
    kernel_.ptx("bar.warp.sync", 0xffffffffU);
    const Register from = rows.element(type, own), to = address(run, start).element(type, lane);
    const Register left = ((count_ - start) * run.width - lane).as(s64);
    for (int first = 0; first < points_ * run.width * warp_size; first += warp_size) {
      const Register number = kernel_.load(type, from.element(type, first));
      kernel_.when(left > first, [&] { kernel_.store(to.element(type, first), number); });
    }
  }

  const Body& body_;
  const std::vector<Run> runs_;
  std::span<const Run> inputs_, outputs_;
  const int points_;
  builder::Function kernel_;
  Register count_, block_;
  std::vector<Arguments> arguments_;
};

}  // namespace

std::string device_code(const Body& body, const Target& target, const ColumnLayout& layout,
                        const KernelOptions& options) {
  if (options.points_per_thread != 1 && options.points_per_thread != 2) fail("a thread takes 1 or 2 points");
  const builder::Module module(target);
  const ColumnKernel kernel(module, body, layout, options.points_per_thread);
  return builder::compile(module,
                          {.link_libdevice = options.link_libdevice,
                           .light_optimization = true,
                           .stage = options.llvm_ir ? NvptxOptions::Stage::llvm : NvptxOptions::Stage::ptx});
}

KernelArguments kernel_arguments(const ColumnLayout& layout, std::span<const Column> columns,
                                 const std::size_t& count, const void* block) {
  KernelArguments arguments{&count};
  std::size_t next = 1;
  const auto add = [&](const void* argument) { arguments.at(next++) = argument; };
  if (layout.is_plain()) {
    for (const Column& column : columns) add(static_cast<const void*>(&column.address));
  }
  for (const Run& run : layout.special_runs())
    add(static_cast<const void*>(&columns[run.columns[0]].address));
  add(block);
  for_each_extra(
      layout.special_runs(), [&](int column) { add(&columns[column].stride); },
      [&](int column) {
        add(&columns[column].scale);
        add(&columns[column].offset);
      });
  return arguments;
}

}  // namespace warpsmith::emit
