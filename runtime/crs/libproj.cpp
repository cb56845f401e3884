// A survey asks libproj's operation factory what proj_create_crs_to_crs would, since that function does not
// give its candidates away.
#include "runtime/crs/libproj.h"

#include <proj_experimental.h>

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <numbers>

#include "base/fail.h"
#include "base/files.h"
#include "base/proj_syntax.h"
#include "projections/select/area.h"
#include "runtime/crs/area.h"
#include "runtime/crs/session.h"

namespace warpsmith::runtime {
namespace libproj {
namespace {

/// proj_trans bounds an area by the images of this many steps along each edge.
constexpr int steps_per_edge = 20;
/// From 9.2 on, operations are listed as if every known grid were there, and geocentric points are located.
constexpr int revised_choice = 902;

OperationInfo summary_of(const Session& session, const PJ* operation) {
  OperationInfo info;
  info.name = text_of(proj_get_name(operation));
  const double accuracy = proj_coordoperation_get_accuracy(session, operation);
  if (accuracy >= 0) info.accuracy = accuracy;
  info.area = area_of_use(session, operation, &info.area_name);
  info.ballpark = proj_coordoperation_has_ballpark_transformation(session, operation);
  return info;
}

/// A pipeline without a first step, a last one or both that swap x and y. Nothing if it has no such steps, or
/// fewer than two others.
std::optional<std::string> without_outer_swaps(std::string_view steps, bool first, bool last) {
  constexpr std::string_view head = "+proj=pipeline", swap = " +step +proj=axisswap +order=2,1";
  if (!consume(steps, head) || (first && !consume(steps, swap)) || (last && !steps.ends_with(swap)))
    return {};
  if (last) steps.remove_suffix(swap.size());
  if (!steps.starts_with(" +step ") || steps.rfind(" +step ") == 0) return {};
  return std::string(head).append(steps);
}

/// The horizontal part of a CRS, without any transformation bound to it.
Object horizontal_part(const Session& session, const PJ* crs) {
  switch (proj_get_type(crs)) {
    case PJ_TYPE_COMPOUND_CRS:
      return horizontal_part(session, Object(proj_crs_get_sub_crs(session, crs, 0)).get());
    case PJ_TYPE_BOUND_CRS:
      return horizontal_part(session, Object(proj_get_source_crs(session, crs)).get());
    default:
      return Object(proj_clone(session, crs));
  }
}

/// Whether the coordinates are a longitude and a latitude as seen from the centre, as those of planets often
/// are.
bool is_spherical(const Session& session, const PJ* crs) {
  const Object system(proj_crs_get_coordinate_system(session, crs));
  return system && proj_cs_get_type(session, system.get()) == PJ_CS_TYPE_SPHERICAL;
}

/// One of the two CRSs: its axes, and where an area lies in its coordinates.
class End {
 public:
  End(const Session& session, const std::string& text, bool always_xy)
      : session_(session), named_(create_crs(session, text)), crs_(without_epoch(session, named_.get())) {
    const Object horizontal = horizontal_part(session, crs_.get());
    const PJ_TYPE type = proj_get_type(horizontal.get());
    geocentric_ = proj_get_type(crs_.get()) == PJ_TYPE_GEOCENTRIC_CRS;
    const Axis declared = axes_of(horizontal.get())[0];
    Axis used = declared;
    if (always_xy) {
      if (const Object normalized{proj_normalize_for_visualization(session, horizontal.get())}) {
        used = axes_of(normalized.get())[0];
      }
    }
    swapped_ = used.name != declared.name;
    if (type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS ||
        (type == PJ_TYPE_GEODETIC_CRS && is_spherical(session, horizontal.get()))) {
      const double turn = 2 * std::numbers::pi / used.unit;
      axes_.turn = std::abs(turn - std::rint(turn)) < 1e-9 * turn ? std::rint(turn) : turn;
      axes_.latitude_first = used.direction == "north" || used.direction == "south";
    }
    area_ = all_areas_of_use(session, crs_.get());
    const Object flat(proj_crs_demote_to_2D(session_, nullptr, crs_.get()));
    if (flat && !take_own_projection(flat.get())) search_for_projection(flat.get());
  }

