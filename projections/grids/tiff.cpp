#include "projections/grids/tiff.h"

#include <algorithm>
#include <array>
#include <cstdio>

namespace warpsmith::projections {
namespace {

const Tiff& tiff_of(void* handle) { return *static_cast<const Tiff*>(handle); }

}  // namespace

Tiff::Tiff(const GridFile& file, std::uint64_t directory) : file_(file) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note<true>, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note<false>, this);
  TIFFOpenOptionsSetMaxSingleMemAlloc(
      options.get(), static_cast<tmsize_t>(plausible_bytes(static_cast<double>(file.size()))));
  // Read-only, not mapped, and with strips as the file has them. For one directory, the others are not read,
  // and the places of its blocks only on demand.
  handle_.reset(TIFFClientOpenExt(
      "TIFF", directory == 0 ? "rmc" : "rmchO", this, read,
      [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek, [](thandle_t) { return 0; },
      [](thandle_t handle) -> toff_t { return tiff_of(handle).file_.size(); }, nullptr, nullptr,
      options.get()));
  check(handle_ && (directory == 0 || TIFFSetSubDirectory(*this, directory)));
}

void Tiff::check(bool succeeded) const {
  if (unreadable_) std::rethrow_exception(unreadable_);
  if (succeeded && complaint_.empty()) return;
  file_.refuse("is truncated or inconsistent" + (complaint_.empty() ? "" : " (" + complaint_ + ")"));
}

tmsize_t Tiff::read(thandle_t handle, void* buffer, tmsize_t size) try {
  const Tiff& self = tiff_of(handle);
  if (self.position_ >= self.file_.size() || size < 0) return 0;
  const std::size_t count = std::min<std::size_t>(size, self.file_.size() - self.position_);
  self.file_.read(self.position_, count).copy(static_cast<char*>(buffer), count);
  self.position_ += count;
  return static_cast<tmsize_t>(count);
} catch (...) {
  // An exception must not pass through libtiff.
  tiff_of(handle).unreadable_ = std::current_exception();
  return -1;
}

toff_t Tiff::seek(thandle_t handle, toff_t offset, int whence) {
  const Tiff& self = tiff_of(handle);
  const toff_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position_ : self.file_.size();
  return self.position_ = base + offset;
}

template <bool is_error>
int Tiff::note(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  // A tag that libtiff skips may have held the unit or the sign of the values.
  const bool serious = is_error || std::strstr(text.data(), "tag ignored");
  if (serious && tiff_of(handle).complaint_.empty()) tiff_of(handle).complaint_ = text.data();
  return 1;
}

}  // namespace warpsmith::projections
