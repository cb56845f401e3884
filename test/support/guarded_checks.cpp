// All calls here are in radians, so that an angle reaches a guard with the bits that the test gave it.
#include "test/support/guarded_checks.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <numeric>
#include <random>

#include "projections/guarded/fixed_point.h"
#include "tools/measure/points.h"
#include "warpsmith/strategies.h"

namespace warpsmith::test {
namespace {

using measure::Points;
using std::abs;

constexpr double pi = std::numbers::pi, degree = pi / 180, infinity = HUGE_VAL;
constexpr Bounds globe = {-180, -90, 180, 90};
/// A power of two, so that the frame divides by it exactly.
constexpr double radius = 4194304;

/// A point's input, and what native makes of it.
struct Probe {
  double x, y, out_x, out_y;

  double rho2() const { return std::fma(x / radius, x / radius, (y / radius) * (y / radius)); }
};

struct Case {
  std::string id;
  /// `{}` stands for the semi-major axis. The first has no central meridian and no false origin.
  std::vector<std::string> setups;
  /// The guard as documented, for the first setup. Where it tests a result, this leaves a margin for
  /// rounding.
  bool (*is_cold)(const Probe&);
  std::vector<std::string> failing_setups = {};
  /// Degrees in which the points are hot, when that is too little of the globe.
  Bounds box = globe;
};

bool beyond_half_turn(const Probe& p) { return abs(p.x) > pi; }

std::string shift(const std::string& figure) {
  return "+proj=pipeline +step +proj=cart " + figure +
         " +step +proj=helmert +x=446.448 +y=-125.157 +z=542.06 +rx=0.15 +ry=0.247 +rz=0.842 +s=-20.489"
         " +convention=position_vector +step +inv +proj=cart " +
         figure;
}

const std::vector<Case>& cases() {
  static const std::vector<Case> all = {
      {"helmert.fixed_q62",
       {shift("+a={0} +rf=298.257"), shift("+R={0}")},
       [](const Probe& p) { return abs(p.x) > pi || abs(p.y) > pi / 2 - 0.02 + 3e-16; }},
      {"tmerc.forward.fixed_q62",
       {"+proj=tmerc +k=0.9996 +x_0=500000 +a={} +rf=298.257", "+proj=utm +zone=31 +south +a={} +rf=293.465",
        "+proj=utm +zone=30 +a={} +e=0.2"},
       [](const Probe& p) { return abs(p.x) > 0.06; },
       {"+proj=utm +zone=31 +a={} +e=0.21"},
       {-6, -90, 6, 90}},
      {"sinu.forward.fixed_q62", {"+proj=sinu +over +R={}", "+proj=sinu +lon_0=100 +R={}"}, beyond_half_turn},
      {"sinu.inverse.convergent_newton",
       {"+proj=sinu +over +a={} +rf=298.257", "+proj=sinu +a={} +es=0.012"},
       [](const Probe& p) { return !(abs(p.out_x) <= pi + 1e-12 && abs(p.out_y) <= pi / 2 - 0.99e-10); },
       {"+proj=sinu +a={} +es=0.01200000001"}},
      {"sinu.inverse.meridional_recurrence",
       {"+proj=sinu +over +a={} +rf=298.257", "+proj=sinu +a={} +es=0.012"},
       [](const Probe& p) { return !(abs(p.out_x) <= pi + 1e-12 && abs(p.out_y) <= 89.9 * degree + 5e-16); },
       {"+proj=sinu +a={} +es=0.01200000001"}},
      {"ortho.forward.fixed_q62",
       {"+proj=ortho +lat_0=60 +over +R={}", "+proj=ortho +R={}", "+proj=ortho +lat_0=-90 +R={}",
        "+proj=ortho +lat_0=40 +lon_0=-100 +alpha=20 +a={} +rf=298.257"},
       beyond_half_turn,
       {"+proj=ortho +k_0=2 +R={}", "+proj=ortho +a={} +e=0.21"}},
      {"ortho.inverse.guarded_reframe",
       {"+proj=ortho +R={}", "+proj=ortho +lon_0=150 +R={}"},
       [](const Probe& p) {
         return p.x == 0 || p.y == 0 || !(p.rho2() > 1e-16 && p.rho2() <= 0.99) || abs(p.y) / radius > 0.95;
       }},
      {"gnom.inverse.guarded_rsqrt_reframe",
       {"+proj=gnom +lat_0=55 +R={}", "+proj=gnom +lat_0=60 +lon_0=-175 +R={}", "+proj=gnom +R={}"},
       [](const Probe& p) { return p.x == 0 || p.y == 0 || !(p.rho2() > 1e-24 && p.rho2() <= 0.02); },
       {},
       {-15, 46, 15, 64}},
      {"stere.inverse.fixed_q62",
       {"+proj=stere +lat_0=90 +a={} +rf=298.257",
        "+proj=stere +lat_0=-90 +lat_ts=-71 +lon_0=70 +a={} +e=0.05", "+proj=ups +a={} +e=0.1",
        "+proj=ups +south +a={} +e=0.2"},
       [](const Probe& p) { return p.rho2() == 0 || !(p.out_y > -23 * degree); },
       {"+proj=ups +a={} +e=0.04999999", "+proj=ups +a={} +e=0.20000001"}},
      {"geos.forward.fixed_q62",
       {"+proj=geos +h=35785831 +over +R={}", "+proj=geos +h=35785831 +a={} +rf=298.257",
        "+proj=geos +h=35786023 +sweep=x +lon_0=-75 +a={} +rf=298.257", "+proj=geos +h=1 +R={}",
        "+proj=geos +h=4e16 +a={} +rf=298.257"},
       beyond_half_turn,
       {"+proj=geos +h=35785831 +a={} +e=0.21"}},
      {"laea.forward.polar.fixed_q62",
       {"+proj=laea +lat_0=90 +over +R={}", "+proj=laea +lat_0=-90 +lon_0=30 +R={}"},
       [](const Probe& p) { return abs(p.x) > pi || p.y < 0.99e-10 - pi / 2; }},
      {"merc.forward.spherical.product_poly",
       {"+proj=merc +R={}", "+proj=merc +lat_ts=40 +R={}"},
       [](const Probe& p) { return abs(p.y) >= pi / 2; }},
      {"merc.forward.ellipsoidal.product_poly",
       {"+proj=merc +a={} +rf=298.257", "+proj=merc +lat_ts=40 +a={} +e=0.1"},
       [](const Probe& p) { return abs(p.y) > 89.9 * degree + 3e-16; },
       {"+proj=merc +a={} +e=0.10000001", "+proj=merc +k=1.0000001 +a={} +rf=298.257"}},
      {"merc.inverse.exp_series",
       {"+proj=merc +a={} +rf=298.257", "+proj=merc +k=1.5 +a={} +e=0.1", "+proj=merc +R={}"},
       [](const Probe& p) { return !std::isfinite(p.x + p.y); },
       {"+proj=merc +a={} +e=0.10000001"}},
      {"lcc.forward.conformal_reframe",
       {"+proj=lcc +lat_0=46.5 +lat_1=49 +lat_2=44 +a={} +rf=298.257",
        "+proj=lcc +lat_1=-11.6 +lon_0=20 +a={} +e=0.1",
        "+proj=lcc +lat_0=90 +lat_1=80 +lat_2=85 +a={} +rf=298.257",
        "+proj=lcc +lat_0=23 +lat_1=33 +lat_2=45 +R={}"},
       [](const Probe& p) {
         return abs(p.y) > 89.9 * degree + 3e-16 ||
                !(std::max(abs(p.out_x), abs(p.out_y)) <= (1.5 + 2e-15) * radius);
       },
       {"+proj=lcc +lat_1=45 +k=0.9999 +a={} +rf=298.257", "+proj=lcc +lat_1=45 +a={} +e=0.10000001"}},
      {"lcc.inverse.conformal_reframe",
       {"+proj=lcc +lat_0=46.5 +lat_1=49 +lat_2=44 +a={} +rf=298.257",
        "+proj=lcc +lat_1=-2 +lon_0=20 +a={} +e=0.1", "+proj=lcc +lat_0=90 +lat_1=33 +lat_2=45 +R={}"},
       [](const Probe& p) { return !std::isfinite(p.x + p.y); },
       {"+proj=lcc +lat_1=45 +k=0.9999 +a={} +rf=298.257", "+proj=lcc +lat_1=45 +a={} +e=0.10000001"}},
      {"krovak.inverse.guarded_log_ratio",
       {"+proj=krovak +lon_0=0", "+proj=krovak +czech +lon_0=42.5 +pm=ferro +ellps=bessel"},
       [](const Probe& p) { return (p.x == 0 && p.y == 0) || !(abs(p.out_y) <= 80 * degree + 2e-15); },
       {},
       {-40, 30, 40, 90}},
  };
  return all;
}

const Case& case_of(const std::string& id) {
  const auto found = std::ranges::find(cases(), id, &Case::id);
  if (found == cases().end()) throw std::logic_error("there is no test case for " + id);
  return *found;
}

Points scaled(Points points, double factor) {
  for (double& x : points.x) x *= factor;
  for (double& y : points.y) y *= factor;
  return points;
}

void append(Points& points, const Points& more) {
  for (std::size_t i = 0; i < more.size(); ++i) points.add(more.x[i], more.y[i]);
}

bool same_bits(const Points& a, std::size_t i, const Points& b, std::size_t j) {
  const auto same = [](double p, double q) {
    return std::bit_cast<std::uint64_t>(p) == std::bit_cast<std::uint64_t>(q);
  };
  return same(a.x[i], b.x[j]) && same(a.y[i], b.y[j]);
}

std::size_t count_differences(const Points& a, const Points& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += !same_bits(a, i, b, i);
  return count;
}

/// A strategy on one setup.
class Job {
 public:
  Job(const Case& test, const std::string& setup, double semi_major, Backend backend)
      : pipeline(fmt::format(fmt::runtime(setup), semi_major)),
        test_(test),
        transformer_(Transformer::from_pipeline(pipeline)),
        options_{.direction = find_strategy(test.id)->typical_job.direction,
                 .strategy = test.id,
                 .radians = true,
                 .backend = backend,
                 .threads = 1} {}

