// The stages of a plan's candidates, each with what computes it.
#pragma once

#include "projections/body/body.h"
#include "projections/datum/small_shift.h"
#include "projections/fit/fit.h"

namespace warpsmith::projections {

/// A stage as its strategy runs it.
struct AssignedStage {
  Stage stage;
  bool general = false;
  /// What the hot path runs instead, if anything: a patch for this stage, or a shift for it and those after
  /// it.
  const FitPatch* patch = nullptr;
  std::optional<SmallShift> shift = {};

  MathLibrary library() const { return general ? MathLibrary::own : MathLibrary::native; }
  bool takes_fast_path() const { return patch || (general && !stage.fast_path_guard().empty()); }
  /// By the step's own formulas.
  void apply(Point& point) const {
    const UseMath math(library());
    stage.apply(point);
  }
};

/// The stages of each candidate.
using AssignedStages = std::vector<std::vector<AssignedStage>>;

/// Whether no stage is native or guarded.
bool is_all_general(const AssignedStages& candidates);

/// The stages with their strategies, and as yet no patches or shifts.
AssignedStages assign(const Plan& plan, Direction direction, const Assignment& assignment);

/// A patch for one stage serves that stage of every candidate, counted from the end that they share.
void assign_patches(const Fit& fit, AssignedStages& candidates);

/// Marks the datum shifts that run as one, and returns them. A projection that has no patch does better with
/// the sines and cosines that the separate stages hand it.
std::vector<SmallShift> assign_shifts(AssignedStages& candidates);

/// The stages that the candidates share, less those that would cut a shift in two.
SharedStages shared_around_shifts(SharedStages shared, const AssignedStages& candidates);

}  // namespace warpsmith::projections
