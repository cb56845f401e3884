#include "runtime/fingerprint/device_hasher.h"

#include <algorithm>

#include "base/fail.h"
#include "runtime/cache/cache.h"
#include "runtime/cuda/borrow.h"
#include "runtime/cuda/resources.h"
#include "runtime/fingerprint/kernels.h"

namespace warpsmith::runtime::cuda {
namespace {

using namespace hashing;

/// Many waves of blocks on any GPU, so that the last, partial wave costs little.
constexpr std::size_t max_blocks = 4096;
constexpr std::size_t rows_per_upload = 1 << 20;

/// Room for the blocks' sums and their total.
class Partials {
 public:
  explicit Partials(const Context& context)
      : memory_(allocate_device(context, (max_blocks + 1) * sizeof(Digest))) {}

  CUdeviceptr total() const { return memory_.get(); }
  CUdeviceptr of_blocks() const { return memory_.get() + sizeof(Digest); }

 private:
  DeviceMemory memory_;
};

/// `name` must say everything that the code depends on, apart from the target.
CUfunction cached_kernel(Context& context, const std::string& name,
                         const std::function<std::string(const Target&)>& generate) {
  return context.function(name, kernel_entry, [&] {
    static auto& cache = *new Cache<std::string>("ptx", 16);
    const Target target = context.target();
    return *cache.get(target.name() + "\n" + name, [&] { return generate(target); });
  });
}

CUfunction sum_kernel(Context& context) { return cached_kernel(context, "fingerprint sum", sum_ptx); }

CUfunction records_kernel(Context& context, const FingerprintOptions& options) {
  const Framing framing{options.ordered, options.logical};
  return cached_kernel(context, fmt::format("fingerprint records {:x}", framing.header()),
                       [&](const Target& target) { return records_ptx(target, framing); });
}

CUfunction rows_kernel(Context& context, const FingerprintOptions& options,
                       std::span<const ElementType> types) {
  const Framing framing{options.ordered, options.logical};
  std::string name = fmt::format("fingerprint rows {:x}", framing.header());
  for (const ElementType type : types) name += fmt::format(" {}", to_string(type));
  return cached_kernel(context, name, [&](const Target& target) { return rows_ptx(target, framing, types); });
}

/// One kernel over some items, and the reduction of its blocks' sums.
struct Reduction {
  CUfunction kernel;
  std::size_t count;
  std::uint64_t start;
  int threads;
  std::vector<CUdeviceptr> inputs = {};

  /// `prepare` queues whatever must come first. Only the contributions are downloaded if they are wanted, and
  /// otherwise only the total. The context must be current.
  template <class Prepare>
  Digest run(Context& context, CUstream stream, std::span<Digest> each, TransferCounts& transfers,
             const Prepare& prepare) const {
    CUfunction second_pass = sum_kernel(context);
    Loan<Partials> partials(context);
    const DeviceMemory contributions = allocate_device(context, each.size_bytes());
    const std::size_t blocks = std::min((count + threads - 1) / threads, max_blocks);
    Digest total{};
    const std::span<Digest> wanted = each.empty() ? std::span(&total, 1) : each;
    run_and_wait(context, stream, [&] {
      prepare();
      launch(stream, blocks, contributions.get(), partials->of_blocks());
      if (each.empty()) {
        Reduction{second_pass, blocks, 0, threads, {partials->of_blocks()}}.launch(stream, 1, 0,
                                                                                   partials->total());
      }
      WARPSMITH_CU(cuMemcpyDtoHAsync, wanted.data(), each.empty() ? partials->total() : contributions.get(),
                   wanted.size_bytes(), stream);
    });
    transfers.device_to_host_bytes += wanted.size_bytes();
    transfers.device_buffer_bytes += blocks * sizeof(Digest) + wanted.size_bytes();
    return total;
  }

  void launch(CUstream stream, std::size_t blocks, CUdeviceptr each, CUdeviceptr partials) const {
    std::vector<const void*> arguments{&count, &start, &each, &partials};
    for (const CUdeviceptr& input : inputs) arguments.push_back(&input);
    WARPSMITH_CU(cuLaunchKernel, kernel, blocks, 1, 1, threads, 1, 1, 0, stream,
                 const_cast<void**>(arguments.data()), nullptr);
  }
};

}  // namespace

struct DeviceHasher::Session {
  Context& context;
  TransferCounts& transfers;
  Owned<CUstream> stream = {};
  DeviceMemory memory = {};
  std::size_t capacity = 0;

