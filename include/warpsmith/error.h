// The exceptions of Warpsmith, classed by whose fault they are.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#pragma GCC visibility push(default)
namespace warpsmith {

/// The release, as "major.minor.patch".
const char* version() noexcept;

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's input is wrong: an unknown CRS, a malformed file, an invalid buffer.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

/// The input is valid, but Warpsmith or the chosen target does not provide what it asks for.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// The CUDA driver is missing or a call to it failed.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& message, int result = 0, std::string jit_log = {},
                       std::string secondary = {})
      : Error(message), result_(result), jit_log_(std::move(jit_log)), secondary_(std::move(secondary)) {}

  /// The CUresult of the first call that failed; 0 when there was no driver to call.
  int result() const noexcept { return result_; }
  /// What the driver's PTX compiler said, if it was the one to fail.
  const std::string& jit_log() const noexcept { return jit_log_; }
  /// A second failure met while cleaning up after the first, or empty.
  const std::string& secondary() const noexcept { return secondary_; }

 private:
  int result_;
  std::string jit_log_;
  std::string secondary_;
};

/// A progress callback asked to stop. The outputs are partly written.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// A bug in Warpsmith.
class InternalError : public Error {
 public:
  using Error::Error;
};

}  // namespace warpsmith
#pragma GCC visibility pop