  /// With its epoch, if it has one.
  const PJ* crs() const { return named_.get(); }
  const std::optional<Bounds>& area() const { return area_; }
  bool geocentric() const { return geocentric_; }
  /// Whether the caller's first two coordinates are in the opposite order to the authority's.
  bool swapped() const { return swapped_; }

  /// The conversion from the other CRS, if this one is defined as a projection of it. Otherwise null.
  PJ* projection_of(const End& other) const {
    if (!has_own_projection_ || proj_get_type(crs()) != PJ_TYPE_PROJECTED_CRS ||
        proj_get_type(other.crs()) != PJ_TYPE_GEOGRAPHIC_2D_CRS) {
      return nullptr;
    }
    const Object base(proj_crs_get_geodetic_crs(session_, crs()));
    return proj_is_equivalent_to(base.get(), other.crs(), PJ_COMP_STRICT) ? from_geographic_.get() : nullptr;
  }

  Survey::End describe() const {
    const bool locatable = geocentric_ && from_geographic_;
    return {axes_, locatable
                       ? text_of(proj_as_proj_string(session_, from_geographic_.get(), PJ_PROJ_5, nullptr))
                       : ""};
  }

  /// The box with which proj_trans stands in for an area. The samples are at exactly its positions, since
  /// the last bit of a box decides for a point on the edge.
  std::optional<Bounds> choice_box(const Bounds& area) const {
    if (area == whole_world) return Bounds{-DBL_MAX, -DBL_MAX, DBL_MAX, DBL_MAX};
    if (geocentric_) return area;
    const double across = (area.xmax - area.xmin) / steps_per_edge;
    const double up = (area.ymax - area.ymin) / steps_per_edge;
    Outline edges;
    for (int step = 0; step <= steps_per_edge; ++step) {
      const double x = area.xmin + step * across, y = area.ymin + step * up;
      edges.x.insert(edges.x.end(), {x, x, area.xmin, area.xmax});
      edges.y.insert(edges.y.end(), {area.ymin, area.ymax, y, y});
    }
    return box_around(project(std::move(edges)));
  }

  std::optional<Bounds> domain_box(Bounds area) const {
    if (geocentric_) return {};
    area.xmax = unwrapped_east(area);
    Outline ring = project(outline_of(area, steps_per_edge));
    if (axes_.geographic()) {
      for (double& longitude : axes_.latitude_first ? ring.y : ring.x) {
        if (longitude > axes_.turn / 2 * (1 + 1e-12) && std::isfinite(longitude)) longitude -= axes_.turn;
      }
    }
    return box_around_ring(std::move(ring), axes_);
  }

 private:
  struct Axis {
    std::string name, direction;
    double unit = 1;
  };

  std::array<Axis, 2> axes_of(const PJ* crs) const {
    const Object system(proj_crs_get_coordinate_system(session_, crs));
    std::array<Axis, 2> axes;
    for (int index = 0; system && index < std::min(2, proj_cs_get_axis_count(session_, system.get()));
         ++index) {
      const char *name = nullptr, *direction = nullptr;
      double unit = 1;
      proj_cs_get_axis_info(session_, system.get(), index, &name, nullptr, &direction, &unit, nullptr,
                            nullptr, nullptr);
      axes[index] = {text_of(name), text_of(direction), unit};
    }
    return axes;
  }

