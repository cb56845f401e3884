// Grid files that must be refused, interpolation that libproj 9.1 cannot judge, and compression.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "base/files.h"
#include "projections/grids/deformation_model.h"
#include "projections/grids/grid_files.h"
#include "projections/grids/low_rank.h"
#include "projections/grids/triangulation.h"
#include "runtime/crs/lookup.h"
#include "test/support/crs_oracle.h"
#include "test/support/grid_writer.h"
#include "test/support/refusal.h"

namespace warpsmith::test {
namespace {

using namespace projections;
using Kind = GridUse::Kind;

const MadeGrid small = {0, 40, 0.5, 5, 4, ripples(1)};
const TransformOptions on_cpu = {.backend = Backend::cpu};

ShiftGrid parse_shift_grid(std::string_view bytes, const GridUse& use, const std::string& name) {
  return read_grid(GridFile(bytes, name), use);
}

struct Sample {
  std::string name, bytes;
  Kind kind;
};

std::vector<Sample> samples() {
  const std::string ntv2 = ntv2_bytes({small, {0.5, 40.5, 0.25, 3, 3, ripples(2), "TWO", "ONE"}});
  const std::string factors = format_low_rank(compress_grid(parse_shift_grid(ntv2, {}, "a"), 0.01, "a"));
  return {{"a.gsb", ntv2, Kind::horizontal},
          {"a.ct2", ctable2_bytes(small), Kind::horizontal},
          {"a.gtx", gtx_bytes(small), Kind::vertical},
          {"a.tif", geotiff_bytes(small, 2, ""), Kind::horizontal},
          {"a.svd", factors, Kind::low_rank}};
}

template <class Number>
std::string with(std::string bytes, std::size_t offset, Number value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
  return bytes;
}

TEST(GridFiles, EveryTruncationIsRefusedByName) {
  testing::internal::CaptureStderr();
  for (const Sample& sample : samples()) {
    EXPECT_FALSE(parse_shift_grid(sample.bytes, {sample.kind}, sample.name).patches.empty());
    for (std::size_t size = 0; size < sample.bytes.size(); ++size) {
      EXPECT_REFUSED(sample.name, parse_shift_grid(sample.bytes.substr(0, size), {sample.kind}, sample.name))
          << size;
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

/// Each of these would ask for gigabytes if it were believed.
TEST(GridFiles, ImpossibleHeadersAreRefused) {
  const std::vector<Sample> all = samples();
  const auto parse = [&](int index, const std::string& bytes) {
    parse_shift_grid(bytes, {all[index].kind}, all[index].name);
  };
  const std::string &ntv2 = all[0].bytes, &ctable2 = all[1].bytes, &factors = all[4].bytes;
  EXPECT_REFUSED("a.gsb has 2000000000 subgrids", parse(0, with(ntv2, 40, 2000000000)));
  EXPECT_REFUSED("says it has 20", parse(0, with(ntv2, 176 + 8 * 16 + 8, 1e-4)));
  EXPECT_REFUSED("no proper extent", parse(0, with<double>(ntv2, 176 + 4 * 16 + 8, NAN)));
  EXPECT_REFUSED("seconds", parse(0, with(ntv2, 56, 'M')));
  const std::string fine = with(with(ctable2, 112, 1e-9), 120, 1e-9);
  EXPECT_REFUSED("a.ct2 is truncated", parse(1, with(with(fine, 128, 1000000000), 132, 1000000000)));
  EXPECT_REFUSED("-5 nodes", parse(1, with(ctable2, 128, -5)));
  EXPECT_REFUSED("no area", parse(2, with(all[2].bytes, 36, 0x7f7f7f7f)));
  const std::string dense = geotiff_bytes({0, 40, 1e-7, 5, 4, ripples(1)}, 2, "");
  EXPECT_REFUSED("a.tif is truncated or inconsistent", parse(3, with(dense, 18, 1000000000)));
  EXPECT_REFUSED("version 2", parse(4, with(factors, 8, 2)));
  EXPECT_REFUSED("rank", parse(4, with(factors, 32 + 40, 1000000000)));
  EXPECT_REFUSED("longer", parse(4, factors + "x"));
}

TEST(GridFiles, AStepTakesOnlyItsOwnKind) {
  const ScratchFolder folder;
  for (const Sample& sample : samples()) write_file_atomically(folder / sample.name, sample.bytes);
  const auto plan = [&](const std::string& text) { plan_pipeline(text, {{folder.path()}}); };
  EXPECT_REFUSED("a.gtx holds no horizontal shifts", plan("+proj=hgridshift +grids=a.gtx"));
  EXPECT_REFUSED("a.gsb holds no vertical shifts", plan("+proj=vgridshift +grids=a.gsb"));
  EXPECT_REFUSED("only +proj=svdgridshift", plan("+proj=hgridshift +grids=a.svd"));
  EXPECT_REFUSED("compress-grid", plan("+proj=svdgridshift +grids=a.gsb"));
  EXPECT_REFUSED("TYPE", plan("+proj=gridshift +grids=a.tif"));
  EXPECT_REFUSED("the grid b.gsb is not in " + folder.path(), plan("+proj=hgridshift +grids=@c.gsb,b.gsb"));
}

TEST(GridFiles, AreReadOnceUntilTheyChange) {
  const ScratchFolder folder;
  const auto storage = [&] { return load_grid(folder / "a.gsb", {}).values->storage(); };
  write_file_atomically(folder / "a.gsb", ntv2_bytes({small}));
  const auto first = storage();
  EXPECT_EQ(storage(), first);
  write_file_atomically(folder / "a.gsb", ntv2_bytes({{0, 40, 0.5, 5, 5, ripples(2)}}));
  EXPECT_NE(storage(), first);
}

TEST(GridFiles, AreFreedWithTheirLastTransformer) {
  const ScratchFolder folder;
  write_file_atomically(folder / "a.gsb", ntv2_bytes({small}));
  std::optional shift = Transformer::from_pipeline("+proj=hgridshift +grids=" + folder / "a.gsb");
  transformed(*shift, {{1}, {41}}, on_cpu);
  const std::weak_ptr<const void> values = load_grid(folder / "a.gsb", {}).values->storage();
  EXPECT_FALSE(values.expired());
  shift.reset();
  EXPECT_TRUE(values.expired());
}

TEST(GridFiles, OfUnlikeKindsCanShareATable) {
  const ScratchFolder folder;
  // Fifteen heights would leave the shifts that follow them halfway through a node.
  write_file_atomically(folder / "a.gtx", gtx_bytes({0, 40, 0.5, 5, 3, ripples(2)}));
  write_file_atomically(folder / "a.gsb", ntv2_bytes({small}));
  const std::string steps = "+proj=pipeline +step +proj=vgridshift +grids=" + folder / "a.gtx" +
                            " +step +proj=hgridshift +grids=" + folder / "a.gsb";
  Environment environment;
  environment.grid_pool = std::make_shared<GridPool>();
  plan_pipeline(steps, environment);
  share_table(environment.grid_pool->grids);
  EXPECT_NO_THROW(environment.grid_pool->grids[0].values->bytes());
  const Pipeline shared = plan_pipeline(steps, environment);

  PointSet points = scatter({0.1, 40.1, 1.9, 40.9}, 50);
  points.z.assign(points.size(), 0);
  PointSet moved = points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    Point point{points.x[i] * degree, points.y[i] * degree, 0, infinity, false};
    for (const Stage& stage : shared.stages) stage.apply(point);
    moved.x[i] = (point.x / degree).value(), moved.y[i] = (point.y / degree).value();
    moved.z[i] = point.z.value();
  }
  EXPECT_TRUE(agree(points, moved, CrsOracle(steps).transformed(points), true, 1e-6));
}

TEST(GridFiles, AreReadOnlyWherePointsNeedThem) {
  const ScratchFolder folder;
  const std::string path = folder / "large.gtx", step = "+proj=vgridshift +grids=" + path;
  // The western half is zero, which must not pass for a part that is still to be read.
  const auto heights = [](int band, double x, double y) { return x < 5 ? 0 : ripples(1)(band, x, y); };
  write_file_atomically(path, gtx_bytes({0, 40, 0.01, 1000, 1000, heights}));
  const Transformer shift = Transformer::from_pipeline(step);
  const Table table = *load_grid(path, {Kind::vertical, 1000}).values;
  const auto unread = [&] {
    const std::span values(table.paged()->data(), table.size());
    return std::ranges::count_if(values, [](float value) { return value == 0 && !std::signbit(value); });
  };
  EXPECT_EQ(unread(), 1'000'000);
  transformed(shift, {{7}, {45}, {0}}, on_cpu);
  EXPECT_GT(unread(), 950'000);

  PointSet points = scatter({0, 40, 9.99, 49.99}, 200'000);
  points.z.assign(points.size(), 0);
  const PointSet expected = CrsOracle(step).transformed(points);
  std::filesystem::remove(path);
  EXPECT_TRUE(agree(points, transformed(shift, points, on_cpu), expected, true, 1e-6));
  EXPECT_EQ(unread(), 0);
}

TEST(GridFiles, ALargeOneThatIsOverwrittenInUseIsAnError) {
  const ScratchFolder folder;
  const std::string path = folder / "large.gtx";
  write_file_atomically(path, gtx_bytes({0, 40, 0.01, 500, 500, ripples(1)}));
  const Transformer shift = Transformer::from_pipeline("+proj=vgridshift +grids=" + path);
  EXPECT_TRUE(shift.is_current());
  std::filesystem::resize_file(path, 100);
  EXPECT_FALSE(shift.is_current());
  for (const Backend backend : {Backend::cpu, Backend::reference}) {
    EXPECT_REFUSED("large.gtx was overwritten", transformed(shift, {{2}, {42}, {0}}, {.backend = backend}));
  }
}

TEST(GridFiles, MetadataThatDoesNotParseIsAnError) {
  const auto parse = [](const std::string& item) {
    parse_shift_grid(geotiff_bytes(small, 1, item), {Kind::vertical}, "a.tif");
  };
  EXPECT_REFUSED("SCALE '1,5'", parse(R"(<Item name="SCALE" sample="0">1,5</Item>)"));
  EXPECT_REFUSED("OFFSET 'ten'", parse(R"(<Item name="OFFSET" sample="0">ten</Item>)"));
  EXPECT_REFUSED("band 'first'", parse(R"(<Item name="OFFSET" sample="first">1</Item>)"));
}

TEST(GridFiles, DamagedTriangulationsAndModelsAreRefusedByName) {
  const std::string mesh = read_file(source_path("test/data/grids/triangles.json"));
  const std::string model = read_file(source_path("test/data/grids/model.json"));
  const auto edited = [](std::string text, const std::string& old, const char* replacement) {
    return GridFile(text.replace(text.find(old), old.size(), replacement), "a.json");
  };
  EXPECT_REFUSED("no vertex 4", read_triangulation(edited(mesh, "[3, 1, 2]", "[4, 1, 2]")));
  EXPECT_REFUSED("must have 3 numbers", read_triangulation(edited(mesh, "[3, 1, 2]", "[3, 1]")));
  EXPECT_REFUSED("no column target_y", read_triangulation(edited(mesh, "target_y", "y")));
  EXPECT_REFUSED("a.json is inconsistent", read_triangulation(edited(mesh, "]]}", "")));
  EXPECT_REFUSED("file_type", read_triangulation(GridFile(model, "a.json")));
  EXPECT_REFUSED("nested too deeply", read_triangulation(GridFile(std::string(100'000, '['), "a.json")));
  EXPECT_REFUSED("the limit is 10 MiB",
                 read_deformation_model(GridFile(std::string(11 << 20, ' '), "a.json")));
  EXPECT_REFUSED("'2010-13-01", read_deformation_model(edited(model, "2010-01", "2010-13")));
  EXPECT_REFUSED("rising", read_deformation_model(edited(model, "2010-01", "1990-01")));
  EXPECT_REFUSED("type 'cyclic'", read_deformation_model(edited(model, "piecewise", "cyclic")));
}

TEST(GridFiles, AreFoundUnderTheirFormerNames) {
  EXPECT_TRUE(find_grid("de_adv_BETA2007.tif", runtime::proj_environment()).find("BETA2007") !=
              std::string::npos);
}

TEST(GridShift, BiquadraticInterpolationReproducesAQuadratic) {
  // Every node's value is exact in a float.
  const auto field = [](int band, double x, double y) {
    return (band + 1) * x * x - x * (y - 40) + 2 * (y - 40) * (y - 40);
  };
  const MadeGrid grid = {0, 40, 0.5, 9, 7, field};
  const ScratchFolder folder;
  write_file_atomically(
      folder / "a.tif",
      geotiff_bytes(
          grid, 3,
          R"(<Item name="TYPE">GEOGRAPHIC_3D_OFFSET</Item><Item name="interpolation_method">biquadratic</Item>)"));
  PointSet points = scatter({0, 40, 4, 43}, 1000);
  points.z.assign(1000, 10);
  PointSet expected = points;
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    expected.y[i] += field(0, points.x[i], points.y[i]) / 3600;
    expected.x[i] += field(1, points.x[i], points.y[i]) / 3600;
    expected.z[i] += field(2, points.x[i], points.y[i]);
  }
  const std::string step = "+proj=gridshift +grids=" + folder / "a.tif";
  EXPECT_TRUE(
      agree(points, transformed(Transformer::from_pipeline(step), points, on_cpu), expected, true, 1e-8));
  const auto bilinear = Transformer::from_pipeline(step + " +interpolation=bilinear");
  EXPECT_GT(disagreement(transformed(bilinear, points, on_cpu), expected, true).metres, 1);
}

TEST(LowRank, StaysWithinItsBoundOfProjOnTheWholeGrid) {
  const ScratchFolder folder;
  write_file_atomically(
      folder / "nested.gsb",
      ntv2_bytes({{0, 40, 0.25, 41, 41, ripples(1)}, {2, 42, 0.125, 17, 17, ripples(1), "TWO", "ONE"}}));
  write_file_atomically(folder / "heights.gtx", gtx_bytes({-180, -90, 5, 72, 37, ripples(2)}));
  struct Case {
    std::string file;
    Kind kind;
    Bounds box;
    double bound;
  };
  for (const auto& [file, kind, box, bound] :
       {Case{"ntf_r93.gsb", Kind::horizontal, {-6, 40, 11, 53}, 0.1},
        Case{folder / "nested.gsb", Kind::horizontal, {0.1, 40.1, 9.9, 49.9}, 0.001},
        Case{folder / "heights.gtx", Kind::vertical, {-180, -90, 180, 90}, 0.001}}) {
    SCOPED_TRACE(file);
    const std::string path = find_grid(file, runtime::proj_environment());
    const ShiftGrid grid = parse_shift_grid(read_file(path), {kind}, path);
    const CompressedGrid compressed = compress_grid(grid, bound, path);
    EXPECT_LE(compressed.worst_error, bound);
    EXPECT_LT(compressed.grid.values.size(), grid.values.size() / 2);
    write_file_atomically(folder / "a.svd", format_low_rank(compressed));

    const auto ours = Transformer::from_pipeline("+proj=svdgridshift +grids=" + folder / "a.svd");
    const CrsOracle theirs(
        (kind == Kind::horizontal ? "+proj=hgridshift +grids=" : "+proj=vgridshift +grids=") + path);
    PointSet points = scatter(box, 20000);
    points.z.assign(points.x.size(), 0);
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      EXPECT_TRUE(agree(points, transformed(ours, points, {.direction = direction, .backend = Backend::cpu}),
                        theirs.transformed(points, direction), true, compressed.worst_error * 1.01));
    }
  }
}

TEST(LowRank, RefusesWhatItCannotPromise) {
  const ShiftGrid grid = parse_shift_grid(ntv2_bytes({small}), {}, "a.gsb");
  EXPECT_REFUSED("at full rank", compress_grid(grid, 1e-15, "a.gsb"));
  EXPECT_REFUSED("positive", compress_grid(grid, 0, "a.gsb"));
  const std::string holed = gtx_bytes({0, 0, 1, 3, 3, [](int, double, double) { return -88.8888F; }});
  EXPECT_REFUSED("without data",
                 compress_grid(parse_shift_grid(holed, {Kind::vertical}, "a.gtx"), 1, "a.gtx"));
}

}  // namespace
}  // namespace warpsmith::test
