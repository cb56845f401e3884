// The contract of each guarded strategy, checked on either back end.
#pragma once

#include <string>
#include <vector>

#include "test/support/portable_cases.h"
#include "warpsmith/transformer.h"

namespace warpsmith::test {

/// From the registry, so that a strategy without a case fails.
std::vector<std::string> guarded_ids();

/// Q1.62 against quadruple precision, over its whole range.
void check_fixed_point(const std::function<Columns(const emit::Body&, const Columns&)>& run);

void check_helmert_height(Backend backend);

/// Within its bound on each of its setups, everywhere. WARPSMITH_TEST_POINTS raises the number of points.
void check_guarded_bound(const std::string& id, Backend backend);

/// Within its bound one ulp either side of each guard, and native's bits outside.
void check_guarded_guard(const std::string& id, Backend backend);

/// Native's bits, under its own ID, on setups that fail the guard.
void check_guarded_setups(const std::string& id, Backend backend);

/// No point's bits depend on its position or on the cold points beside it.
void check_guarded_independence(const std::string& id, Backend backend);

/// The name of a parameterized test.
std::string test_name(std::string id);

}  // namespace warpsmith::test