  /// Most CRSs are in degrees from Greenwich, or projected from such a one. Their own definition then gives
  /// the same numbers as the operation that libproj would search its database for, which takes 10 ms.
  bool take_own_projection(const PJ* flat) {
    // Parameters such as +over are not in the definition. libproj keeps the PROJ string among the remarks.
    if (text_of(proj_get_remarks(flat)).find("PROJ CRS string") != std::string::npos) return false;
    const bool projected = proj_get_type(flat) == PJ_TYPE_PROJECTED_CRS;
    const Object owned(projected ? proj_crs_get_geodetic_crs(session_, flat) : nullptr);
    const PJ* base = projected ? owned.get() : flat;
    if (proj_get_type(base) != PJ_TYPE_GEOGRAPHIC_2D_CRS || proj_is_derived_crs(session_, base)) return false;
    double meridian = 1;
    proj_prime_meridian_get_parameters(session_, Object(proj_get_prime_meridian(session_, base)).get(),
                                       &meridian, nullptr, nullptr);
    const auto [first, second] = axes_of(base);
    const auto is_degrees = [](const Axis& axis) { return axis.unit == std::numbers::pi / 180; };
    const std::string directions = first.direction + " " + second.direction;
    if (meridian != 0 || !is_degrees(first) || !is_degrees(second) ||
        (directions != "north east" && directions != "east north")) {
      return false;
    }
    if (projected) from_geographic_.reset(proj_crs_get_coordoperation(session_, flat));
    has_own_projection_ = projected;
    is_geographic_ = !projected;
    takes_latitude_first_ = first.direction == "north";
    return true;
  }

  /// Areas are in degrees from Greenwich on no datum in particular, so the way from them to the CRS starts
  /// on an anonymous datum with the CRS's ellipsoid.
  void search_for_projection(const PJ* flat) {
    const Object geodetic(proj_crs_get_geodetic_crs(session_, crs_.get()));
    const Object ellipsoid(geodetic ? proj_get_ellipsoid(session_, geodetic.get()) : nullptr);
    if (!ellipsoid) return;
    double radius = 0, inverse_flattening = 0;
    proj_ellipsoid_get_parameters(session_, ellipsoid.get(), &radius, nullptr, nullptr, &inverse_flattening);
    const Object system(proj_create_ellipsoidal_2D_cs(session_, PJ_ELLPS2D_LONGITUDE_LATITUDE, nullptr, 0));
    const Object anonymous(proj_create_geographic_crs(
        session_, "unnamed crs", "unnamed datum", proj_get_name(ellipsoid.get()), radius, inverse_flattening,
        "Reference prime meridian", 0, nullptr, 0, system.get()));
    if (!anonymous) return;
    const OperationList ways(session_, anonymous.get(), flat, {},
                             PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID);
    for (int i = 0; i < ways.size(); ++i) {
      Object way = ways[i];
      const bool gridless = way && proj_coordoperation_get_grid_used_count(session_, way.get()) == 0;
      if (gridless || i == 0) from_geographic_ = std::move(way);
      if (gridless) break;
    }
  }

  Outline project(Outline points) const {
    if (!from_geographic_ && !is_geographic_) return {};
    if (takes_latitude_first_) std::swap(points.x, points.y);
    const std::size_t count = points.x.size();
    if (from_geographic_) {
      proj_trans_generic(from_geographic_.get(), PJ_FWD, points.x.data(), sizeof(double), count,
                         points.y.data(), sizeof(double), count, nullptr, 0, 0, nullptr, 0, 0);
    }
    if (swapped_) std::swap(points.x, points.y);
    return points;
  }

  const Session& session_;
  Object named_, crs_, from_geographic_;
  std::optional<Bounds> area_;
  Axes axes_;
  bool geocentric_ = false, swapped_ = false, has_own_projection_ = false;
  /// Whether an area needs no projection, and whether its latitudes go in first.
  bool is_geographic_ = false, takes_latitude_first_ = false;
};

class Surveyor {
 public:
  Surveyor(const std::string& source, const std::string& target, const CrsOptions& options)
      : options_(options),
        source_(session_, source, options.always_xy),
        target_(session_, target, options.always_xy) {}

