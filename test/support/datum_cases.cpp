#include "test/support/datum_cases.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "test/support/crs_oracle.h"
#include "test/support/environment.h"
#include "test/support/grid_writer.h"

namespace warpsmith::test {
namespace {

constexpr double micrometre = 1e-6;
constexpr Bounds world = {-180, -90, 180, 90};

struct Ends {
  bool source_geographic, target_geographic;
};

/// Forward on the points, and back from what PROJ made of them.
void expect_both_ways(const Transformer& ours, const CrsOracle& theirs, const PointSet& points, Ends ends,
                      TransformOptions options, double inverse_metres = micrometre) {
  ASSERT_TRUE(theirs.exists());
  const PointSet there = theirs.transformed(points);
  EXPECT_TRUE(agree(points, transformed(ours, points, options), there, ends.target_geographic, micrometre));
  options.direction = Direction::inverse;
  EXPECT_TRUE(agree(there, transformed(ours, there, options), theirs.transformed(there, Direction::inverse),
                    ends.source_geographic, inverse_metres))
      << "inverse";
}

void expect_pipeline(const std::string& text, const PointSet& points, Ends ends,
                     const TransformOptions& options, double inverse_metres = micrometre) {
  SCOPED_TRACE(text);
  expect_both_ways(Transformer::from_pipeline(text), CrsOracle(text), points, ends, options, inverse_metres);
}

PointSet with_heights(PointSet points) {
  points.z = scatter({-500, 0, 9000, 1}, points.x.size(), 7).x;
  return points;
}

using nlohmann::json;

/// Ten by ten vertices, about a kilometre apart.
std::string triangulation(const char* fallback) {
  json document = json::parse(read_file(source_path("test/data/grids/triangles.json")));
  document["fallback_strategy"] = fallback;
  document["vertices"] = document["triangles"] = json::array();
  const auto field = ripples(1);
  for (int i = 0; i < 100; ++i) {
    const int column = i % 10, row = i / 10;
    const double x = 1000 * column + 200 * std::sin(i), y = 1000 * row + (row > 0 ? 200 * std::cos(i) : 0);
    document["vertices"].push_back(
        {x, y, x + field(0, column, row), y + field(1, column, row), field(2, column, row)});
    if (column == 9 || row == 9) continue;
    document["triangles"].push_back({i, i + 1, i + 10});
    document["triangles"].push_back({i + 1, i + 10, i + 11});
  }
  return document.dump();
}

/// Overlapping components, with every kind of time function.
std::string deformation_model(const char* method, const std::array<std::string, 2>& grids) {
  json document = json::parse(read_file(source_path("test/data/grids/model.json")));
  document["horizontal_offset_method"] = method;
  document["vertical_offset_unit"] = "metre";
  document["extent"]["parameters"]["bbox"] = {0, 40, 10, 50};
  document["time_extent"]["last"] = "2028-01-01T00:00:00Z";
  json component = document["components"][0];
  component["uncertainty_type"] = "none";
  document["components"].clear();
  const json functions = json::parse(R"([
    {"type": "constant"},
    {"type": "velocity", "parameters": {"reference_epoch": "2004-03-01T12:30:00Z"}},
    {"type": "step", "parameters": {"step_epoch": "2011-02-22T00:00:00Z"}},
    {"type": "reverse_step", "parameters": {"step_epoch": "2016-11-14T00:00:00Z"}},
    {"type": "piecewise", "parameters": {"before_first": "linear", "after_last": "zero", "model": [
      {"epoch": "2000-01-01T00:00:00Z", "scale_factor": 0.5}, {"epoch": "2005-06-01T00:00:00Z", "scale_factor": 1},
      {"epoch": "2005-06-01T00:00:00Z", "scale_factor": -1}, {"epoch": "2020-01-01T00:00:00Z", "scale_factor": 2}]}},
    {"type": "piecewise", "parameters": {"before_first": "zero", "after_last": "constant", "model": [
      {"epoch": "1995-01-01T00:00:00Z", "scale_factor": 1}, {"epoch": "2015-01-01T00:00:00Z", "scale_factor": 3}]}},
    {"type": "exponential", "parameters": {"reference_epoch": "2001-01-01T00:00:00Z", "relaxation_constant": 4,
      "end_epoch": "2018-01-01T00:00:00Z", "before_scale_factor": 0.1, "initial_scale_factor": 1, "final_scale_factor": 2}}
  ])");
  for (int i = 0; i < std::ssize(functions); ++i) {
    component["time_function"] = functions[i];
    component["displacement_type"] = std::array{"3d", "horizontal", "vertical"}[i % 3];
    component["spatial_model"]["filename"] = grids[i % 2];
    component["extent"]["parameters"]["bbox"] = {0.3 * i, 40, 10, 50 - 0.7 * i};
    document["components"].push_back(component);
  }
  return document.dump();
}

}  // namespace

