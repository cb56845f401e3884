// Any bytes are either refused with a ParseError or format back exactly.
// Sources: ir/parser.cpp ir/tree.cpp base/files.cpp
#include <cstdlib>

#include "warpsmith/ptx.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsmith::ptx;
  const std::string text(reinterpret_cast<const char*>(data), size);
  for (const auto parser : {parse, parse_fragment}) {
    try {
      if (format(parser(text, "input")) != text) std::abort();
    } catch (const ParseError& error) {
      if (error.position().offset > size) std::abort();
    }
  }
  return 0;
}