  Survey run() {
    survey_.proj_version = session_.version();
    survey_.source = source_.describe();
    survey_.target = target_.describe();
    survey_.common_area = narrowed(std::nullopt);
    list_operations();
    find_pinned_name();
    for (Survey::Operation& operation : survey_.operations) {
      if (operation.offered && survey_.chooses_per_point) locate(operation);
      if (operation.info.usable) operation.domain = domain_of(operation.info);
      if (operation.domain) {
        operation.source_domain = source_.domain_box(*operation.domain);
        operation.target_domain = target_.domain_box(*operation.domain);
      }
    }
    return std::move(survey_);
  }

 private:
  using Operations = std::vector<Survey::Operation>;

  void list_operations() {
    const bool revised = session_.version() >= revised_choice;
    Operations offered, known;
    if (revised || options_.only_best) {
      offered = known = list(PROJ_GRID_AVAILABILITY_KNOWN_AVAILABLE);
      const auto is_real = [](const auto& one) { return one.info.usable && !one.info.ballpark; };
      if (std::ranges::none_of(offered, is_real) && (known.size() > 1 || !options_.only_best)) {
        // Operations through a third datum turn up only when those with missing grids are out of the way.
        const Operations others = list(PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID);
        std::erase_if(offered, [&](const auto& one) { return one.info.ballpark || !options_.only_best; });
        offered.insert(offered.end(), others.begin(), others.end());
      }
    } else {
      offered = list(PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID);
      const bool exact = offered.size() == 1 && offered[0].info.accuracy == 0.0;
      if (!exact) known = list(PROJ_GRID_AVAILABILITY_KNOWN_AVAILABLE);
      // libproj discards an operation whose grid only we can find.
      if (offered.empty()) offered = known;
    }
    const bool locatable = revised || (!source_.geocentric() && !target_.geocentric());
    survey_.chooses_per_point = offered.size() > 1 && locatable;
    if (!options_.only_best) {
      std::erase_if(offered, [](const auto& one) { return !one.info.usable; });
      for (Survey::Operation& operation : known) {
        operation.offered = false;
        if (!operation.info.usable) offered.push_back(std::move(operation));
      }
    }
    survey_.operations = std::move(offered);
  }

  Operations list(PROJ_GRID_AVAILABILITY_USE grids) {
    session_.take_log();
    // Between a projected CRS and its base, a search would find only the conversion that is already at hand.
    if (!options_.area_of_interest && !options_.accuracy) {
      if (PJ* conversion = target_.projection_of(source_)) return {{describe(conversion)}};
      if (const PJ* conversion = source_.projection_of(target_)) {
        if (const Object back{proj_coordoperation_create_inverse(session_, conversion)})
          return {{describe(back.get())}};
      }
    }
    const OperationList found(session_, source_.crs(), target_.crs(), options_, grids);
    Operations operations;
    for (int i = 0; i < found.size(); ++i) {
      if (const Object operation = found[i]) operations.push_back({describe(operation.get())});
    }
    return operations;
  }

  OperationInfo describe(PJ* operation) {
    OperationInfo info = summary_of(session_, operation);
    info.pipeline = text_of(proj_as_proj_string(session_, operation, PJ_PROJ_5, nullptr));
    info.usable = put_in_callers_order(info.pipeline, operation) && !info.pipeline.empty();
    const int grid_count = proj_coordoperation_get_grid_used_count(session_, operation);
    for (int i = 0; i < grid_count; ++i) {
      const char *name = nullptr, *file = nullptr, *url = nullptr;
      int direct = 0, available = 0;
      proj_coordoperation_get_grid_used(session_, operation, i, &name, &file, nullptr, &url, &direct, nullptr,
                                        &available);
      const bool optional = text_of(name).starts_with('@');
      const std::string plain = text_of(name).substr(optional);
      if (!add_grid(info, plain, available ? text_of(file) : "")) {
        if (direct) survey_.grid_urls[plain] = text_of(url);
        info.usable &= optional;
      }
    }
    // libproj does not count a deformation model among the grids, but it too passes on without the file.
    constexpr std::string_view model = "+proj=defmodel +model=";
    if (const std::size_t at = info.pipeline.find(model); at != std::string::npos && info.usable) {
      const std::string rest = info.pipeline.substr(at + model.size()), name = rest.substr(0, rest.find(' '));
      if (std::ranges::count(info.grids, name, &GridInfo::name) == 0) info.usable = add_grid(info, name, "");
    }
    return info;
  }

