// The GPU architectures that PTX can be written for, and the set of them on which something is available.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace warpsmith {

/// A PTX `.target`. It is not one integer: code for sm_90 runs on every later GPU, code for sm_100f on the
/// later members of its family, and code for sm_90a on that one architecture.
class Target {
 public:
  enum class Kind { plain, family, architecture };

  /// sm_75, the oldest target that CUDA 13 runs.
  Target() noexcept;

  /// Throws InvalidInput, listing the known names, for anything but "sm_90", "sm_90a", "sm_100f" and the
  /// like.
  static Target parse(std::string_view name);
  /// The newest plain target that a device of this compute capability runs. Throws Unsupported below 5.0.
  static Target for_device(int major, int minor);
  /// Every known target, oldest first.
  static std::span<const Target> all() noexcept;

  std::string name() const;
  /// 90 for sm_90 and for sm_90a.
  int number() const noexcept;
  Kind kind() const noexcept;
  /// The lowest PTX ISA version that knows this target, as 78 for 7.8.
  int ptx_version() const noexcept;
  /// Whether everything that `other` offers is also offered here.
  bool includes(const Target& other) const noexcept;

  friend bool operator==(const Target&, const Target&) = default;

 private:
  friend class Floor;
  explicit constexpr Target(std::uint8_t index) noexcept : index_(index) {}

  std::uint8_t index_;
};

/// The targets that accept an instruction or an intrinsic, each with the lowest PTX version that does.
class Floor {
 public:
  /// Accepted nowhere.
  Floor() = default;
  static Floor everywhere();
  /// Reads a list such as "sm_89:8.1 sm_90". An entry stands for each target that includes the one named,
  /// from the PTX version after the colon; "!sm_103a" removes those targets. Later entries override earlier.
  static Floor parse(std::string_view text);

  bool accepts(const Target& target) const noexcept { return versions_[target.index_] != 0; }
  /// As 78 for 7.8; nothing where the target does not accept it.
  std::optional<int> ptx_version(const Target& target) const noexcept;
  /// The accepting targets, oldest first.
  std::vector<Target> targets() const;
  bool empty() const noexcept { return *this == Floor(); }
  /// For people: "sm_80 or later (PTX 7.0)", "sm_90a (PTX 8.0)", "no target".
  std::string describe() const;

  /// What satisfies both.
  friend Floor operator&(const Floor& a, const Floor& b) noexcept;
  friend bool operator==(const Floor&, const Floor&) = default;

 private:
  // Larger than the list of targets, so that a new one does not change this class's size.
  std::array<std::uint8_t, 64> versions_{};
};

}  // namespace warpsmith
#pragma GCC visibility pop
