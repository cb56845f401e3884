// Peirce quincuncial, on a sphere (Peirce 1879). Each hemisphere is conformal in a square about its pole, and
// +shape arranges the two. As in PROJ, only the diamond and the square have an inverse, and +lat_0 and +k_0
// have no effect.
// Error: 15 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/square.h"

namespace warpsmith::projections {

class PeirceQuincuncial : public Projection {
 public:
  explicit PeirceQuincuncial(Definition& definition) : shape(definition.parameters.text("shape", "diamond")) {
    definition.use_sphere();
    StepParameters& parameters = definition.parameters;
    const bool strip = shape == "horizontal" || shape == "vertical";
    parameters.require(has_inverse() || strip || shape == "nhemisphere" || shape == "shemisphere", "shape",
                       "must be diamond, square, nhemisphere, shemisphere, horizontal or vertical");
    if (!strip) return;
    const char* name = shape == "horizontal" ? "scrollx" : "scrolly";
    scroll = parameters.number(name, 0);
    parameters.require(abs(scroll) <= 1, name, "must be from -1 to 1");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos longitude = sincos(lam), latitude = sincos_of_latitude(phi);
    Complex point = hemisphere.to_square(
        {latitude.cos * longitude.sin, -latitude.cos * longitude.cos, abs(latitude.sin)});
    const Mask south = phi < 0;
    if (shape == "nhemisphere") return {point.re, point.im, phi < -1e-9};
    if (shape == "shemisphere") return {point.re, point.im, phi > -1e-9};
    if (shape == "horizontal") return {along_strip(point.re, south), point.im};
    if (shape == "vertical") return {point.re, along_strip(point.im, south)};

    // Each quarter of the south is folded out over its own side. A seam belongs to the quarter in the east.
    const Real nudged = abs(lam + rounding_error());
    const Mask sideways = (nudged > quarter_pi) & (nudged < 3 * quarter_pi);
    point = {folded(point.re, south & sideways), folded(point.im, south & !sideways)};
    if (shape == "square") point = point * eighth_turn;
    return {point.re, point.im};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Complex point = shape == "square" ? Complex{x, y} / eighth_turn : Complex{x, y};
    const Mask sideways = abs(point.re) > half_side, upright = abs(point.im) > half_side;
    const Local local = hemisphere.from_square({folded(point.re, sideways), folded(point.im, upright)});
    const Global direction = {without_negative_zero(-local.north), local.east,
                              select(sideways | upright, -local.up, local.up)};
    return {direction.longitude(), direction.latitude(),
            abs(point.re) + abs(point.im) > 2 * half_side + slack(2e-7)};
  }

  bool has_inverse() const final { return shape == "diamond" || shape == "square"; }

  static constexpr double half_side = HemisphereInSquare::half_side;

  HemisphereInSquare hemisphere;
  std::string shape;
  Real scroll;  ///< The share of a strip's length by which it is rolled.
  Complex eighth_turn = {cos(quarter_pi), sin(quarter_pi)};

 private:
  /// Mirrored in the nearer side of the northern square, where the condition holds.
  static Real folded(const Real& coordinate, const Mask& condition) {
    return select(condition, copysign(2 * half_side, coordinate) - coordinate, coordinate);
  }

  /// The two squares side by side.
  Real along_strip(const Real& coordinate, const Mask& south) const {
    const Real centred = select(south, half_side - coordinate, coordinate - half_side);
    if (scroll == 0) return centred;
    const Real rolled = fma(scroll, 4 * half_side, centred);
    return select((rolled >= 2 * half_side) | (rolled < -2 * half_side),
                  rolled - copysign(4 * half_side, rolled), rolled);
  }
};

inline Family peirce_q_family() {
  return {.name = "peirce_q",
          .title = "Peirce quincuncial",
          .parameters = "shape scrollx scrolly",
          .make = make_core<PeirceQuincuncial>,
          .example = {"+proj=peirce_q +shape=square +R=6371000", most_of_world},
          .setups = {{""},
                     {"+shape=square +R=6371000", {-179, -89, 179, 89}},
                     {"+shape=nhemisphere +R=6371000", {-179, -89, 179, 89}},
                     {"+shape=shemisphere +R=6371000", {-179, -89, 179, 89}},
                     {"+shape=horizontal +scrollx=0.75 +R=6371000", {-179, -89, 179, 89}},
                     {"+shape=vertical +R=6371000", {-179, -89, 179, 89}}},
          .picture = {"+shape=square"}};
}

}  // namespace warpsmith::projections
