// A setting of the SQLite inside libproj that makes a look-up up to four times as fast.
//
// Built with STAT4, as conda-forge's is, SQLite compiles a prepared statement again whenever its parameters
// change. Its "query planner stability guarantee" stops that, and gives the plans of every other build.
#pragma once

#include <functional>

namespace warpsmith::runtime::libproj {

/// The databases that this thread opens during `open` get the setting, if libproj's SQLite can be reached.
/// `open` must not throw.
void with_stable_query_plans(const std::function<void()>& open);

}  // namespace warpsmith::runtime::libproj
