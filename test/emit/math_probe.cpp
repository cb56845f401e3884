// Evaluates one function of our math library on the CPU, for test_own_math.py: `math_probe NAME` reads all
// the x and then all the y as raw doubles, and writes the results.
#include <cstdio>
#include <cstring>
#include <map>

#include "base/files.h"
#include "emit/math/own_math.h"
#include "test/support/portable_cases.h"

using namespace warpsmith;
using namespace warpsmith::emit;

namespace {

Real evaluate(const std::string& name, const Real& x, const Real& y) {
  std::map<std::string, Real> values = {{"sin_half", fast::sin_half(x)},
                                        {"atanh_fifth", fast::atanh_fifth(x)},
                                        {"reciprocal_cbrt", fast::reciprocal_cbrt(x)},
                                        {"fast_atan2", fast::atan2(x, y)},
                                        {"log_ratio", fast::log_ratio(x, y)}};
  for (int i = 0; i <= static_cast<int>(Function::hypot); ++i) {
    values[facts(Function(i)).name] = own_function(Function(i), x, y);
  }
  return values.at(name);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string bytes = read_file("/dev/stdin");
  const std::size_t column_bytes = bytes.size() / 2;
  test::Columns inputs(2, std::vector<double>(column_bytes / sizeof(double)));
  for (const std::size_t i : {0, 1})
    std::memcpy(inputs[i].data(), bytes.data() + i * column_bytes, column_bytes);
  const Body kernel =
      trace(2, [&](std::span<const Real> in) { return std::vector{evaluate(argv[1], in[0], in[1])}; });
  return std::fwrite(test::run_on_host(kernel, inputs)[0].data(), column_bytes, 1, stdout) == 1 ? 0 : 1;
}
