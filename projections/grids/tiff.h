// A grid file as libtiff sees it. What libtiff finds wrong becomes an error that names the file.
#pragma once

#include <tiffio.h>

#include <cstring>

#include "projections/grids/grid_file.h"

namespace warpsmith::projections {

/// The most that so many compressed bytes are believed to hold. Deflate itself stops near 1,030 times.
inline double plausible_bytes(double stored) { return 2048 * stored + (1 << 22); }

class Tiff {
 public:
  /// At the directory with this offset in the file, or else at the first.
  explicit Tiff(const GridFile& file, std::uint64_t directory = 0);
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  operator TIFF*() const { return handle_.get(); }

  /// Refuses the file if a call has failed, or libtiff has complained.
  void check(bool succeeded) const;

  template <class Number>
  Number scalar(std::uint32_t tag) const {
    Number value = 0;
    TIFFGetFieldDefaulted(*this, tag, &value);
    return value;
  }

  /// A tag that libtiff does not know by itself. How it hands one over depends on whether another library in
  /// the process, such as libproj or GDAL, has declared it.
  template <class Element>
  std::span<const Element> array(std::uint32_t tag, TIFFDataType type) const {
    const TIFFField* field = TIFFFindField(*this, tag, TIFF_ANY);
    if (!field || TIFFFieldDataType(field) != type) return {};
    const Element* data = nullptr;
    if (!TIFFFieldPassCount(field)) {
      if (type != TIFF_ASCII || !TIFFGetField(*this, tag, &data) || !data) return {};
      return {data, std::strlen(reinterpret_cast<const char*>(data))};
    }
    std::uint32_t long_count = 0;
    std::uint16_t short_count = 0;
    const int found = TIFFFieldReadCount(field) == TIFF_VARIABLE2
                          ? TIFFGetField(*this, tag, &long_count, &data)
                          : TIFFGetField(*this, tag, &short_count, &data);
    return {data, found && data ? std::size_t{long_count} + short_count : 0};
  }

  std::string_view text(std::uint32_t tag) const {
    const auto characters = array<char>(tag, TIFF_ASCII);
    return {characters.data(), characters.size()};
  }

 private:
  static tmsize_t read(thandle_t handle, void* buffer, tmsize_t size);
  static toff_t seek(thandle_t handle, toff_t offset, int whence);
  template <bool is_error>
  static int note(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);

  GridFile file_;
  /// libtiff changes these through its callbacks.
  mutable std::uint64_t position_ = 0;
  mutable std::string complaint_;
  mutable std::exception_ptr unreadable_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_{nullptr, TIFFClose};
};

}  // namespace warpsmith::projections
