#include "emit/codegen/libdevice.h"

asm(".pushsection .rodata\n"
    ".balign 16\n"
    ".globl warpsmith_libdevice_begin, warpsmith_libdevice_end\n"
    ".hidden warpsmith_libdevice_begin, warpsmith_libdevice_end\n"
    "warpsmith_libdevice_begin:\n"
    ".incbin \"" WARPSMITH_LIBDEVICE
    "\"\n"
    "warpsmith_libdevice_end:\n"
    ".popsection\n");

extern "C" const char warpsmith_libdevice_begin[];
extern "C" const char warpsmith_libdevice_end[];

namespace warpsmith::emit {

std::string_view libdevice_bitcode() { return {warpsmith_libdevice_begin, warpsmith_libdevice_end}; }

}  // namespace warpsmith::emit
