// The frame that the kernel examples share.
#pragma once

#include <warpsmith/device.h>
#include <warpsmith/wrappers.h>

#include <cstdio>

/// With a target as its argument, the program prints the kernel's PTX, which needs no GPU. With none, it runs
/// the kernel on this machine's GPU and compares the result with the CPU's.
inline int run_example(int argc, char** argv, std::string (*build)(const warpsmith::Target&),
                       bool (*agrees)(const warpsmith::DeviceModule&)) {
  try {
    if (argc > 1) return std::fputs(build(warpsmith::Target::parse(argv[1])).c_str(), stdout) < 0;
    const warpsmith::DeviceInfo device = warpsmith::device_info();
    const bool same =
        agrees(warpsmith::DeviceModule(build(warpsmith::Target::for_device(device.major, device.minor))));
    std::printf("%s %s the CPU\n", device.name.c_str(), same ? "agrees with" : "DIFFERS FROM");
    return same ? 0 : 1;
  } catch (const warpsmith::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
