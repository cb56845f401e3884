// Reprojects points that are on the GPU, and shows that the host holds the same results. Needs a GPU.
#include <cstdio>
#include <vector>

#include "warpsmith/device.h"
#include "warpsmith/fingerprint.h"
#include "warpsmith/transformer.h"

int main() try {
  using namespace warpsmith;
  const DeviceBuffer x = DeviceBuffer::from(std::vector{2.0, 2.35, 4.83});
  const DeviceBuffer y = DeviceBuffer::from(std::vector{49.0, 48.85, 45.76});
  const Stream stream;  // Or Stream(a cudaStream_t).

  const Transformer utm = Transformer::from_crs("EPSG:4326", "EPSG:32631");
  const DeviceCoordinates points{x.view(), y.view()};  // Or DeviceView(pointer, size) for each.
  utm.transform_buffers(points, points, stream);

  const std::vector<double> east = x.download(stream), north = y.download(stream);
  std::printf("%.3f %.3f\n", east[0], north[0]);

  const Fingerprint on_device = fingerprint(std::array{points.x, points.y}, stream).value;
  const Fingerprint on_host = fingerprint(Coordinates<const double>{east, north}).value;
  std::printf("%s\n", on_device == on_host ? "equal" : "different");
  return on_device == on_host ? 0 : 1;
} catch (const warpsmith::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
