// The forms of a patch: how each is found, and how it is evaluated.
#pragma once

#include "projections/fit/problem.h"

namespace warpsmith::projections {

/// Each may give up where it would take more than `most_instructions`.
std::optional<FitPatch> fit_pipeline(const FitProblem& problem, int most_instructions);
std::optional<FitPatch> fit_conformal(const FitProblem& problem, int most_instructions);
std::optional<FitPatch> fit_zone(const FitProblem& problem, int most_instructions);
std::optional<FitPatch> fit_polar(const FitProblem& problem, int most_instructions);
std::optional<FitPatch> fit_core(const FitProblem& problem, int most_instructions);

/// These take what FitProblem::target takes, and give what it gives.
Complex apply_pipeline(const FitPatch& patch, const Complex& offset, const Real& height, Mask& valid);
Complex apply_conformal(const FitPatch& patch, const Complex& offset);
/// These take the point as it is, and return where they have succeeded.
Mask apply_zone(const FitPatch& patch, const std::vector<Stage>& stages, double budget, Point& point);
Mask apply_polar(const FitPatch& patch, const std::vector<Stage>& stages, double budget, Point& point);
Mask apply_core(const FitPatch& patch, const std::vector<Stage>& stages, Point& point);

/// The share of its box's width that a patch serves at an offset along the box. It is 1 but for a pipeline
/// form that narrows towards a pole.
Real taper(const FitPatch& patch, const Real& along);

}  // namespace warpsmith::projections
