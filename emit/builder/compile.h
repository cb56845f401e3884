// What our own entries need of the builder beyond its public calls.
#pragma once

#include "emit/codegen/nvptx_options.h"
#include "warpsmith/builder.h"

namespace warpsmith::builder {

/// Function::run, for any traced body.
Results run_body(const Function& function, const emit::Body& body, const Value& block,
                 const std::vector<Value>& coordinates);

/// Module::ptx and Module::llvm_ir, with a say in how they optimize.
std::string compile(const Module& module, const emit::NvptxOptions& options);

}  // namespace warpsmith::builder