  /// Makes the arrays, whose sizes are multiples of 8, the inputs of the reduction. The context must be
  /// current.
  Digest upload_and_run(Reduction reduction, const std::vector<std::span<const std::byte>>& arrays,
                        std::span<Digest> each = {}) {
    std::size_t bytes = 0;
    for (const auto& array : arrays) bytes += array.size();
    if (bytes > capacity) {
      capacity = 0;
      memory = {};
      memory = allocate_device(context, bytes);
      capacity = bytes;
    }
    CUdeviceptr next = memory.get();
    for (const auto& array : arrays) reduction.inputs.push_back(std::exchange(next, next + array.size()));
    transfers.host_to_device_bytes += bytes;
    transfers.device_buffer_bytes += bytes;
    return reduction.run(context, stream.get(), each, transfers, [&] {
      for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (arrays[i].empty()) continue;
        WARPSMITH_CU(cuMemcpyHtoDAsync, reduction.inputs[i], arrays[i].data(), arrays[i].size(),
                     stream.get());
      }
    });
  }
};

DeviceHasher::DeviceHasher(std::optional<int> device, TransferCounts& transfers)
    : session_(std::make_unique<Session>(Session{Context::select(device), transfers})) {
  Context& context = session_->context;
  context.run([&] {
    sum_kernel(context);
    session_->stream = create_stream(context);
  });
}

DeviceHasher::~DeviceHasher() = default;

Digest DeviceHasher::hash(const HostRows& rows, const FingerprintOptions& options) {
  const std::vector<ElementType> types(rows.columns.size(), ElementType::f64);
  Digest total{};
  session_->context.run([&] {
    for (std::size_t first = 0; first < rows.count; first += rows_per_upload) {
      const std::size_t count = std::min(rows_per_upload, rows.count - first);
      std::vector<std::span<const std::byte>> arrays;
      arrays.reserve(rows.columns.size());
      for (const std::byte* column : rows.columns) arrays.emplace_back(column + 8 * first, 8 * count);
      const Reduction reduction{rows_kernel(session_->context, options, types), count, options.start + first,
                                options.threads_per_block};
      total = add(total, session_->upload_and_run(reduction, arrays));
    }
  });
  return total;
}

Digest DeviceHasher::hash(const RecordBatch& batch, const FingerprintOptions& options,
                          std::span<Digest> each) {
  Digest total{};
  if (batch.offsets.empty()) return total;
  session_->context.run([&] {
    total = session_->upload_and_run(
        {records_kernel(session_->context, options), batch.offsets.size(), options.start,
         options.threads_per_block},
        {std::as_bytes(batch.words), std::as_bytes(batch.offsets), std::as_bytes(batch.lengths)}, each);
  });
  return total;
}

Digest DeviceHasher::sum(std::span<const Digest> values, int threads_per_block) {
  Digest total{};
  if (values.empty()) return total;
  session_->context.run([&] {
    total = session_->upload_and_run({sum_kernel(session_->context), values.size(), 0, threads_per_block},
                                     {std::as_bytes(values)});
  });
  return total;
}

Digest hash_on_device(std::span<const DeviceView> columns, const Stream& stream,
                      const FingerprintOptions& options, std::vector<Digest>* each,
                      TransferCounts& transfers) {
  Reduction reduction{nullptr, columns.front().size(), options.start, options.threads_per_block};
  std::array<std::string, max_device_columns> names;
  std::vector<NamedMemory> views;
  std::vector<Stream> producers;
  std::vector<ElementType> types;
  for (const DeviceView& column : columns) {
    std::string& name = names.at(views.size());
    name = fmt::format("column {}", views.size());
    views.push_back(named_memory(column, name.c_str()));
    if (column.producer()) producers.push_back(*column.producer());
    types.push_back(column.type());
    reduction.inputs.push_back(column.address());
  }
  Context& context = borrow(views, stream);
  Digest total{};
  if (reduction.count == 0) return total;
  // Only now is the length known to be that of real memory.
  if (each) each->resize(reduction.count);
  context.run_for(stream, [&] {
    reduction.kernel = rows_kernel(context, options, types);
    total = reduction.run(context, native(stream), each ? *each : std::span<Digest>(), transfers,
                          [&] { Producers(context, producers, stream).acquire(); });
  });
  return total;
}

}  // namespace warpsmith::runtime::cuda