  /// Returns whether that was possible. Mostly it is enough to drop the step that swaps the axes. libproj
  /// would build the whole operation once more, and open its grids.
  bool put_in_callers_order(std::string& pipeline, const PJ* operation) {
    if (!source_.swapped() && !target_.swapped()) return true;
    if (auto shorter = without_outer_swaps(pipeline, source_.swapped(), target_.swapped())) {
      pipeline = std::move(*shorter);
      return true;
    }
    const Object normalized(proj_normalize_for_visualization(session_, operation));
    if (!normalized) return false;
    const auto sets_epoch = [&] { return pipeline.find("+proj=set +v_4=") != std::string::npos; };
    const bool had_epoch = sets_epoch();
    pipeline = text_of(proj_as_proj_string(session_, normalized.get(), PJ_PROJ_5, nullptr));
    survey_.lost_epoch |= had_epoch && !sets_epoch();
    return true;
  }

  /// Returns whether the grid is available. libproj's word on that is not enough: it misses `null`, a grid in
  /// the current folder, and one that is there under its former name only.
  bool add_grid(OperationInfo& info, const std::string& name, std::string file) {
    if (name == "null") return true;
    if (!file.starts_with('/') || name.find('/') != std::string::npos) file = session_.find(name);
    if (file.empty() || name.find('/') != std::string::npos) {
      survey_.loose_files[name] = file_stamp(name);
      if (std::error_code ignored; file.empty() && std::filesystem::is_regular_file(name, ignored))
        file = name;
    }
    if (file.empty()) file = former_file(name);
    if (!file.empty()) survey_.grid_files[name] = file;
    info.grids.push_back({name, !file.empty()});
    return !file.empty();
  }

  std::string former_file(const std::string& name) const {
    const char* file = nullptr;
    int available = 0;
    proj_grid_get_info_from_database(session_, name.c_str(), &file, nullptr, nullptr, nullptr, nullptr,
                                     &available);
    return available ? text_of(file) : "";
  }

  void locate(Survey::Operation& operation) const {
    if (!operation.info.area && session_.version() < revised_choice) return;
    const Bounds area = operation.info.area.value_or(whole_world);
    std::vector<Bounds> parts = {area};
    if (area.xmin > area.xmax) {
      parts = {{area.xmin, area.ymin, 180, area.ymax}, {-180, area.ymin, area.xmax, area.ymax}};
    }
    for (const Bounds& part : parts) {
      const auto source = source_.choice_box(part), target = target_.choice_box(part);
      if (source && target) operation.regions.push_back({part, *source, *target});
    }
  }

  /// The area within those of the CRSs and the area of interest. Nothing when none of them is known.
  std::optional<Bounds> narrowed(std::optional<Bounds> area) const {
    // libproj gives the whole world to an operation that it made up between two PROJ strings.
    if (area == whole_world) area.reset();
    for (const auto& limit : {source_.area(), target_.area(), options_.area_of_interest}) {
      if (!limit) continue;
      area = area ? intersect_areas(*area, *limit) : limit;
      if (!area) break;
    }
    return area;
  }

