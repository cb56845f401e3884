#include "runtime/crs/definitions.h"

#include <proj_experimental.h>

#include <sstream>

#include "base/fail.h"
#include "runtime/crs/session.h"

namespace warpsmith {
namespace runtime::libproj {
namespace {

bool is_proj_notation(const Notation& notation) {
  return notation.kind == Notation::Kind::proj_5 || notation.kind == Notation::Kind::proj_4;
}

std::optional<std::string> write(const Session& session, const PJ* object, const Notation& notation) {
  if (notation.indentation && (*notation.indentation < 0 || *notation.indentation > 100))
    fail("the indentation is {}, but must be 0 to 100 spaces", *notation.indentation);
  const std::string indentation = fmt::format("INDENTATION_WIDTH={}", notation.indentation.value_or(0));
  const std::array<const char*, 3> options = {notation.multiline ? "MULTILINE=YES" : "MULTILINE=NO",
                                              notation.indentation ? indentation.c_str() : nullptr, nullptr};
  const char* text = nullptr;
  if (notation.kind == Notation::Kind::projjson) {
    text = proj_as_projjson(session, object, options.data());
  } else if (is_proj_notation(notation)) {
    const PJ_PROJ_STRING_TYPE type = notation.kind == Notation::Kind::proj_5 ? PJ_PROJ_5 : PJ_PROJ_4;
    text = proj_as_proj_string(session, object, type, options.data());
  } else {
    // In the order of Notation::Kind.
    constexpr std::array types = {PJ_WKT2_2019, PJ_WKT2_2019_SIMPLIFIED,
                                  PJ_WKT2_2015, PJ_WKT2_2015_SIMPLIFIED,
                                  PJ_WKT1_GDAL, PJ_WKT1_ESRI};
    text = proj_as_wkt(session, object, types.at(static_cast<std::size_t>(notation.kind)), options.data());
  }
  return text ? std::optional<std::string>(text) : std::nullopt;
}

std::string pipeline_of(const Session& session, const PJ* operation) {
  return operation ? text_of(proj_as_proj_string(session, operation, PJ_PROJ_5, nullptr)) : "";
}

/// Null for a pipeline with a step that libproj lacks.
Object find_operation(const Session& session, const Request& request, const OperationInfo& wanted) {
  if (!request.names_crs()) {
    return is_proj_string(request.pipeline) ? Object(proj_create(session, request.pipeline.c_str()))
                                            : create_operation(session, request.pipeline);
  }
  const Object source = create_crs(session, request.source), target = create_crs(session, request.target);
  // A survey is made of these two lists.
  for (const auto grids :
       {PROJ_GRID_AVAILABILITY_KNOWN_AVAILABLE, PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID}) {
    const OperationList listed(session, source.get(), target.get(), request.options, grids);
    for (int i = 0; i < listed.size(); ++i) {
      Object found = listed[i];
      if (!found || text_of(proj_get_name(found.get())) != wanted.name) continue;
      if (request.options.always_xy) {
        if (Object normalized{proj_normalize_for_visualization(session, found.get())})
          found = std::move(normalized);
      }
      if (pipeline_of(session, found.get()) == wanted.pipeline) return found;
    }
  }
  fail("PROJ's data has changed since the transformer was made, and lacks the operation '{}'", wanted.name);
}

OperationDefinition::Kind kind_of(const PJ* operation) {
  using enum OperationDefinition::Kind;
  switch (proj_get_type(operation)) {
    case PJ_TYPE_CONVERSION:
      return conversion;
    case PJ_TYPE_TRANSFORMATION:
      return transformation;
    case PJ_TYPE_CONCATENATED_OPERATION:
      return concatenated;
    default:
      return other;
  }
}

/// All that can be said of a pipeline that libproj cannot run.
OperationDefinition read_from_text(const OperationInfo& operation) {
  OperationDefinition definition{.name = operation.name, .accuracy = operation.accuracy};
  std::istringstream words(operation.pipeline);
  for (std::string word; words >> word;) {
    if (word.starts_with('+')) word.erase(0, 1);
    if (definition.proj.empty() && word.starts_with("proj=")) definition.proj = word.substr(5);
    definition.parameters += (definition.parameters.empty() ? "" : " ") + word;
  }
  return definition;
}

}  // namespace

OperationDefinition define(const Request& request, const OperationInfo& operation) {
  const Session session;
  const Object found = find_operation(session, request, operation);
  OperationDefinition definition = read_from_text(operation);
  if (!found) return definition;
  if (const PJ_PROJ_INFO info = proj_pj_info(found.get()); info.id) {
    definition.proj = info.id;
    definition.parameters = text_of(info.definition);
    if (info.accuracy >= 0) definition.accuracy = info.accuracy;
  }
  definition.kind = kind_of(found.get());
  definition.name = text_of(proj_get_name(found.get()));
  definition.remarks = text_of(proj_get_remarks(found.get()));
  definition.scope = text_of(proj_get_scope(found.get()));
  definition.area = area_of_use(session, found.get(), &definition.area_name);
  const auto wkt = [&](const Object& crs) { return crs ? write(session, crs.get(), {}).value_or("") : ""; };
  definition.source_crs = wkt(Object(proj_get_source_crs(session, found.get())));
  definition.target_crs = wkt(Object(proj_get_target_crs(session, found.get())));
  return definition;
}

std::optional<std::string> write(const Request& request, const OperationInfo& operation,
                                 const Notation& notation) {
  const Session session;
  if (const Object found = find_operation(session, request, operation))
    return write(session, found.get(), notation);
  return is_proj_notation(notation) ? std::optional(operation.pipeline) : std::nullopt;
}

}  // namespace runtime::libproj

std::optional<std::string> write_crs(const std::string& crs, const Notation& notation) {
  using namespace runtime::libproj;
  const Session session;
  return write(session, without_epoch(session, create_crs(session, crs).get()).get(), notation);
}

std::optional<std::string> geodetic_crs(const std::string& crs) {
  using namespace runtime::libproj;
  const Session session;
  const Object named = without_epoch(session, create_crs(session, crs).get());
  const Object geodetic(proj_crs_get_geodetic_crs(session, named.get()));
  return geodetic ? write(session, geodetic.get(), {}) : std::nullopt;
}

std::string with_xy_order(const std::string& operation) {
  using namespace runtime::libproj;
  const Session session;
  const Object given = runtime::is_proj_string(operation) ? nullptr : create_operation(session, operation);
  const Object normalized(given ? proj_normalize_for_visualization(session, given.get()) : nullptr);
  const std::string pipeline = pipeline_of(session, normalized.get());
  if (pipeline.empty())
    fail("'{}' does not name the CRSs at its ends, so its axes cannot be put in order", abridged(operation));
  // PROJJSON keeps the operation's name and CRSs, but does not say which way each step runs.
  std::string json = write(session, normalized.get(), {Notation::Kind::projjson}).value_or("");
  return pipeline_of(session, Object(proj_create(session, json.c_str())).get()) == pipeline ? json : pipeline;
}

}  // namespace warpsmith
