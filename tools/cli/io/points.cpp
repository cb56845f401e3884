#include "tools/cli/io/points.h"

#include <filesystem>

#include "base/fail.h"
#include "tools/cli/command.h"
#include "tools/cli/io/formats.h"

namespace warpsmith::cli::io {
namespace {

/// How the files begin that are often given by mistake, and what to do with them.
constexpr std::array<std::pair<std::string_view, const char*>, 7> foreign_formats = {{
    {"\x1F\x8B", "compressed with gzip: pipe it through zcat"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd: pipe it through zstdcat"},
    {"PK\x03\x04", "a zip archive, such as .xlsx or .npz: save it as CSV or .npy"},
    {"\xD0\xCF\x11\xE0", "an old Excel workbook: save it as CSV"},
    {"PAR1\x15", "a Parquet file: use the command that pip install 'warpsmith[parquet]' brings"},
    {"SQLite", "an SQLite database, such as a GeoPackage: transform its geometries from Python"},
    {"{", "JSON: transform its geometries from Python"},
}};

void refuse_foreign(Input& input) {
  const std::string_view head = input.peek(8);
  for (const auto& [signature, advice] : foreign_formats) {
    if (head.starts_with(signature)) fail("{} is {}", input.name(), advice);
  }
  // A table may begin with these letters too, but no null character follows them there.
  if (head.starts_with("LASF") && head.find('\0') < 8) {
    fail("{} is a LAS or LAZ file: use the command that pip install 'warpsmith[las]' brings", input.name());
  }
}

}  // namespace

void refuse_foreign_file(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
  Input input(path);
  refuse_foreign(input);
}

void ReadOptions::declare(Command& command) {
  command.option("--columns", columns,
                 "The x, y[, z[, t]] columns: names, or positions from 1, as in lon,lat or 2,3,,5");
  command.choice("--separator", separator, {"auto", "comma", "semicolon", "tab", "pipe", "blank"},
                 "What separates the cells of a row");
  command.choice("--decimal", decimal, {"auto", "point", "comma"}, "The decimal mark");
}

std::unique_ptr<PointFile> open_points(const std::string& path, const ReadOptions& options) {
  auto input = std::make_unique<Input>(path);
  if (!input->interactive()) {
    const std::string_view head = input->peek(npy_signature.size());
    if (head.starts_with(npy_signature)) return read_npy(std::move(input), options);
    refuse_foreign(*input);
  }
  return read_table(std::move(input), options);
}

}  // namespace warpsmith::cli::io
