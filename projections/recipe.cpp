#include "projections/recipe.h"

#include "projections/projection.h"

namespace warpsmith::projections {
namespace {

/// One call of a plan. The same code traces the kernel and, given uniform inputs, is the reference.
class Assembly {
 public:
  Assembly(const Plan& plan, const Call& call, const Recipe& recipe)
      : plan_(plan), call_(call), recipe_(recipe) {}

  std::vector<Real> run(std::span<const Real> inputs) const {
    const Columns& columns = call_.columns;
    const bool forward = call_.direction == Direction::forward;
    Point point{inputs[0], inputs[1], columns.z_in ? inputs[2] : 0, infinity, false};
    if (call_.epoch) point.t = Real::uniform(*call_.epoch);
    if (columns.t_in) point.t = inputs.back();

    rescale(point, caller_units(), forward ? plan_.source_units : plan_.target_units);
    everywhere(point);
    rescale(point, forward ? plan_.target_units : plan_.source_units, caller_units());

    std::vector<Real> outputs = {point.x, point.y};
    if (columns.z_out) outputs.push_back(point.z);
    if (columns.t_out) outputs.push_back(point.t);
    return outputs;
  }

 private:
  Units caller_units() const { return call_.radians ? Units::radians : Units::degrees; }

  static void rescale(Point& point, Units from, Units to) {
    Real factor = 1;
    if (from == Units::degrees && to == Units::radians) factor = degree;
    if (from == Units::radians && to == Units::degrees) factor = 1 / degree;
    point.x *= factor;
    point.y *= factor;
  }

  /// Handles every input, with PROJ's conventions for bad points.
  void everywhere(Point& point) const {
    const Mask has_nan = is_nan(point.x) | is_nan(point.y) | is_nan(point.z) | is_nan(point.t);
    const Mask unusable = has_nan | !(is_finite(point.x) & is_finite(point.y) & is_finite(point.z));
    if (plan_.chooser) {
      plan_.chooser->apply(call_.direction, point,
                           [&](int candidate, Point& each) { by_steps(candidate, each); });
    } else {
      by_steps(0, point);
    }
    Mask bad = unusable | point.failed | !(is_finite(point.x) & is_finite(point.y));
    if (call_.columns.z_out) bad |= !is_finite(point.z);
    const Real marker = select(has_nan, not_a_number, infinity);
    for (Real* component : {&point.x, &point.y, &point.z, &point.t})
      *component = select(bad, marker, *component);
  }

  /// Each stage by its step's own formulas, or by their substitute.
  void by_steps(int candidate, Point& point) const {
    std::vector<Stage> stages = plan_.candidates[candidate].pipeline.stages_for(call_.direction);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      const StageRecipe how = recipe_.stages.empty() ? StageRecipe{} : recipe_.stages[candidate][i];
      if (how.substitute) stages[i].step = how.substitute;
      const UseMath math(how.general ? MathLibrary::own : MathLibrary::native);
      stages[i].apply(point);
    }
    point.stacks = {};
  }

  const Plan& plan_;
  const Call& call_;
  const Recipe& recipe_;
};

}  // namespace

bool has_variants(const Stage& stage) {
  return stage.family == "cart" || dynamic_cast<const ProjectionStep*>(stage.step.get());
}

Kernel build_kernel(const Plan& plan, const Call& call, const Recipe& recipe) {
  const Assembly assembly(plan, call, recipe);
  return trace(
      call.columns.input_count(), [&](std::span<const Real> inputs) { return assembly.run(inputs); },
      recipe.format);
}

std::vector<Real> evaluate_reference(const Plan& plan, const Call& call, std::span<const Real> inputs) {
  const Untraced untraced;
  return Assembly(plan, call, {}).run(inputs);
}

}  // namespace warpsmith::projections
