#include "geometry/labels.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "geometry/buffers.h"
#include "runtime/crs/crs_record.h"

namespace warpsmith::geometry {
namespace {

using Json = nlohmann::ordered_json;
using runtime::find_crs_record;

constexpr std::string_view extension_metadata = "ARROW:extension:metadata";

/// Turns what the JSON library finds wrong into InvalidInput.
template <class Read>
auto reading(const char* owner, const Read& read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    fail("{} metadata is malformed: {}", owner, error.what());
  }
}

bool checks_crs(const VertexJob& job) { return job.options().check_crs && !job.source().empty(); }

std::string conflict(const VertexJob& job, const std::string& crs) {
  if (runtime::have_same_coordinates(crs, job.source())) return "";
  return fmt::format(
      "the geometries say that they are in '{}', but the transform starts from '{}'; if they are "
      "mislabelled, switch check_crs off",
      find_crs_record(crs)->name, find_crs_record(job.source())->name);
}

/// The two standards share the keys `crs` and `edges`.
Edges relabel(const VertexJob& job, Json& label) {
  const Json crs = label.value("crs", Json());
  const std::string text = crs.is_null() ? "" : crs.is_string() ? crs.get<std::string>() : crs.dump();
  // An SRID means something only to the database that it came from.
  const bool opaque = label.value("crs_type", Json()) == "srid" || text.starts_with("srid:");
  if (checks_crs(job) && !text.empty() && !opaque) {
    const std::string found = conflict(job, text);
    if (!found.empty()) throw InvalidInput(found);
  }
  label["crs"] = job.target().empty() ? Json() : Json::parse(find_crs_record(job.target())->projjson);
  const Json edges = label.value("edges", Json());
  if (edges.is_null() || edges == "planar") return Edges::planar;
  if (job.description().output.turn != 0) return Edges::spherical;
  label.erase("edges");
  return Edges::made_planar;
}

}  // namespace

std::string_view extension_of(const ArrowField& field) {
  const std::string* name = find_metadata(field, "ARROW:extension:name");
  return name ? std::string_view(*name) : "";
}

bool is_labelled_geometry(const ArrowField& field) {
  return extension_of(field).starts_with("geoarrow.") || extension_of(field) == "ogc.wkb";
}

Edges relabel_field(const VertexJob& job, ArrowField& field) {
  if (!is_labelled_geometry(field)) return Edges::planar;
  // Every chunk of an array asks the same, and answering takes longer than a GPU takes for a million
  // vertices.
  thread_local struct {
    std::string question, metadata;
    Edges edges = Edges::planar;
  } last;
  const std::string* given = find_metadata(field, extension_metadata);
  const std::string text = given && !given->empty() ? *given : "{}";
  const std::string question =
      fmt::format("{} {} {}\n{}\n{}\n{}", checks_crs(job), job.description().output.turn, job.source().size(),
                  job.source(), job.target(), text);
  if (question != last.question) {
    reading("GeoArrow's", [&] {
      Json label = Json::parse(text);
      const Edges edges = relabel(job, label);
      label["crs_type"] = "projjson";
      if (label["crs"].is_null()) {
        label.erase("crs");
        label.erase("crs_type");
      }
      last = {question, label.dump(), edges};
    });
  }
  set_metadata(field, extension_metadata, last.metadata);
  return last.edges;
}

std::vector<GeoColumn> geo_columns(const ArrowField& table) {
  const std::string* text = find_metadata(table, "geo");
  if (!text) return {};
  return reading("GeoParquet's", [&] {
    const Json geo = Json::parse(*text);
    std::vector<GeoColumn> columns;
    for (const auto& [name, label] : geo.at("columns").items()) {
      // A selection of columns keeps the metadata of them all.
      if (!find_child(table, name)) continue;
      const bool primary = geo.value("primary_column", Json()) == name;
      GeoColumn& column = *columns.insert(primary ? columns.begin() : columns.end(), {name});
      if (label.value("epoch", Json()).is_number()) column.epoch = label["epoch"].get<double>();
      if (const Json::json_pointer bbox("/covering/bbox"); label.contains(bbox))
        label[bbox].get_to(column.covering);
    }
    return columns;
  });
}

Edges relabel_geo_column(const VertexJob& job, ArrowField& table, const std::string& name) {
  return reading("GeoParquet's", [&] {
    Json geo = Json::parse(*find_metadata(table, "geo"));
    Json& label = geo["columns"][name];
    // Here a missing CRS is longitude and latitude, and only a null one is unknown.
    if (!label.contains("crs")) label["crs"] = "OGC:CRS84";
    const Edges edges = relabel(job, label);
    label.erase("bbox");
    label.erase("orientation");
    const std::optional<double> named =
        job.target().empty() ? std::nullopt : find_crs_record(job.target())->epoch;
    if (const std::optional<double> epoch = named ? named : job.options().transform.epoch)
      label["epoch"] = *epoch;
    set_metadata(table, "geo", geo.dump());
    return edges;
  });
}

std::string srid_conflict(const VertexJob& job, int srid) {
  if (!checks_crs(job) || srid <= 0) return "";
  try {
    return conflict(job, fmt::format("EPSG:{}", srid));
  } catch (const InvalidInput&) {
    // A database may give numbers of its own to CRSs that EPSG lacks.
    return "";
  }
}

int target_srid(const VertexJob& job) {
  return job.target().empty() ? 0 : find_crs_record(job.target())->srid;
}

}  // namespace warpsmith::geometry
