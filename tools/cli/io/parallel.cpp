#include "tools/cli/io/parallel.h"

#include <tbb/parallel_for.h>

#include <exception>
#include <vector>

namespace warpsmith::cli::io {
namespace {

constexpr std::size_t part_size = 2048;

std::size_t parts_of(std::size_t count) { return (count + part_size - 1) / part_size; }

}  // namespace

void for_parts(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  if (count <= part_size) return work(0, count);
  std::vector<std::exception_ptr> errors(parts_of(count));
  tbb::parallel_for(std::size_t{0}, errors.size(), [&](std::size_t part) {
    try {
      work(part * part_size, std::min(count, (part + 1) * part_size));
    } catch (...) {
      errors[part] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void write_parts(Output& output, std::size_t count,
                 const std::function<void(std::size_t, std::size_t, std::string&)>& print) {
  if (count == 0) return;
  // Kept from batch to batch: fresh pages would cost more than the printing.
  static std::vector<std::string> texts;
  texts.resize(std::max(texts.size(), parts_of(count)));
  for_parts(count, [&](std::size_t begin, std::size_t end) { print(begin, end, texts[begin / part_size]); });
  for (std::size_t part = 0; part < parts_of(count); ++part) {
    output.write(texts[part]);
    constexpr std::size_t most_kept = std::size_t{1} << 20;
    if (texts[part].capacity() > most_kept) std::string().swap(texts[part]);
  }
}

}  // namespace warpsmith::cli::io
