#include "runtime/crs/session.h"

#include <proj_experimental.h>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <mutex>

#include "base/fail.h"
#include "projections/select/area.h"
#include "runtime/crs/area.h"
#include "runtime/crs/query_plans.h"

namespace warpsmith::runtime::libproj {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter)) kept += static_cast<char>(std::tolower(letter));
  }
  return kept;
}

/// libproj takes a part of a name for the whole: "foo" for Amersfoort, and "WGS" for WGS 72.
bool is_a_guess(const Session& session, const std::string& definition, const PJ* crs, PJ_TYPE type) {
  const bool is_name = definition.find_first_of(":=\"") == std::string::npos;
  if (!is_name || letters_and_digits(definition) == letters_and_digits(text_of(proj_get_name(crs))))
    return false;
  const ObjectList aliased(proj_create_from_name(session, nullptr, definition.c_str(), &type, 1,
                                                 /*approximateMatch=*/0, 1, nullptr));
  return !aliased || proj_list_get_count(aliased.get()) == 0;
}

std::string trimmed(const std::string& text, const char* what) {
  if (text.find('\0') != std::string::npos) fail("{} must not hold a null character", what);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos) fail("the name of {} is empty", what);
  std::string definition = text.substr(start, text.find_last_not_of(" \t\r\n") + 1 - start);
  const std::size_t digits = definition.find_first_not_of("0123456789");
  if (digits == std::string::npos || (digits > 0 && definition[digits] == '@')) definition.insert(0, "EPSG:");
  return definition;
}

}  // namespace

struct Session::Pool {
  std::mutex mutex;
  std::vector<std::unique_ptr<Context>> idle;
};

Session::Pool& Session::pool() {
  static Pool* const instance = new Pool;  // Never destroyed: libproj's own statics may go first at exit.
  return *instance;
}

Session::Session() : installation_(find_installation()) {
  const std::string state = installation_.state();
  {
    const std::lock_guard lock(pool().mutex);
    auto& idle = pool().idle;
    // A context also remembers which grids were there.
    std::erase_if(idle, [&](const auto& context) { return context->state != state; });
    if (!idle.empty()) {
      context_ = std::move(idle.back());
      idle.pop_back();
      context_->log.clear();
      return;
    }
  }
  open(state);
}

Session::~Session() {
  const std::lock_guard lock(pool().mutex);
  pool().idle.push_back(std::move(context_));
}

std::string Session::take_log() const {
  const std::string log = std::exchange(context_->log, {});
  return log.empty() ? "" : " (" + log + ")";
}

void Session::open(const std::string& state) {
  context_ = std::make_unique<Context>();
  context_->state = state;
  context_->handle.reset(proj_context_create());
  proj_log_level(*this, PJ_LOG_ERROR);
  proj_log_func(*this, &context_->log, [](void* data, int, const char* message) {
    std::string_view reason = message;
    if (reason.starts_with("proj_") && reason.find(": ") != std::string_view::npos) {
      reason.remove_prefix(reason.find(": ") + 2);
    }
    *static_cast<std::string*>(data) = reason;
  });
  std::vector<const char*> folders;
  folders.reserve(installation_.folders.size());
  for (const std::string& folder : installation_.folders) folders.push_back(folder.c_str());
  proj_context_set_search_paths(*this, static_cast<int>(folders.size()), folders.data());
  proj_context_set_enable_network(*this, 0);
  // As in cs2cs and pyproj, +init=epsg:4326 names that CRS with its longitude first.
  proj_context_use_proj4_init_rules(*this, 1);
  const std::string& database = installation_.database;
  bool opened = false;
  with_stable_query_plans([&] {
    opened = proj_context_set_database_path(*this, database.empty() ? nullptr : database.c_str(), nullptr,
                                            nullptr);
  });
  if (!opened) {
    fail<Unsupported>("PROJ's database cannot be opened{}; set PROJ_DATA to the folder that holds proj.db",
                      take_log());
  }
}