  Points guarded(const Points& inputs) const { return measure::transformed(transformer_, inputs, options_); }

  Points native(const Points& inputs) const {
    TransformOptions options = options_;
    options.strategy = "native";
    return measure::transformed(transformer_, inputs, options);
  }

  /// Hot points, the globe and more, and the awkward places.
  Points sample(std::size_t count) const {
    Points places = measure::scatter(test_.box, count, 1);
    append(places, measure::scatter({-200, -90, 200, 90}, count / 2, 2));
    append(places, measure::scatter({-180, 89.8, 180, 90}, count / 16, 3));
    append(places, measure::edge_points(test_.box));
    if (options_.direction == Direction::forward) return scaled(places, degree);
    Points inputs = measure::inputs_at(transformer_, Direction::inverse, places);
    for (const double reach : {1e-5, 1e-1, 1e6, 3e7, 1e12, 1e300}) {
      append(inputs, measure::scatter({-reach, -reach, reach, reach}, count / 8, 4));
    }
    append(inputs, {{0, -0.0, 0, 1e5, 1e5, -infinity}, {0, 0, 1e5, 0, -0.0, 0}});
    return inputs;
  }

  /// Returns the worst distance.
  double expect_within_bound(const Points& inputs) const {
    const bool angular = options_.direction == Direction::inverse || test_.id.starts_with("helmert");
    const auto in_degrees = [&](const Points& points) { return scaled(points, angular ? 180 / pi : 1); };
    const std::vector<double> distances =
        measure::distances(in_degrees(guarded(inputs)), in_degrees(native(inputs)), angular);
    const std::size_t worst = std::ranges::max_element(distances) - distances.begin();
    EXPECT_LT(distances[worst], 1e-8)
        << fmt::format("{} at ({}, {})", pipeline, inputs.x[worst], inputs.y[worst]);
    return distances[worst];
  }

