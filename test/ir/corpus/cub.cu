// Instantiates a spread of CUB's device-wide algorithms, for their PTX.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

void use(void* scratch, size_t& bytes, unsigned* keys, double* values, int* bins, int n) {
  cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, keys + n, n);
  cub::DeviceReduce::Sum(scratch, bytes, values, values + n, n);
  cub::DeviceScan::InclusiveSum(scratch, bytes, values, values + n, n);
  cub::DeviceHistogram::HistogramEven(scratch, bytes, values, bins, 65, 0.0, 1.0, n);
}
