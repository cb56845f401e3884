// Finds the geometry columns of an array, and takes each through its labels, its encoding and its boxes.
#include <algorithm>

#include "base/fail.h"
#include "geometry/boxes.h"
#include "geometry/buffers.h"
#include "geometry/covering.h"
#include "geometry/encoding.h"
#include "runtime/cuda/handover.h"

namespace warpsmith {
namespace geometry {

using runtime::cuda::Handover;

ArrowValues Encoding::enqueue(const VertexJob& /*job*/, const ArrowValues& values, Handover& device) const {
  return download(values, device);
}

ArrowValues Encoding::download(const ArrowValues& /*values*/, Handover& /*device*/) const {
  fail<Unsupported>("WKB and boxes are transformed in host memory; on a GPU, use a layout of coordinates");
}

namespace {

struct GeometryColumn {
  /// Its position in the table; nothing for an array that is itself the geometries.
  std::optional<std::size_t> child;
  std::unique_ptr<Encoding> encoding;
  VertexJob job;
  GeoColumn geo = {};
  Edges edges = Edges::planar;
};

std::unique_ptr<Encoding> encoding_of(const ArrowField& field) {
  const std::string_view extension = extension_of(field);
  std::unique_ptr<Encoding> encoding =
      extension == "geoarrow.box" ? box_encoding(field) : wkb_encoding(field);
  if (!encoding) encoding = native_encoding(field);
  if (encoding) return encoding;
  if (!field.dictionary.empty())
    fail<Unsupported>("the geometries are dictionary-encoded: cast them to binary");
  if (extension == "geoarrow.wkt" || field.format == "u" || field.format == "U" || field.format == "vu") {
    fail<Unsupported>("geometries as text are not read: convert them to WKB");
  }
  fail("an array of Arrow's format '{}' holds neither WKB nor a GeoArrow layout of doubles", field.format);
}

bool is_table(const ArrowField& field) {
  return field.format == "+s" && !is_labelled_geometry(field) && !native_encoding(field);
}

std::vector<std::size_t> chosen_children(const ArrowField& table, const std::vector<GeoColumn>& geo,
                                         const std::vector<std::string>& names) {
  std::vector<std::size_t> chosen, binary;
  const auto choose = [&](std::size_t child) {
    if (std::ranges::count(chosen, child) == 0) chosen.push_back(child);
  };
  for (const std::string& name : names) {
    const std::optional<std::size_t> child = find_child(table, name);
    if (!child) fail("the table has no column '{}'", name);
    choose(*child);
  }
  if (!names.empty()) return chosen;
  for (const GeoColumn& column : geo) choose(*find_child(table, column.name));
  for (std::size_t child = 0; child < table.children.size(); ++child) {
    if (is_labelled_geometry(table.children[child])) choose(child);
    if (wkb_encoding(table.children[child])) binary.push_back(child);
  }
  if (chosen.empty() && binary.size() != 1) fail("no column of the table is marked as a geometry: name them");
  return chosen.empty() ? binary : chosen;
}

bool is_covering(const GeoColumn& column, const ArrowField& field) {
  return std::ranges::any_of(column.covering, [&](const auto& side) {
    return !side.second.empty() && side.second.front() == field.name;
  });
}

/// Puts the name of a table's column before what goes wrong in it.
template <class Work>
void in_column(const ArrowField& field, const Work& work) {
  try {
    work();
  } catch (const InvalidInput& error) {
    fail("column '{}': {}", field.name, error.what());
  } catch (const Unsupported& error) {
    fail<Unsupported>("column '{}': {}", field.name, error.what());
  }
}

/// Changes the field into that of the result.
std::vector<GeometryColumn> plan(const Transformer& transformer, const GeometryOptions& options,
                                 ArrowField& field) {
  std::vector<GeometryColumn> columns;
  if (!is_table(field)) {
    if (!options.columns.empty()) fail("columns are named, but the array is not a table");
    columns.push_back({std::nullopt, encoding_of(field), {transformer, options}});
    columns.back().edges = relabel_field(columns.back().job, field);
    return columns;
  }
  const std::vector<GeoColumn> geo = geo_columns(field);
  std::vector<std::size_t> chosen = chosen_children(field, geo, options.columns);
  // A covering may be marked as GeoArrow's boxes too. It is made anew from its geometries, not transformed.
  for (const GeoColumn& column : geo) {
    const std::size_t owner = *find_child(field, column.name);
    if (std::ranges::count(chosen, owner) == 0) continue;
    std::erase_if(chosen, [&](std::size_t child) {
      return child != owner && is_covering(column, field.children[child]);
    });
  }
  for (const std::size_t child : chosen) {
    ArrowField& own = field.children[child];
    const auto listed = std::ranges::find(geo, own.name, &GeoColumn::name);
    GeometryOptions own_options = options;
    own_options.boxes &= columns.empty();
    if (listed != geo.end() && !options.transform.epoch) own_options.transform.epoch = listed->epoch;
    in_column(own, [&] {
      columns.push_back({child, encoding_of(own), {transformer, own_options}});
      GeometryColumn& column = columns.back();
      column.edges = relabel_field(column.job, own);
      if (listed == geo.end()) return;
      column.geo = *listed;
      for (ArrowField& other : field.children) {
        if (&other != &own && is_covering(column.geo, other)) relabel_field(column.job, other);
      }
      column.edges = std::max(column.edges, relabel_geo_column(column.job, field, own.name));
    });
  }
  return columns;
}

/// Replaces the values, and gives their boxes if those are asked for or a covering needs them.
std::vector<GeometryBox> transform_column(const GeometryColumn& column, ArrowValues& values, Handover* device,
                                          GeometryResult& result) {
  const Encoding& encoding = *column.encoding;
  const VertexJob& job = column.job;
  const bool wants_boxes = job.options().boxes || !column.geo.covering.empty();
  ArrowValues source = values;
  Encoding::Transformed on_host;
  if (device) {
    if (!column.geo.covering.empty()) fail<Unsupported>("a covering is recomputed only in host memory");
    values = encoding.enqueue(job, source, *device);
    if (!wants_boxes && !job.options().count_on_device) return {};
    on_host = {encoding.download(values, *device), true};
    if (wants_boxes && job.description().output.turn != 0) source = encoding.download(source, *device);
  } else {
    on_host = encoding.transform(job, source);
    values = on_host.values;
  }
  if (on_host.any_failed) count_failures(job, values.length, encoding.paths(on_host.values), result);
  if (!wants_boxes) return {};
  return find_boxes(job, values.length, encoding.paths(source), encoding.paths(on_host.values),
                    column.edges == Edges::spherical);
}

void transform_table(const std::vector<GeometryColumn>& columns, Handover* device, GeometryResult& result) {
  ArrowValues& table = result.values;
  check_shape(table, 1, result.field.children.size());
  if (device && table.null_count != 0 && table.buffers[0] && table.offset != 0) {
    fail<Unsupported>("a slice of a table with null rows is transformed only in host memory");
  }
  table = flattened(table);
  for (const GeometryColumn& column : columns) {
    in_column(result.field.children[*column.child], [&] {
      std::vector<GeometryBox> boxes =
          transform_column(column, table.children[*column.child], device, result);
      write_covering(column.geo, boxes, result.field, table);
      if (column.job.options().boxes) result.boxes = std::move(boxes);
    });
  }
}

std::unique_ptr<Handover> hand_over(const ArrowValues& values, const GeometryOptions& options) {
  if (!values.device) return nullptr;
  const auto& [type, id, ready] = *values.device;
  if (type != ARROW_DEVICE_CUDA && type != ARROW_DEVICE_CUDA_MANAGED) {
    fail<Unsupported>("the array is on Arrow's device type {}, which is neither the CPU nor CUDA", type);
  }
  const Backend backend = options.transform.backend;
  if (backend != Backend::automatic && backend != Backend::cuda) {
    fail("the array is on a GPU, so the back end must be 'auto' or 'cuda'");
  }
  return std::make_unique<Handover>(static_cast<int>(id), options.stream, ready.get(),
                                    std::make_shared<ArrowValues>(values));
}

}  // namespace
}  // namespace geometry

GeometryResult transform_geometry(const Transformer& transformer, const ArrowField& field,
                                  const ArrowValues& values, const GeometryOptions& options) {
  GeometryResult result{field, values};
  const std::vector<geometry::GeometryColumn> columns = geometry::plan(transformer, options, result.field);
  const auto device = geometry::hand_over(values, options);
  if (columns.front().child) {
    geometry::transform_table(columns, device.get(), result);
  } else {
    result.boxes = geometry::transform_column(columns.front(), result.values, device.get(), result);
  }
  if (device) result.values.device = {values.device->type, values.device->id, device->finish()};
  if (std::ranges::count(columns, geometry::Edges::made_planar, &geometry::GeometryColumn::edges) > 0) {
    result.warnings.emplace_back(
        "edges that followed great circles are straight lines in the result; densify long ones first");
  }
  return result;
}

ArrowField transformed_field(const Transformer& transformer, const ArrowField& field,
                             const GeometryOptions& options) {
  ArrowField result = field;
  geometry::plan(transformer, options, result);
  return result;
}

}  // namespace warpsmith
