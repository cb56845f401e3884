#include "emit/math/native_math.h"

#include <algorithm>
#include <cmath>

#include "emit/trace/graph.h"

namespace warpsmith::emit {
namespace {

void both(double x, double* sine, double* cosine) { ::sincos(x, sine, cosine); }
void both(float x, float* sine, float* cosine) { ::sincosf(x, sine, cosine); }

}  // namespace

template <class Number>
void call_libm(std::int32_t function, Number* x, Number* y, std::int32_t count) {
  const auto unary = [&](Number (*apply)(Number)) { std::transform(x, x + count, x, apply); };
  const auto binary = [&](Number (*apply)(Number, Number)) { std::transform(x, x + count, y, x, apply); };
  // clang-format off
  switch (static_cast<Function>(function)) {
    case Function::sincos: for (int i = 0; i < count; ++i) both(x[i], x + i, y + i); return;
    case Function::sin:    return unary(std::sin);
    case Function::cos:    return unary(std::cos);
    case Function::tan:    return unary(std::tan);
    case Function::asin:   return unary(std::asin);
    case Function::acos:   return unary(std::acos);
    case Function::atan:   return unary(std::atan);
    case Function::sinh:   return unary(std::sinh);
    case Function::cosh:   return unary(std::cosh);
    case Function::tanh:   return unary(std::tanh);
    case Function::asinh:  return unary(std::asinh);
    case Function::atanh:  return unary(std::atanh);
    case Function::exp:    return unary(std::exp);
    case Function::expm1:  return unary(std::expm1);
    case Function::log:    return unary(std::log);
    case Function::log1p:  return unary(std::log1p);
    case Function::cbrt:   return unary(std::cbrt);
    case Function::atan2:  return binary(std::atan2);
    case Function::pow:    return binary(std::pow);
    case Function::hypot:  return binary(std::hypot);
  }
  // clang-format on
}

template void call_libm(std::int32_t, double*, double*, std::int32_t);
template void call_libm(std::int32_t, float*, float*, std::int32_t);

}  // namespace warpsmith::emit