void expect_datum_steps_match_proj(const TransformOptions& options, std::size_t points) {
  PointSet places = with_heights(scatter({-180, -89, 180, 89}, points));
  for (const char* text : {
           "+proj=geogoffset +dlat=-5.86 +dlon=0.28 +dh=3",
           "+proj=vertoffset +lat_0=46.9 +lon_0=0 +dh=-0.245 +slope_lat=-0.21 +slope_lon=-0.032 +ellps=GRS80",
           "+proj=molodensky +ellps=intl +dx=-87 +dy=-98 +dz=-121 +da=-251 +df=-1.4192702e-05",
           "+proj=molodensky +ellps=intl +dx=-87 +dy=-98 +dz=-121 +da=-251 +df=-1.4192702e-05 +abridged",
           "+proj=longlat +ellps=airy +towgs84=446.448,-125.157,542.06,0.15,0.247,0.842,-20.489",
       }) {
    expect_pipeline(text, places, {true, true}, options);
  }
  expect_pipeline("+proj=cart +ellps=bessel", places, {true, false}, options);
  expect_pipeline("+proj=geocent +ellps=WGS84 +units=km", places, {true, false}, options);

  PointSet positions = CrsOracle("+proj=cart +ellps=GRS80").transformed(places);
  positions.t = scatter({1985, 0, 2030, 1}, points).x;
  positions.t[0] = INFINITY;
  const std::string seven = " +x=598.1 +y=73.7 +z=418.2 +rx=20.2 +ry=4.5 +rz=-24.55 +s=6.7";
  const std::string rates =
      " +dx=0.01 +dy=-0.02 +dz=0.03 +drx=0.001 +dry=0.002 +drz=-0.003 +ds=0.1 +t_epoch=2010";
  for (const std::string& text : std::initializer_list<std::string>{
           "+proj=helmert +x=-87 +y=-98 +z=-121",
           "+proj=helmert +convention=position_vector" + seven,
           "+proj=helmert +convention=coordinate_frame +exact" + seven,
           "+proj=helmert +convention=coordinate_frame" + seven + rates,
           "+proj=helmert +convention=position_vector +exact" + seven + rates,
           "+proj=helmert +x=-9597.3572 +y=0.6112 +s=0.304794780637 +theta=-1.244048",
           "+proj=molobadekas +convention=coordinate_frame +px=2464351.59 +py=-5783466.61 +pz=974809.81" +
               seven,
           "+proj=affine +xoff=1 +yoff=2 +zoff=3 +s11=0.9 +s12=0.1 +s21=-0.2 +s23=0.3 +s31=0.4 +s33=1.1",
           "+proj=topocentric +ellps=WGS84 +lon_0=-70 +lat_0=-33 +h_0=600",
           "+proj=topocentric +ellps=GRS80 +X_0=3652755 +Y_0=319574 +Z_0=5201547",
       }) {
    expect_pipeline(text, positions, {false, false}, options);
  }

  // Some of these points are out of range.
  const PointSet plane = scatter({-3e5, -4e5, 6e5, 4e5}, points);
  const std::string real =
      " +deg=2 +fwd_u=100,1.001,2e-9,0.01,3e-9,-1e-9 +fwd_v=-50,0.999,1e-9,-0.02,4e-9,5e-9";
  const std::string complex = " +deg=2 +fwd_c=300,-200,0.998,0.03,1e-9,-2e-9";
  const std::string horner = "+proj=horner +ellps=intl +fwd_origin=1000,2000",
                    back = " +inv_origin=1100,1950";
  for (const std::string& text :
       {horner + real + back + " +inv_u=1,0.9,1e-9,0,2e-9,3e-9 +inv_v=2,1.1,0,0.1,1e-9,0",
        horner + complex + back + " +inv_c=5,6,1,-0.03,2e-9,1e-9 +uneg",
        horner + complex + back + " +inv_c=5,6,1,-0.03,2e-9,1e-9 +vneg +range=3e5"}) {
    expect_pipeline(text, plane, {false, false}, options);
  }
  for (const std::string& text : {horner + real, horner + complex}) {
    expect_pipeline(text + " +inv_tolerance=1e-8", scatter({-3e5, -3e5, 3e5, 3e5}, points), {false, false},
                    options);
  }
}

