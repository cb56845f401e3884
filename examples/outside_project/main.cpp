// Calls a transform and emits a kernel, with nothing but the installed headers and library.
#include <warpsmith/builder.h>
#include <warpsmith/device.h>
#include <warpsmith/transformer.h>

#include <cstdio>
#include <vector>

namespace {

void transform_on_the_host(const warpsmith::Transformer& utm) {
  const std::vector<double> lon = {2.0, 3.0}, lat = {49.0, 50.0};
  std::vector<double> x(lon.size()), y(lon.size());
  utm.transform({lon, lat}, {x, y});
  std::printf("host: %.6f %.6f\n", x[0], y[0]);

  utm.transform({x, y}, {x, y}, {.direction = warpsmith::Direction::inverse});
  std::printf("and back, in place: %.9f %.9f\n", x[0], y[0]);
}

void transform_on_the_device(const warpsmith::Transformer& utm) {
  const auto x = warpsmith::DeviceBuffer::from(std::vector{2.0, 3.0});
  const auto y = warpsmith::DeviceBuffer::from(std::vector{49.0, 50.0});
  const warpsmith::DeviceCoordinates points = {x.view(), y.view()};
  utm.transform_buffers(points, points, warpsmith::Stream());
  std::printf("device: %.6f %.6f\n", x.download()[0], y.download()[0]);
}

std::string emit_a_kernel() {
  using namespace warpsmith::builder;
  const Module module(warpsmith::Target::parse("sm_80"));
  const Function kernel = module.kernel("to_kilometres", {Type::ptr_global});
  const Value address = kernel.parameter(0).element(Type::f64, kernel.special("%tid.x"));
  kernel.store(address, kernel.load(Type::f64, address) / 1000.0);
  return module.ptx();
}

}  // namespace

int main() {
  try {
    const auto utm = warpsmith::Transformer::from_crs("EPSG:4326", "EPSG:32631");
    transform_on_the_host(utm);
    if (warpsmith::cuda_availability()) transform_on_the_device(utm);
    std::fputs(emit_a_kernel().c_str(), stdout);
  } catch (const warpsmith::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
