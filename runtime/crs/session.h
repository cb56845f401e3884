// A context of libproj, and the objects that are made in it from what users name.
#pragma once

#include <proj.h>

#include <memory>

#include "runtime/crs/installation.h"
#include "warpsmith/transformer.h"

namespace warpsmith::runtime::libproj {

template <auto destroy>
struct Destroy {
  void operator()(auto* pointer) const { destroy(pointer); }
};
using Object = std::unique_ptr<PJ, Destroy<proj_destroy>>;
using ObjectList = std::unique_ptr<PJ_OBJ_LIST, Destroy<proj_list_destroy>>;

inline std::string text_of(const char* text) { return text ? text : ""; }

/// A PJ_CONTEXT for the use of one thread. Contexts are pooled, because each remembers much of the database.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  operator PJ_CONTEXT*() const { return context_->handle.get(); }
  int version() const { return installation_.version; }
  std::string find(const std::string& file) const { return installation_.find(file); }

  /// What libproj has complained of since the last call, ready to follow a message.
  std::string take_log() const;

 private:
  struct Context {
    std::string state, log;
    std::unique_ptr<PJ_CONTEXT, Destroy<proj_context_destroy>> handle;
  };
  struct Pool;

  static Pool& pool();
  void open(const std::string& state);

  Installation installation_;
  std::unique_ptr<Context> context_;
};

/// The operations between two CRSs that meet the options, in libproj's order.
class OperationList {
 public:
  OperationList(const Session& session, const PJ* source, const PJ* target, const CrsOptions& options,
                PROJ_GRID_AVAILABILITY_USE grids);

  int size() const { return list_ ? proj_list_get_count(list_.get()) : 0; }
  Object operator[](int index) const { return Object(proj_list_get(*session_, list_.get(), index)); }

 private:
  const Session* session_;
  ObjectList list_;
};

/// The user's text, short enough for a message.
std::string abridged(const std::string& text);

/// A CRS, or one with an epoch. Throws InvalidInput for anything else.
Object create_crs(const Session& session, const std::string& text);
Object without_epoch(const Session& session, const PJ* object);

/// An operation, from its code, its name, WKT or PROJJSON. Throws InvalidInput for anything else.
Object create_operation(const Session& session, const std::string& text);
/// Null unless the text is an authority, a colon and the code of an operation.
Object operation_by_code(const Session& session, const std::string& code);

/// The first area of use, which is the one that libproj goes by.
std::optional<Bounds> area_of_use(const Session& session, const PJ* object, std::string* name = nullptr);
/// The box around all areas of use. Before 9.2, libproj gives only the first.
std::optional<Bounds> all_areas_of_use(const Session& session, const PJ* object);

}  // namespace warpsmith::runtime::libproj