OperationList::OperationList(const Session& session, const PJ* source, const PJ* target,
                             const CrsOptions& options, PROJ_GRID_AVAILABILITY_USE grids)
    : session_(&session) {
  const std::unique_ptr<PJ_OPERATION_FACTORY_CONTEXT, Destroy<proj_operation_factory_context_destroy>>
      factory(proj_create_operation_factory_context(
          session, options.authority.empty() ? nullptr : options.authority.c_str()));
  if (!factory) return;
  proj_operation_factory_context_set_allow_ballpark_transformations(session, factory.get(),
                                                                    options.allow_ballpark);
  if (options.accuracy) {
    // libproj reads 0 as no limit.
    proj_operation_factory_context_set_desired_accuracy(session, factory.get(),
                                                        std::max(*options.accuracy, DBL_MIN));
  }
  if (const auto& area = options.area_of_interest) {
    proj_operation_factory_context_set_area_of_interest(session, factory.get(), area->xmin, area->ymin,
                                                        area->xmax, area->ymax);
  }
  proj_operation_factory_context_set_spatial_criterion(session, factory.get(),
                                                       PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
  proj_operation_factory_context_set_grid_availability_use(session, factory.get(), grids);
  list_.reset(proj_create_operations(session, source, target, factory.get()));
}

std::string abridged(const std::string& text) {
  return text.size() <= 120 ? text : text.substr(0, 117) + "...";
}

Object without_epoch(const Session& session, const PJ* object) {
#if PROJ_AT_LEAST_VERSION(9, 2, 0)
  if (proj_get_type(object) == PJ_TYPE_COORDINATE_METADATA)
    return Object(proj_get_source_crs(session, object));
#endif
  return Object(proj_clone(session, object));
}

Object create_crs(const Session& session, const std::string& text) {
  std::string definition = trimmed(text, "a CRS");
  if (is_proj_string(definition) && definition.find("type=crs") == std::string::npos)
    definition += " +type=crs";
  Object named(proj_create(session, definition.c_str()));
  if (!named) fail("unknown CRS '{}'{}", abridged(text), session.take_log());
  const Object crs = without_epoch(session, named.get());
  if (!proj_is_crs(crs.get())) fail("'{}' is not a CRS", abridged(text));
  const std::string name =
      proj_is_crs(named.get()) ? definition : definition.substr(0, definition.rfind('@'));
  if (is_a_guess(session, name, crs.get(), PJ_TYPE_CRS)) {
    fail("unknown CRS '{}' (the nearest name is '{}')", abridged(text), text_of(proj_get_name(crs.get())));
  }
  return named;
}

Object operation_by_code(const Session& session, const std::string& code) {
  const std::size_t colon = code.find(':');
  if (colon == std::string::npos) return {};
  std::string authority = code.substr(0, colon);
  for (char& letter : authority) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return Object(proj_create_from_database(session, authority.c_str(), code.c_str() + colon + 1,
                                          PJ_CATEGORY_COORDINATE_OPERATION, 0, nullptr));
}

Object create_operation(const Session& session, const std::string& text) {
  const std::string definition = trimmed(text, "an operation");
  Object found = operation_by_code(session, definition);
  if (!found) found.reset(proj_create(session, definition.c_str()));
  if (!found)
    fail("'{}' is neither a PROJ pipeline nor a known operation{}", abridged(text), session.take_log());
  const PJ_TYPE type = proj_get_type(found.get());
  if (type < PJ_TYPE_CONVERSION || type > PJ_TYPE_OTHER_COORDINATE_OPERATION) {
    fail("'{}' is neither a PROJ pipeline nor an operation; a CRS is the source or the target of a job",
         abridged(text));
  }
  if (is_a_guess(session, definition, found.get(), type)) {
    fail("unknown operation '{}' (the nearest name is '{}')", abridged(text),
         text_of(proj_get_name(found.get())));
  }
  return found;
}

std::optional<Bounds> area_of_use(const Session& session, const PJ* object, std::string* name) {
  Bounds area;
  const char* area_name = nullptr;
  if (!proj_get_area_of_use(session, object, &area.xmin, &area.ymin, &area.xmax, &area.ymax, &area_name)) {
    return {};
  }
  if (name) *name = text_of(area_name);
  if (area.xmin < -999) return {};  // A named area without a box.
  return area;
}

std::optional<Bounds> all_areas_of_use(const Session& session, const PJ* object) {
  std::optional<Bounds> all = area_of_use(session, object);
#if PROJ_AT_LEAST_VERSION(9, 2, 0)
  for (int i = 1; i < proj_get_domain_count(object); ++i) {
    Bounds area;
    if (proj_get_area_of_use_ex(session, object, i, &area.xmin, &area.ymin, &area.xmax, &area.ymax,
                                nullptr) &&
        area.xmin >= -999) {
      all = projections::enclose_areas(all.value_or(area), area);
    }
  }
#endif
  return all;
}

}  // namespace warpsmith::runtime::libproj