void expect_grid_steps_match_proj(const TransformOptions& options, std::size_t points) {
  const ScratchFolder folder;
  const auto file = [&](const std::string& name, const std::string& bytes) {
    write_file_atomically(folder / name, bytes);
    return folder / name;
  };
  const auto expect_grid = [&](const std::string& text, const Bounds& box) {
    expect_pipeline(text, with_heights(scatter(box, points)), {true, true}, options);
  };
  expect_grid("+proj=hgridshift +grids=BETA2007.gsb", {5, 46, 17, 56});
  expect_grid("+proj=hgridshift +grids=@absent.gsb,ntf_r93.gsb,BETA2007.gsb,null", {-8, 40, 17, 56});
  expect_grid("+proj=hgridshift +grids=nzgd2kgrid0005.gsb", {165, -49, -178, -33});
  expect_grid("+proj=vgridshift +grids=egm96_15.gtx", world);

  // The shifts jump at the edges of these subgrids, so taking the wrong one is an error of metres.
  const std::vector<MadeGrid> nested = {{0, 40, 0.5, 21, 21, ripples(1), "WEST"},
                                        {2, 42, 0.25, 17, 17, ripples(2), "MIDDLE", "WEST"},
                                        {3, 43, 0.125, 9, 9, ripples(3), "INNER", "MIDDLE"},
                                        {9, 40, 0.5, 9, 9, ripples(4), "EAST"},
                                        {7, 47, 0.25, 5, 5, ripples(5), "ASIDE", "WEST"}};
  expect_grid("+proj=hgridshift +grids=" + file("little.gsb", ntv2_bytes(nested)), {-1, 39, 14, 51});
  expect_grid("+proj=hgridshift +grids=" + file("big.gsb", ntv2_bytes(nested, std::endian::big)),
              {-1, 39, 14, 51});
  const MadeGrid pacific = {-186, 50, 0.5, 25, 13, ripples(6)};
  expect_grid("+proj=hgridshift +grids=" + file("pacific.ct2", ctable2_bytes(pacific)), {172, 49, -172, 57});
  const std::string degrees =
      R"(<Item name="DESCRIPTION" sample="0">latitude_offset</Item><Item name="UNITTYPE" sample="0">arc-second</Item>)"
      R"(<Item name="DESCRIPTION" sample="1">longitude_offset</Item><Item name="UNITTYPE" sample="1">arc-second</Item>)"
      R"(<Item name="positive_value" sample="1">west</Item>)";
  expect_grid("+proj=hgridshift +grids=" + file("west.tif", geotiff_bytes(nested[0], 2, degrees)),
              {-1, 39, 11, 51});

  MadeGrid holed = nested[0];
  holed.value = [](int band, double longitude, double latitude) {
    return std::hypot(longitude - 5, latitude - 45) < 2 ? -88.8888F : ripples(1)(band, longitude, latitude);
  };
  expect_grid("+proj=vgridshift +multiplier=0.5 +grids=" + file("holed.gtx", gtx_bytes(holed)),
              {-1, 39, 11, 51});

  PointSet dated = with_heights(scatter({1, 41, 9, 49}, points));
  dated.t = scatter({2000, 0, 2020, 1}, points).x;
  expect_pipeline("+proj=hgridshift +t_epoch=2010 +t_final=2018 +grids=" + folder / "little.gsb", dated,
                  {true, true}, options);
  const PointSet positions = CrsOracle("+proj=cart +ellps=GRS80").transformed(dated);
  const std::string translations = file("xyz.tif", geotiff_bytes(nested[0], 3, ""));
  expect_pipeline("+proj=xyzgridshift +ellps=GRS80 +grid_ref=output_crs +grids=" + translations, positions,
                  {false, false}, options);
}

