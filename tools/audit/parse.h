// Parsing a job, with allowance for where Clang and nvcc differ.
#pragma once

#include "tools/audit/jobs.h"

namespace warpsmith::audit {

TranslationUnit parse_as_nvcc(const Job& job);

}  // namespace warpsmith::audit
