// Small portable functions that exercise every kind of node, and a way to run one on the CPU.
#pragma once

#include <vector>

#include "emit/entry/cpu_columns.h"
#include "emit/entry/gpu_columns.h"

namespace warpsmith::test {

using Columns = std::vector<std::vector<double>>;

Columns run_on_host(const emit::Body& body, const Columns& inputs, emit::HostIsa isa = emit::HostIsa::best);

/// On a GPU, by the body's own kernel unless the PTX of another is given.
Columns run_on_device(const emit::Body& body, const Columns& inputs, const std::string& ptx = {});

/// The same function called with uniforms: in quadruple precision, with no code generated.
Columns run_directly(const emit::PointFunction& function, const Columns& inputs);

/// Of two inputs in [0, 100): nested regions, a masked loop, a table, a dispatch and integer arithmetic.
/// Every operation is exact, so all back ends must agree to the bit.
std::vector<emit::Real> control_flow_sampler(std::span<const emit::Real> inputs);

/// Of two inputs: every function of our math library.
std::vector<emit::Real> own_math_sampler(std::span<const emit::Real> inputs);

/// Seeded, uniform in [low, high).
Columns random_columns(int columns, std::size_t count, double low, double high);

/// The bits of every value, with all NaNs made equal.
std::vector<std::uint64_t> bits_of(const Columns& columns);

}  // namespace warpsmith::test
