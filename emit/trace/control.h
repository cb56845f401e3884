// Control flow of portable code. There is no general `if`: these forms mean the same on GPU threads, on
// vector lanes and in the reference, and no point's result can depend on another's.
//
// Each form lists the variables that its body assigns. Any other value made in a body must not leave it.
#pragma once

#include <climits>
#include <functional>
#include <vector>

#include "emit/trace/real.h"

namespace warpsmith::emit {

using Variables = std::vector<std::reference_wrapper<Value>>;

/// A guarded region: where `condition` holds the variables take the values that `body` gives them, and
/// elsewhere they keep their own. The work is skipped when no point of a warp or vector needs it.
///
///     when(abs(x) > limit, {y, failed}, [&] { y = ...; failed = ...; });
void when(const Mask& condition, const Variables& variables, const std::function<void()>& body);

/// The same for a condition that seldom holds. The code is emitted once instead of once for each of the
/// points that a thread interleaves, and does not count as the hot path.
void when_rarely(const Mask& condition, const Variables& variables, const std::function<void()>& body);

/// For a variable that a region is about to assign, if its other points will never use it. They are then left
/// with any number, which saves keeping their own.
Real unspecified();

/// Masked iteration: runs `body` at least once and at most `limit` times. The body returns whether the point
/// needs another round; a point that says no keeps that round's values. Phrase it so that NaN says no.
/// Returns the points that still wanted more at the limit.
Mask iterate(int limit, const Variables& variables, const std::function<Mask()>& body);

/// Runs `body(index)` for each point; an index outside [0, count) changes nothing. Cases that trace to the
/// same structure share their code and read the numbers in which they differ from a table. The body is
/// traced more than once, and may read no varying value other than the variables. The first cases had best be
/// the commonest: code that none of the first `usual` shares is off the hot path.
void dispatch(const Word& index, int count, const Variables& variables, const std::function<void(int)>& body,
              int usual = INT_MAX);

enum class Format : std::uint8_t { fp64, fp32, ds };
enum class MathLibrary : std::uint8_t { native, own };

/// A parameter from which nothing is worked out when planning, so that its slot can take another number
/// without a new trace. Outside a trace it is a uniform.
Real adjustable(double value);

/// Whether this thread is recording a kernel.
bool tracing();

/// Sets the arithmetic of what is traced until the end of the scope; operands are converted as needed. The
/// default is fp64. Double-single has no native library and always uses ours.
class UseFormat {
 public:
  explicit UseFormat(Format format);
  UseFormat(const UseFormat&) = delete;
  UseFormat& operator=(const UseFormat&) = delete;
  ~UseFormat();

 private:
  Format previous_;
};

/// The format that the user asked for, which applies to the cores of projections.
Format requested_format();

/// Sets the library behind math.h until the end of the scope. The default is native.
class UseMath {
 public:
  explicit UseMath(MathLibrary library);
  UseMath(const UseMath&) = delete;
  UseMath& operator=(const UseMath&) = delete;
  ~UseMath();

 private:
  MathLibrary previous_;
};

/// Suspends the thread's trace until the end of the scope, for set-up work done in the middle of tracing.
class Untraced {
 public:
  Untraced();
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;
  ~Untraced();

 private:
  class Tracer* suspended_;
};

}  // namespace warpsmith::emit
