// The record of a projection family, and everything that a family's file is written with.
#pragma once

#include "emit/math/own_math.h"
#include "projections/math/series.h"
#include "projections/step/projection.h"
#include "projections/step/strategy.h"

namespace warpsmith::projections {

inline constexpr Bounds whole_world = {-180, -90, 180, 90};
/// Where the points of a world map ordinarily lie.
inline constexpr Bounds most_of_world = {-170, -80, 170, 80};

/// A family's parameters, and the degrees in which they are tried.
struct Setup {
  /// They follow `+proj=NAME`, unless they begin with a `+proj` of their own.
  std::string_view parameters = {};
  Bounds box = whole_world;
};

/// In words, what a fast path requires of a point beyond being off the poles and the map's seam. A direction
/// that has no words has no fast path.
struct FastPathGuards {
  std::optional<std::string_view> forward = {}, inverse = {};
  /// The setups that have the fast path, if not all do.
  std::string_view setups = {};

  /// The whole guard of one direction; empty where there is no fast path.
  std::string words(Direction direction) const;
};

/// For a fast path that requires nothing more.
inline constexpr std::string_view any_point = "";

/// It feeds the step table, the list of strategies, the manual's inventory and gallery, the goldens and the
/// tests.
struct Family {
  std::string_view name;  ///< The value of +proj.
  /// More values of +proj, which `make` tells apart by the definition's name.
  std::vector<std::string_view> other_names = {};
  std::string_view title;
  /// For the manual: the parameters that it has besides those of every projection.
  std::string_view parameters = {};
  std::unique_ptr<const Projection> (*make)(Definition& definition);
  FastPathGuards fast_path = {};
  Example example;
  /// One for each branch of the formulas. One that names no figure is tried on an ellipsoid and on a sphere.
  std::vector<Setup> setups = {{}};
  /// What the gallery draws.
  Setup picture = {};
};

/// Family::make for a family of one class.
template <class Core>
std::unique_ptr<const Projection> make_core(Definition& definition) {
  return std::make_unique<Core>(definition);
}

}  // namespace warpsmith::projections
