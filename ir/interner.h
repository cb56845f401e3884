// Numbers distinct strings, at about 16 bytes each beyond their text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::ptx {

class Interner {
 public:
  std::uint32_t intern(std::string_view text) {
    if (2 * size() >= slots_.size()) grow();
    std::uint32_t& slot = slot_of(text);
    if (slot == vacant) {
      slot = size();
      pool_ += text;
      starts_.push_back(pool_.size());
    }
    return slot;
  }

  /// Valid until the next `intern`.
  std::string_view operator[](std::uint32_t id) const {
    return {pool_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }
  std::size_t size() const { return starts_.size() - 1; }

 private:
  static constexpr std::uint32_t vacant = ~0U;

  std::uint32_t& slot_of(std::string_view text) {
    for (std::size_t at = std::hash<std::string_view>()(text);; ++at) {
      std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == vacant || (*this)[slot] == text) return slot;
    }
  }

  void grow() {
    slots_.assign(slots_.empty() ? 64 : 2 * slots_.size(), vacant);
    for (std::uint32_t id = 0; id < size(); ++id) slot_of((*this)[id]) = id;
  }

  std::string pool_;
  std::vector<std::size_t> starts_ = {0};
  std::vector<std::uint32_t> slots_;
};

}  // namespace warpsmith::ptx
