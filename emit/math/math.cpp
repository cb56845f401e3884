#include "emit/math/math.h"

#include "base/quad_functions.h"
#include "emit/math/own_math.h"
#include "emit/trace/tracer.h"

namespace warpsmith::emit {
namespace {

/// Notes the function, and gives the operation that calls it, or nothing if ours goes inline.
std::optional<Op> call_of(Tracer& tracer, Function function) {
  tracer.functions.insert(facts(function).name);
  if (tracer.library == MathLibrary::native && tracer.format != Format::ds) return Op::call;
  if (tracer.is_rare() && tracer.format == Format::fp64 && function != Function::hypot) return Op::subroutine;
  return std::nullopt;
}

Real traced(Function function, const Real& x, const Real* y = nullptr) {
  Tracer& tracer = Tracer::current();
  const std::optional<Op> call = call_of(tracer, function);
  if (!call) return own_function(function, x, y ? *y : x);
  return tracer.make<Real>({*call,
                            tracer.type_for(x),
                            {tracer.node(x), y ? tracer.node(*y) : no_node, no_node},
                            std::uint64_t(function)});
}

Real derived(Quad value, const Real& x, const Real& y) {
  const bool literal = x.kind() == Value::Kind::literal && y.kind() == Value::Kind::literal;
  return literal ? Real::literal(value) : Real::uniform(value);
}

Real apply(Function function, Quad (*exact)(Quad), const Real& x) {
  return x.is_varying() ? traced(function, x) : derived(exact(x.quad()), x, x);
}

Real apply(Function function, Quad (*exact)(Quad, Quad), const Real& x, const Real& y) {
  return x.is_varying() || y.is_varying() ? traced(function, x, &y)
                                          : derived(exact(x.quad(), y.quad()), x, y);
}

}  // namespace

SinCos sincos(const Real& x) {
  if (!x.is_varying()) {
    Quad sine = 0, cosine = 0;
    quad::sincos(x.quad(), &sine, &cosine);
    return {derived(sine, x, x), derived(cosine, x, x)};
  }
  Tracer& tracer = Tracer::current();
  if (!call_of(tracer, Function::sincos)) return own_sincos(x);
  const Real sine = traced(Function::sincos, x);
  return {sine, tracer.make<Real>({Op::cosine, tracer.type_for(x), {tracer.node(sine), no_node, no_node}})};
}

Real sin(const Real& x) { return apply(Function::sin, quad::sin, x); }
Real cos(const Real& x) { return apply(Function::cos, quad::cos, x); }
Real tan(const Real& x) { return apply(Function::tan, quad::tan, x); }
Real asin(const Real& x) { return apply(Function::asin, quad::asin, x); }
Real acos(const Real& x) { return apply(Function::acos, quad::acos, x); }
Real atan(const Real& x) { return apply(Function::atan, quad::atan, x); }
Real atan2(const Real& y, const Real& x) { return apply(Function::atan2, quad::atan2, y, x); }
Real sinh(const Real& x) { return apply(Function::sinh, quad::sinh, x); }
Real cosh(const Real& x) { return apply(Function::cosh, quad::cosh, x); }
Real tanh(const Real& x) { return apply(Function::tanh, binary128::tanh, x); }
Real asinh(const Real& x) { return apply(Function::asinh, quad::asinh, x); }
Real atanh(const Real& x) { return apply(Function::atanh, quad::atanh, x); }
Real exp(const Real& x) { return apply(Function::exp, quad::exp, x); }
Real expm1(const Real& x) { return apply(Function::expm1, binary128::expm1, x); }
Real log(const Real& x) { return apply(Function::log, quad::log, x); }
Real log1p(const Real& x) { return apply(Function::log1p, binary128::log1p, x); }
Real pow(const Real& x, const Real& y) { return apply(Function::pow, binary128::pow, x, y); }
Real cbrt(const Real& x) { return apply(Function::cbrt, binary128::cbrt, x); }
Real hypot(const Real& x, const Real& y) { return apply(Function::hypot, quad::hypot, x, y); }

Real polynomial(const Real& x, std::span<const Real> c) {
  if (c.empty()) return 0;
  Real sum = c.back();
  for (std::size_t i = c.size() - 1; i-- > 0;) sum = fma(sum, x, c[i]);
  return sum;
}

Real polynomial(const Real& x, std::initializer_list<Real> c) {
  return polynomial(x, std::span(c.begin(), c.size()));
}

}  // namespace warpsmith::emit
