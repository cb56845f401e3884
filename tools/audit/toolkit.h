// Finds CUDA's headers, and tells Clang how to read a file as nvcc would.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/audit/frontend.h"
#include "warpsmith/target.h"

namespace warpsmith::audit {

/// An installed toolkit, or the `nvidia/cu13` folder of NVIDIA's wheels.
struct Toolkit {
  std::string root;
  int version = 0;  ///< 13000 for 13.0.

  /// No PTX that it assembles is newer than this, as 90 for 9.0.
  int ptx_version() const { return version < 13000 ? 88 : 90 + (version - 13000) / 10; }
};

class Toolkits {
 public:
  /// The toolkit at `requested` if that is not empty; else that of `compiler`, or the machine's. Throws
  /// InvalidInput when there is none.
  const Toolkit& find(const std::string& requested, const std::string& compiler);

 private:
  std::map<std::pair<std::string, std::string>, Toolkit> found_;
};

/// Whether a file is one of the headers that Clang adds, which nvcc never reads.
bool is_clang_header(const std::string& file);

/// Fills in the command and the virtual files.
ParseRequest make_request(const Toolkit& toolkit, const Target& target, const std::vector<std::string>& flags,
                          const std::string& file);

}  // namespace warpsmith::audit