void expect_models_match_proj(const TransformOptions& options, std::size_t points) {
  const ScratchFolder folder;
  const auto file = [&](const std::string& name, const std::string& bytes) {
    write_file_atomically(folder / name, bytes);
    return folder / name;
  };
  for (const char* fallback : {"none", "nearest_side", "nearest_centroid"}) {
    // Beyond a corner two triangles are equally near, so those points stay beside one side.
    const Bounds box = fallback == std::string("nearest_side") ? Bounds{200, -300, 800, 900}
                                                               : Bounds{-900, -900, 9900, 9900};
    expect_pipeline("+proj=tinshift +file=" + file(fallback + std::string(".json"), triangulation(fallback)),
                    with_heights(scatter(box, points)), {false, false}, options);
  }

  PointSet dated = with_heights(scatter({-0.5, 39.5, 10.5, 50.5}, points));
  dated.t = scatter({1985, 0, 2030, 1}, points).x;
  const MadeGrid wide = {0, 40, 0.5, 21, 21, ripples(1)};
  const std::string velocities = " +grids=" + file("velocities.tif", geotiff_bytes(wide, 3, ""));
  MadeGrid in_radians = wide;
  in_radians.value = [](int band, double x, double y) { return 2e5F * ripples(2)(band, x, y); };
  const std::string pair = " +xy_grids=" + file("xy.ct2", ctable2_bytes(in_radians)) +
                           " +z_grids=" + file("z.gtx", gtx_bytes(wide));
  for (const std::string& rest : {"+t_epoch=2000" + velocities, "+dt=-7.25" + velocities, "+dt=12" + pair}) {
    const std::string text = "+proj=deformation +ellps=GRS80 " + rest;
    const CrsOracle cart("+proj=cart +ellps=GRS80");
    // PROJ's inverse does not converge, and misses by up to 0.1 mm. Ours must undo PROJ's forward step.
    expect_pipeline(text, cart.transformed(dated), {false, false}, options, 1e-4);
    PointSet inside = with_heights(scatter({1, 41, 9, 49}, points));
    inside.t = dated.t;
    const PointSet start = cart.transformed(inside), moved = CrsOracle(text).transformed(start);
    TransformOptions back = options;
    back.direction = Direction::inverse;
    EXPECT_TRUE(
        agree(moved, transformed(Transformer::from_pipeline(text), moved, back), start, false, micrometre));
  }

  const std::array grids = {file("wide.tif", geotiff_bytes(wide, 3, "")),
                            file("narrow.tif", geotiff_bytes({2, 42, 0.25, 21, 21, ripples(3)}, 3, ""))};
  for (const char* method : {"addition", "geocentric"}) {
    expect_pipeline(
        "+proj=defmodel +model=" + file(method + std::string(".json"), deformation_model(method, grids)),
        dated, {true, true}, options, 1e-5);
  }
}

void expect_choices_match_proj(const TransformOptions& options, std::size_t points) {
  struct Pair {
    const char *source, *target;
    Bounds box;
    Ends ends;
  };
  for (const auto& [source, target, box, ends] : {
           Pair{"EPSG:4267", "EPSG:4326", {165, 5, -45, 85}, {true, true}},
           Pair{"EPSG:4230", "EPSG:4326", {-20, 22, 50, 85}, {true, true}},
           Pair{"EPSG:4326", "EPSG:27700", {-10, 48, 4, 62}, {true, false}},
           Pair{"EPSG:27700", "EPSG:32630", {-4e5, -3e5, 1.1e6, 1.6e6}, {false, false}},
           // A conic reads the longitude itself, where a transverse Mercator reads its sine and cosine.
           Pair{"EPSG:4326", "EPSG:31370", {0, 47, 9, 54}, {true, false}},
           // Reaches past BETA2007, into the boxes of its rivals and beyond all of them.
           Pair{"EPSG:31467", "EPSG:25832", {3.1e6, 5.1e6, 4.1e6, 6.3e6}, {false, false}},
           Pair{"EPSG:4272", "EPSG:4326", {160, -55, -170, -30}, {true, true}},
           Pair{"EPSG:4326+5773", "EPSG:4979", world, {true, true}},
       }) {
    SCOPED_TRACE(std::string(source) + " to " + target);
    expect_both_ways(Transformer::from_crs(source, target), CrsOracle(source, target),
                     with_heights(scatter(box, points)), ends, options);
  }

  // Areas of use end on hundredths of a degree, so many of these points lie exactly on an edge.
  PointSet rounded = scatter({-20, 22, 50, 85}, points);
  for (auto* column : {&rounded.x, &rounded.y}) {
    for (double& value : *column) value = std::rint(value * 100) / 100;
  }
  EXPECT_TRUE(agree(rounded, transformed(Transformer::from_crs("EPSG:4230", "EPSG:4326"), rounded, options),
                    CrsOracle("EPSG:4230", "EPSG:4326").transformed(rounded), true, micrometre));
}

}  // namespace warpsmith::test
