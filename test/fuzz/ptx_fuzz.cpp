// Any bytes are either refused with a ParseError or format back exactly, and then the forms are fixed points
// and the diff agrees with them. A form feed splits the input into two modules, which are compared.
// Sources: ir/*.cpp ir/transpile/*.cpp base/files.cpp registry/*.cpp
// Seeds: test/ir/data test/fuzz/ptx_seeds
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "warpsmith/ptx.h"

namespace warpsmith::ptx {
namespace {

void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "violated: %s\n", property);
  std::abort();
}

std::optional<Module> parse_exactly(Module (*parser)(std::string, std::string), const std::string& text) {
  try {
    Module module = parser(text, "input");
    require(format(module) == text, "the tree formats back");
    return module;
  } catch (const ParseError& error) {
    require(error.position().offset <= text.size(), "the error lies in the text");
    return std::nullopt;
  }
}

/// Whether two functions in different places have one name, which makes the diff compare them.
bool names_collide(const Module& one, const Module& other) {
  const std::vector<FunctionStats> ours = stats(one).functions;
  const std::vector<FunctionStats> theirs = stats(other).functions;
  for (size_t i = 0; i < ours.size(); ++i) {
    for (size_t j = 0; j < theirs.size(); ++j) {
      if (i != j && ours[i].name == theirs[j].name) return true;
    }
  }
  return false;
}

/// Returns the canonical text.
std::string check_forms(const Module& module) {
  const Module normal = normalize(module);
  require(format(normalize(normal)) == format(normal), "the normal form is a fixed point");
  require(diff(module, normal).empty(), "the normal form does not differ");
  const Module canonical = canonicalize(module);
  require(format(canonicalize(canonical)) == format(canonical), "the canonical form is a fixed point");
  require(diff(module, canonical, {.canonical = true}).empty() || names_collide(module, canonical),
          "the canonical form does not differ");
  to_text(stats(module));
  if (validate_transpilable(module).empty()) transpile(module);
  return format(canonical);
}

void check(const std::string& text) {
  parse_exactly(parse_fragment, text);
  const size_t split = text.find('\f');
  const std::optional<Module> one = parse_exactly(parse, text.substr(0, split));
  if (!one) return;
  const std::string canonical = check_forms(*one);
  if (split == std::string::npos) return;
  const std::optional<Module> other = parse_exactly(parse, text.substr(split + 1));
  if (!other) return;
  const Diff found = diff(*one, *other, {.canonical = true});
  const bool same_form = canonical == format(canonicalize(*other));
  require(found.empty() == same_form || (same_form && names_collide(*one, *other)),
          "the diff agrees with the forms");
  to_text(found);
  to_text(diff(*one, *other, {.entry_only = true, .ignore_debug = true}));
}

}  // namespace
}  // namespace warpsmith::ptx

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  warpsmith::ptx::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
