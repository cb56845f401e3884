#include "test/support/datum_cases.h"

#include <cmath>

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
                      TransformOptions options) {
  ASSERT_TRUE(theirs.exists());
  const PointSet there = theirs.transformed(points);
  EXPECT_TRUE(agree(points, transformed(ours, points, options), there, ends.target_geographic, micrometre));
  options.direction = Direction::inverse;
  EXPECT_TRUE(agree(there, transformed(ours, there, options), theirs.transformed(there, Direction::inverse),
                    ends.source_geographic, micrometre))
      << "inverse";
}

void expect_pipeline(const std::string& text, const PointSet& points, Ends ends,
                     const TransformOptions& options) {
  SCOPED_TRACE(text);
  expect_both_ways(Transformer::from_pipeline(text), CrsOracle(text), points, ends, options);
}

PointSet with_heights(PointSet points) {
  points.z = scatter({-500, 0, 9000, 1}, points.x.size(), 7).x;
  return points;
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
       }) {
    expect_pipeline(text, positions, {false, false}, options);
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
