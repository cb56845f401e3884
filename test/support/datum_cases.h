// Comparisons of datum transformations with libproj that every back end must pass.
#pragma once

#include "warpsmith/transformer.h"

namespace warpsmith::test {

/// cart, helmert and the other steps of a few constants.
void expect_datum_steps_match_proj(const TransformOptions& options, std::size_t points);
/// Real and made-up grids.
void expect_grid_steps_match_proj(const TransformOptions& options, std::size_t points);
/// tinshift, deformation and defmodel, on made-up files.
void expect_models_match_proj(const TransformOptions& options, std::size_t points);
/// CRS pairs with several candidates, over areas that cross the borders between them.
void expect_choices_match_proj(const TransformOptions& options, std::size_t points);

}  // namespace warpsmith::test
