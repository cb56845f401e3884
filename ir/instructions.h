// The categories in which a diff reports effects, and words of instructions.
#pragma once

#include <string_view>

namespace warpsmith::ptx {

/// From the gravest to lose to the least.
enum class EffectCategory {
  fence,
  barrier,
  atomic,
  ordered_access,
  collective,
  store,
  call,
  other,
  unknown,
  none
};
std::string_view to_string(EffectCategory category);

/// `none` for pure instructions, branches, plain loads and the passing of parameters.
EffectCategory effect_of(std::string_view opcode);

/// "ld" of "ld.global.f32".
inline std::string_view base_of(std::string_view opcode) { return opcode.substr(0, opcode.find('.')); }
/// Whether "shared" is in "ld.shared.f32" or "ld.shared::cta.f32".
bool has_modifier(std::string_view opcode, std::string_view modifier);
/// Whether `word` is one of the blank-separated `words`.
bool is_among(std::string_view word, std::string_view words);

}  // namespace warpsmith::ptx