  /// Data spills over the edge of a zone, so an operation's own area is kept while it is not much larger than
  /// what the CRSs have in common with it.
  std::optional<Bounds> domain_of(const OperationInfo& operation) const {
    std::optional<Bounds> area = operation.area;
    // A conversion holds wherever its CRSs are used, which may be far beyond the zone that it was made for.
    const bool converts =
        !survey_.chooses_per_point && !operation.ballpark && operation.accuracy.value_or(0) == 0;
    if (converts && area && source_.area() && target_.area() && survey_.common_area)
      area = projections::enclose_areas(*area, *survey_.common_area);
    const auto size = [](const Bounds& box) {
      return (unwrapped_east(box) - box.xmin) * (box.ymax - box.ymin);
    };
    const std::optional<Bounds> common = narrowed(area);
    return area && common && !options_.area_of_interest && size(*area) < 2 * size(*common) ? area : common;
  }

  void find_pinned_name() {
    const Object operation = operation_by_code(session_, options_.operation);
    if (operation) survey_.pinned_name = text_of(proj_get_name(operation.get()));
  }

  const CrsOptions& options_;
  Session session_;
  End source_, target_;
  Survey survey_;
};

}  // namespace

Survey survey(const std::string& source, const std::string& target, const CrsOptions& options) {
  Survey found = Surveyor(source, target, options).run();
  if (found.operations.empty()) {
    const bool narrowed =
        options.area_of_interest || options.accuracy || !options.allow_ballpark || !options.authority.empty();
    fail("PROJ knows no operation from '{}' to '{}'{}", abridged(source), abridged(target),
         narrowed ? " that meets the limits on area, accuracy, authority and ballpark shifts" : "");
  }
  return found;
}

OperationInfo operation(const std::string& text) {
  const Session session;
  const Object found = create_operation(session, text);
  OperationInfo info = summary_of(session, found.get());
  info.pipeline = text_of(proj_as_proj_string(session, found.get(), PJ_PROJ_5, nullptr));
  if (info.pipeline.empty())
    fail<Unsupported>("PROJ has no pipeline for the operation '{}'{}", info.name, session.take_log());
  return info;
}

CrsRecord crs_record(const std::string& text) {
  const Session session;
  const End end(session, text, /*always_xy=*/true);
  const Object crs = without_epoch(session, end.crs()), horizontal = horizontal_part(session, crs.get());
  constexpr std::array<const char*, 2> one_line = {"MULTILINE=NO", nullptr};
  CrsRecord record{.projjson = text_of(proj_as_projjson(session, crs.get(), one_line.data())),
                   .name = text_of(proj_get_name(crs.get())),
                   .north_first = end.swapped()};
  if (const Object ellipsoid{proj_get_ellipsoid(session, horizontal.get())};
      ellipsoid && !is_spherical(session, horizontal.get())) {
    double a = 1, b = 1;
    proj_ellipsoid_get_parameters(session, ellipsoid.get(), &a, &b, nullptr, nullptr);
    record.es = (a - b) * (a + b) / (a * a);
  }
  for (const PJ* named : {horizontal.get(), crs.get()}) {
    const std::string authority = text_of(proj_get_id_auth_name(named, 0));
    const std::string code = text_of(proj_get_id_code(named, 0));
    if (authority == "EPSG") std::from_chars(code.data(), code.data() + code.size(), record.srid);
    if (authority == "OGC" && code == "CRS84") record.srid = 4326;
  }
#if PROJ_AT_LEAST_VERSION(9, 2, 0)
  if (!proj_is_crs(end.crs())) record.epoch = proj_coordinate_metadata_get_epoch(session, end.crs());
#endif
  return record;
}

std::string crs_as_proj_string(const std::string& code) {
  const Session session;
  const Object crs(proj_create(session, ("+init=" + code + " +type=crs").c_str()));
  return crs ? text_of(proj_as_proj_string(session, crs.get(), PJ_PROJ_4, nullptr)) : "";
}

std::string find_renamed_grid(const std::string& name) {
  if (find_installation().database.empty()) return {};
  const Session session;
  const char* file = nullptr;
  int available = 0;
  proj_grid_get_info_from_database(session, name.c_str(), &file, nullptr, nullptr, nullptr, nullptr,
                                   &available);
  return available ? text_of(file) : "";
}

}  // namespace libproj

}  // namespace warpsmith::runtime
