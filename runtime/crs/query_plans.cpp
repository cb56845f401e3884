#include "runtime/crs/query_plans.h"

#include <dlfcn.h>
#include <proj.h>

#include <mutex>

namespace warpsmith::runtime::libproj {
namespace {

/// SQLITE_DBCONFIG_ENABLE_QPSG.
constexpr int enable_stability_guarantee = 1007;

thread_local bool is_opening = false;

/// Looks among libproj's own dependencies, since a process may hold several copies of SQLite.
template <class Function>
Function* sqlite_function(const char* name) {
  Dl_info library = {};
  if (!dladdr(reinterpret_cast<void*>(&proj_info), &library)) return nullptr;
  void* handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return nullptr;
  void* function = dlsym(handle, name);
  dlclose(handle);
  return reinterpret_cast<Function*>(function);
}

/// SQLite calls this for each new connection, which is the only way to libproj's.
int configure(void* connection, char** /*message*/, const void* /*routines*/) {
  if (!is_opening) return 0;
  if (auto* set = sqlite_function<int(void*, int, ...)>("sqlite3_db_config"))
    set(connection, enable_stability_guarantee, 1, static_cast<int*>(nullptr));
  return 0;
}

}  // namespace

void with_stable_query_plans(const std::function<void()>& open) {
  using Hook = int(decltype(&configure));
  auto *add = sqlite_function<Hook>("sqlite3_auto_extension"),
       *remove = sqlite_function<Hook>("sqlite3_cancel_auto_extension");
  if (!add || !remove) return open();
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  is_opening = true;
  add(configure);
  open();
  remove(configure);
  is_opening = false;
}

}  // namespace warpsmith::runtime::libproj
