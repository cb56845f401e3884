// Formulas: IOGP Guidance Note 7-2, "Helmert 7-parameter transformations", "Time-dependent Helmert
// transformations" and "Molodensky-Badekas transformations".
#include "projections/datum/helmert.h"

#include <algorithm>

namespace warpsmith::projections {
namespace {

using Triple = std::array<Real, 3>;

Real from_arc_seconds(const Real& angle) { return angle * degree / 3600; }

bool is_zero(const Triple& values) {
  return std::ranges::all_of(values, [](const Real& value) { return value.quad() == 0; });
}

/// The parameters PREFIXx, PREFIXy and PREFIXz.
Triple read_triple(StepParameters& parameters, const std::string& prefix, const Triple& otherwise = {}) {
  return {parameters.number(prefix + "x", otherwise[0]), parameters.number(prefix + "y", otherwise[1]),
          parameters.number(prefix + "z", otherwise[2])};
}

/// The terms, or with the prefix "d" their rates, over the given defaults. The scale is left as a change.
Helmert::Terms read_terms(StepParameters& parameters, const std::string& prefix, bool planar,
                          const Helmert::Terms& otherwise = {}) {
  Helmert::Terms terms;
  terms.translation = read_triple(parameters, prefix, otherwise.translation);
  terms.rotation = read_triple(parameters, prefix + "r", otherwise.rotation);
  terms.scale = parameters.number(prefix + "s", otherwise.scale);
  if (planar) {
    terms.rotation = {0, 0, parameters.number(prefix + "theta", 0)};
  } else {
    terms.scale /= 1e6;
  }
  for (Real& angle : terms.rotation) angle = from_arc_seconds(angle);
  return terms;
}

}  // namespace

Vector3 AffineMap::operator()(const Vector3& v) const {
  const auto row = [&](int i) {
    // The diagonal term is by far the largest, so it goes last and the sum is rounded at full size only once.
    const std::array in = {v.x, v.y, v.z};
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    return fma(matrix[i][i], in[i], fma(matrix[i][j], in[j], fma(matrix[i][k], in[k], translation[i])));
  };
  return {row(0), row(1), row(2)};
}

Helmert::Helmert(StepParameters& parameters) : planar(parameters.has("theta")) {
  if (parameters.has("transpose")) {
    parameters.refuse("transpose", "is obsolete: use +convention=position_vector or coordinate_frame");
  }
  Terms defaults;
  if (parameters.has("towgs84")) {
    std::vector<Real> given = parameters.numbers("towgs84");
    parameters.require(given.size() == 3 || given.size() == 7, "towgs84", "must have 3 or 7 numbers");
    given.resize(7);
    defaults = {{given[0], given[1], given[2]}, {given[3], given[4], given[5]}, given[6]};
  }
  if (planar) defaults.scale = 1;
  terms = read_terms(parameters, "", planar, defaults);
  if (!planar) terms.scale += 1;
  parameters.require(planar ? terms.scale != 0 : terms.scale > 0, "s", "leaves no scale");
  exact = parameters.flag("exact") || planar;

  const bool about_pivot = parameters.step() == "molobadekas";
  if (about_pivot) {
    pivot = read_triple(parameters, "p");
  } else {
    const Terms yearly = read_terms(parameters, "d", planar);
    if (!is_zero(yearly.translation) || !is_zero(yearly.rotation) || yearly.scale.quad() != 0) rates = yearly;
    epoch = parameters.number("t_epoch", 0);
  }

  const bool rotates = !is_zero(terms.rotation) || (rates && !is_zero(rates->rotation));
  if ((rotates && !planar) || about_pivot) {
    const std::string convention = parameters.text("convention");
    position_vector = convention == "position_vector";
    parameters.require(position_vector || convention == "coordinate_frame", "convention",
                       "must be position_vector or coordinate_frame");
    parameters.require(position_vector || !parameters.has("towgs84"), "convention",
                       "must be position_vector with +towgs84");
  } else {
    parameters.ignore({"convention"});
  }
}

std::array<Triple, 3> Helmert::rotation_matrix(const Triple& angles) const {
  const auto& [x, y, z] = angles;
  std::array<Triple, 3> frame = {Triple{1, z, -y}, Triple{-z, 1, x}, Triple{y, -x, 1}};
  if (exact) {
    // The frame turns about x, then y, then z.
    const auto [sx, cx] = sincos(x);
    const auto [sy, cy] = sincos(y);
    const auto [sz, cz] = sincos(z);
    frame = {Triple{cy * cz, cx * sz + sx * sy * cz, sx * sz - cx * sy * cz},
             Triple{-cy * sz, cx * cz - sx * sy * sz, sx * cz + cx * sy * sz}, Triple{sy, -sx * cy, cx * cy}};
  }
  if (position_vector) {
    std::swap(frame[0][1], frame[1][0]);
    std::swap(frame[0][2], frame[2][0]);
    std::swap(frame[1][2], frame[2][1]);
  }
  return frame;
}

AffineMap Helmert::map_at(Direction direction, const Real& time) const {
  Terms now = terms;
  if (rates) {
    const Real years = select(time == infinity, 0, time - epoch);
    for (int i = 0; i < 3; ++i) {
      now.translation[i] = fma(rates->translation[i], years, terms.translation[i]);
      now.rotation[i] = fma(rates->rotation[i], years, terms.rotation[i]);
    }
    now.scale = fma(rates->scale, years, terms.scale);
  }
  const bool forward = direction == Direction::forward;
  const auto rotation = rotation_matrix(now.rotation);
  const Real factor = forward ? now.scale : 1 / now.scale;
  AffineMap map;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) map.matrix[i][j] = factor * (forward ? rotation[i][j] : rotation[j][i]);
  }
  if (planar) {
    map.matrix[2][2] = 1;
    now.translation[2] = 0;
  }

  // Forward, the pivot goes to the pivot plus the translation.
  Triple from = pivot, to = pivot;
  for (int i = 0; i < 3; ++i) (forward ? to : from)[i] += now.translation[i];
  for (int i = 0; i < 3; ++i) {
    const Triple& row = map.matrix[i];
    const bool from_centre = forward && is_zero(pivot);
    map.translation[i] =
        from_centre ? to[i] : to[i] - (row[0] * from[0] + row[1] * from[1] + row[2] * from[2]);
  }
  return map;
}

void Helmert::apply(Direction direction, Point& point) const {
  const AffineMap map = map_at(direction, point.t);
  const auto& [matrix, shift] = map;
  const Real x = point.x, y = point.y, z = point.z;
  if (planar) {
    point.x = fma(matrix[0][0], x, fma(matrix[0][1], y, shift[0]));
    point.y = fma(matrix[1][1], y, fma(matrix[1][0], x, shift[1]));
    return;
  }
  // A bare translation goes through the matrix too. That changes no bit, and lets candidates of three and of
  // seven parameters share their code, which is worth far more than six multiplications.
  const Vector3 moved = map({x, y, z});
  point.x = moved.x;
  point.y = moved.y;
  point.z = moved.z;
}

}  // namespace warpsmith::projections