  std::vector<bool> coldness(const Points& inputs) const {
    const Points outputs = native(inputs);
    std::vector<bool> cold(inputs.size());
    for (std::size_t i = 0; i < cold.size(); ++i) {
      cold[i] = test_.is_cold({inputs.x[i], inputs.y[i], outputs.x[i], outputs.y[i]});
    }
    return cold;
  }

  /// The hot points and the cold ones.
  std::array<Points, 2> split(const Points& inputs) const {
    const std::vector<bool> cold = coldness(inputs);
    std::array<Points, 2> parts;
    for (std::size_t i = 0; i < cold.size(); ++i) parts[cold[i]].add(inputs.x[i], inputs.y[i]);
    return parts;
  }

  Decision decision() const {
    return transformer_
        .explain_strategy(options_, {.device = options_.backend == Backend::cuda ? "cuda" : "cpu"})
        .decisions.at(0);
  }

  const std::string pipeline;

 private:
  const Case& test_;
  Transformer transformer_;
  TransformOptions options_;
};

/// Halves segments from hot points to cold ones until their ends touch, and gives the doubles around them.
Points around_the_guard(const Job& job, const Points& all_hot, const Points& all_cold) {
  Points hot, cold;
  for (std::size_t i = 0; i < 500; ++i) {
    const std::size_t h = i * 7919 % all_hot.size(), c = i * all_cold.size() / 500;
    if (!(abs(all_cold.x[c]) + abs(all_cold.y[c]) < 1e9 && abs(all_hot.x[h]) + abs(all_hot.y[h]) < 1e9))
      continue;
    hot.add(all_hot.x[h], all_hot.y[h]);
    cold.add(all_cold.x[c], all_cold.y[c]);
  }
  for (int round = 0; round < 110 && hot.size() > 0; ++round) {
    Points middle;
    for (std::size_t i = 0; i < hot.size(); ++i) {
      middle.add(std::midpoint(hot.x[i], cold.x[i]), std::midpoint(hot.y[i], cold.y[i]));
    }
    const std::vector<bool> is_cold = job.coldness(middle);
    for (std::size_t i = 0; i < hot.size(); ++i) {
      Points& end = is_cold[i] ? cold : hot;
      end.x[i] = middle.x[i];
      end.y[i] = middle.y[i];
    }
  }
  Points around;
  for (std::size_t i = 0; i < cold.size(); ++i) {
    const auto neighbour = [](double value, int steps) {
      for (int step = 0; step < abs(steps); ++step) value = std::nextafter(value, steps * infinity);
      return value;
    };
    for (int dx = -4; dx <= 4; ++dx) {
      for (int dy = -4; dy <= 4; ++dy) around.add(neighbour(cold.x[i], dx), neighbour(cold.y[i], dy));
    }
  }
  return around;
}

}  // namespace

std::vector<std::string> guarded_ids() {
  std::vector<std::string> ids;
  for (const StrategyInfo& each : list_strategies()) {
    if (each.kind == StrategyKind::guarded) ids.push_back(each.implementation_id);
  }
  return ids;
}

std::string test_name(std::string id) {
  std::ranges::replace(id, '.', '_');
  return id;
}

void check_fixed_point(const std::function<Columns(const emit::Body&, const Columns&)>& run) {
  Columns angles = random_columns(1, 20'000, -pi, pi);
  for (int eighth = -4; eighth <= 4; ++eighth) {
    const double angle = eighth * pi / 4;
    angles[0].insert(angles[0].end(),
                     {angle, std::nextafter(angle, 0), std::nextafter(angle, std::copysign(pi, angle))});
  }
  const auto function = [](std::span<const emit::Real> angle) {
    const emit::SinCos result = projections::sincos_q62(angle[0]);
    return std::vector{result.sin, result.cos};
  };
  const Columns results = run(emit::trace(1, function), angles);
  double error = 0, off_circle = 0;
  for (std::size_t i = 0; i < angles[0].size(); ++i) {
    const Quad sine = results[0][i], cosine = results[1][i];
    error = std::max({error, abs(double(sine - binary128::sin(angles[0][i]))),
                      abs(double(cosine - binary128::cos(angles[0][i])))});
    off_circle = std::max(off_circle, abs(double(sine * sine + cosine * cosine - 1)));
  }
  EXPECT_LT(error, 7e-16);
  EXPECT_LT(off_circle, 1e-15);
  fmt::print("Q1.62: error {:.2g}, sin^2 + cos^2 - 1 {:.2g}\n", error, off_circle);
}

void check_helmert_height(Backend backend) {
  const Transformer transformer = Transformer::from_pipeline(shift("+ellps=WGS84"));
  const Points places = measure::scatter(globe, 50'000, 1);
  const std::vector<double> heights = random_columns(1, places.size(), -120'000, 120'000)[0];
  const auto heights_by = [&](const char* strategy) {
    Points out = places;
    std::vector<double> z = heights;
    transformer.transform({out.x, out.y, z}, {out.x, out.y, z}, {.strategy = strategy, .backend = backend});
    return z;
  };
  const std::vector<double> guarded = heights_by("helmert.fixed_q62"), native = heights_by("native");
  EXPECT_NE(guarded, native);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    ASSERT_NEAR(guarded[i], native[i], abs(heights[i]) > 100'000 ? 0 : 2e-7) << places.y[i];
  }
}

void check_guarded_bound(const std::string& id, Backend backend) {
  const Case& test = case_of(id);
  const char* wanted = std::getenv("WARPSMITH_TEST_POINTS");
  double worst = 0;
  std::size_t differences = 0;
  for (const std::string& setup : test.setups) {
    const Job job(test, setup, 6'400'000, backend);
    const Points inputs = job.sample(wanted ? std::stoul(wanted) : 20'000);
    worst = std::max(worst, job.expect_within_bound(inputs));
    differences += count_differences(job.guarded(inputs), job.native(inputs));
  }
  // A strategy that always fell back would meet any bound.
  EXPECT_EQ(differences == 0, id == "merc.forward.spherical.product_poly") << differences;
  fmt::print("{}: at most {:.2f} nm from native\n", id, worst * 1e9);
}

void check_guarded_guard(const std::string& id, Backend backend) {
  const Case& test = case_of(id);
  const Job job(test, test.setups[0], radius, backend);
  Points inputs = job.sample(4000);
  const auto [hot, cold] = job.split(inputs);
  ASSERT_GT(hot.size(), 0U);
  ASSERT_GT(cold.size(), 0U);
  append(inputs, around_the_guard(job, hot, cold));
  job.expect_within_bound(inputs);
  const Points outside = job.split(inputs)[1];
  EXPECT_EQ(count_differences(job.guarded(outside), job.native(outside)), 0U) << "of " << outside.size();
}

void check_guarded_setups(const std::string& id, Backend backend) {
  const Case& test = case_of(id);
  std::vector<Job> jobs;
  jobs.reserve(test.failing_setups.size() + 2);
  for (const std::string& setup : test.failing_setups) jobs.emplace_back(test, setup, 6'400'000, backend);
  // Krovak's ellipsoid is always Bessel's.
  if (!id.starts_with("krovak")) {
    for (const double scale : {std::nextafter(6'400'000.0, infinity), 1e12})
      jobs.emplace_back(test, test.setups[0], scale, backend);
  }
  for (const Job& job : jobs) {
    const Points inputs = job.sample(2000);
    EXPECT_EQ(count_differences(job.guarded(inputs), job.native(inputs)), 0U) << job.pipeline;
    EXPECT_EQ(job.decision().implementation_id, id) << job.pipeline;
    EXPECT_FALSE(job.decision().fallback) << job.pipeline;
  }
}

void check_guarded_independence(const std::string& id, Backend backend) {
  const Case& test = case_of(id);
  const Job job(test, test.setups[0], radius, backend);
  auto [inputs, cold] = job.split(job.sample(4000));
  Points expected = job.guarded(inputs);
  append(inputs, cold);
  append(expected, job.guarded(cold));

  std::vector<std::size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(5));
  Points shuffled;
  for (const std::size_t i : order) shuffled.add(inputs.x[i], inputs.y[i]);
  const Points results = job.guarded(shuffled);
  std::size_t changed = 0;
  for (std::size_t i = 0; i < order.size(); ++i) changed += !same_bits(results, i, expected, order[i]);
  EXPECT_EQ(changed, 0U);
}

}  // namespace warpsmith::test
