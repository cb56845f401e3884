// Decides what to fit: a whole candidate, the projections at the ends, or both.
#include "projections/fit/fit.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "emit/trace/tracer.h"
#include "projections/fit/search.h"
#include "projections/select/area.h"
#include "projections/select/stage_loop.h"
#include "projections/select/tolerance.h"
#include "projections/step/hot_path.h"

namespace warpsmith::projections {
namespace {

/// A kernel of this many fp64 instructions is not worth the time that a fit takes to find.
constexpr int free_instructions = 55;
/// A point outside the domain pays for both, so a fit has to be much shorter than what it replaces.
constexpr double worthwhile_ratio = 0.75;
constexpr int longest_patch = 250, shortest_difference = 25;
/// About the length of a fitted projection and of a datum shift. Whole candidates have to beat their sum.
constexpr int projection_instructions = 80, shift_instructions = 110;
/// The terms for heights are small and run in fp32, so they count for little.
constexpr int height_instructions = 50;
/// A candidate that serves less of the area than this is left to the general strategy. Much more would put a
/// point of it in most warps.
constexpr double least_share = 1e-3;
/// With more candidates than this in the area, the ends are fitted instead.
constexpr std::size_t most_whole_candidates = 4;
/// Between two projections a whole candidate is so much shorter than the ends that it is fitted beside them,
/// if it serves this share of the area.
constexpr double main_share = 0.4;
/// Most data then lies in one candidate's part of the area, and the others have slivers along its edges.
constexpr double dominant_share = 0.94;
/// With less than this share, few threads have both of their points in a candidate's part of the area.
constexpr double seldom_share = 0.12;
/// From this tolerance, in metres, a datum shift between the ends can run in fp32 if it gets half of it.
constexpr double loose_tolerance = 1e-4;
/// The part of the tolerance that differences take from the patch that they are added to.
constexpr double difference_part = 0.4;

constexpr const char* unsuited = "the result depends on the time, or has a new height";

/// The hot path of some stages under the general strategy.
struct General {
  General(const std::vector<Stage>& stages, const Call& call) {
    const Columns& columns = call.columns;
    const Body body = trace(4, [&](std::span<const Real> in) {
      const UseMath math(MathLibrary::own);
      const Point given{in[0], in[1], columns.z_in ? in[2] : 0, columns.t_in || call.epoch ? in[3] : infinity,
                        false};
      HotPath path(given);
      for (const Stage& stage : stages) path.apply(stage);
      suits_patch = (!columns.z_out || Access::unchanged(given.z, path.point.z)) &&
                    (!columns.t_out || Access::unchanged(given.t, path.point.t));
      return std::vector{path.point.x, path.point.y, select(path.finish(), 1, 0)};
    });
    const auto reads = [&](std::uint64_t column) {
      return std::ranges::any_of(body.graph->nodes, [&](const Node& node) {
        return node.op == Op::input && node.immediate == column;
      });
    };
    reads_height = reads(2);
    suits_patch &= !reads(3);
    instructions = body.hot_cost();
  }

  /// Whether it leaves the call's heights and times as they are, and reads no time.
  bool suits_patch = true;
  bool reads_height = false;
  int instructions = 0;
};

Bounds in_radians(const Bounds& area) {
  const double unit = degree.value();
  return {area.xmin * unit, area.ymin * unit, area.xmax * unit, area.ymax * unit};
}

class FitPlanner {
 public:
  FitPlanner(const Plan& plan, const Call& call) : plan_(plan), call_(call) {}

  Fit run() && {
    const std::optional<Bounds> all = input_of_all(plan_, call_.direction);
    if (!all) return {.rejection = "there is no area of use; give an area of interest"};
    if (const std::optional<Bounds> area = area_of_all(plan_);
        area && std::min(width_of(*area), area->ymax - area->ymin) > 120)
      return {.rejection = "the area is most of the world; give an area of interest"};
    fit_.area = *all;
    fit_.rejection = "many operations serve the area, and there is no projection to fit";
    const std::vector<Share> shares = find_shares();
    if (shares.empty()) return std::move(fit_);
    if (shares.size() > most_whole_candidates || !fit_all(shares)) {
      const auto [candidate, share, hull] = shares.front();
      const std::optional<Bounds>& area = input_area(candidate);
      if (shares.size() > 1 && share >= main_share && area && count(candidate, Step::Kind::projection) == 2)
        fit_whole(candidate, *area, call_.tolerance, longest_patch);
      // Where the whole is one stage, that has been tried.
      const bool tried = plan_.candidates.size() == 1 && is_lone(0) && general_of(stages_of(0)).suits_patch;
      if (!tried && !suits_stage_loop(plan_)) fit_ends();
    }
    if (!fit_.patches.empty()) fit_.rejection.clear();
    return std::move(fit_);
  }

 private:
  const std::optional<Bounds>& input_area(int candidate) const {
    return input_of(plan_.candidates[candidate], call_.direction);
  }

  std::vector<Stage> stages_of(int candidate) const {
    return plan_.candidates[candidate].pipeline.stages_for(call_.direction);
  }

  int count(int candidate, Step::Kind kind) const {
    return static_cast<int>(std::ranges::count(stages_of(candidate), kind, &Stage::kind));
  }

  bool is_lone(int candidate) const {
    return std::ranges::count_if(stages_of(candidate), std::not_fn(&Stage::only_rearranges)) == 1;
  }

  /// Of the candidates that are worth a patch.
  std::vector<Share> find_shares() const {
    std::vector<Share> shares = shares_of(plan_, call_.direction, fit_.area);
    std::erase_if(shares, [](const Share& each) { return each.candidate < 0 || each.part < least_share; });
    return shares;
  }

  /// Fits all the candidates, or else none.
  bool fit_all(const std::vector<Share>& shares) {
    const bool smooth =
        std::ranges::all_of(shares, [&](const Share& each) { return is_smooth(each.candidate); });
    if (smooth && (shares.front().part >= dominant_share ? fit_each(shares) : fit_differences(shares)))
      return true;
    fit_.patches.clear();
    return false;
  }

  /// The length that whole candidates have to beat, which is that of fitting the ends.
  int length_by_ends(int candidate) const {
    if (is_lone(candidate)) return longest_patch;
    return projection_instructions * count(candidate, Step::Kind::projection) +
           shift_instructions * count(candidate, Step::Kind::geocentric) / 2 +
           (call_.columns.z_in ? height_instructions : 0);
  }

  Bounds area_of(const Share& share) const {
    return crosses_antimeridian(fit_.area) ? fit_.area : share.hull;
  }

  /// The first candidate serves nearly all the area. The others seldom run, so they need not be short.
  bool fit_each(const std::vector<Share>& shares) {
    const int first = shares.front().candidate;
    return fit_whole(first, fit_.area, call_.tolerance, length_by_ends(first)) &&
           std::all_of(shares.begin() + 1, shares.end(), [&](const Share& each) {
             return fit_whole(each.candidate, area_of(each), call_.tolerance, longest_patch);
           });
  }

  /// Fits the simplest candidate whole, and the differences of the others from it.
  bool fit_differences(const std::vector<Share>& shares) {
    const auto conversions = [&](const Share& each) { return count(each.candidate, Step::Kind::geocentric); };
    const int base = std::ranges::min(shares, {}, conversions).candidate;
    int left = length_by_ends(std::ranges::max(shares, {}, conversions).candidate);
    const int others = shortest_difference * static_cast<int>(shares.size() - 1);
    if (!fit_whole(base, fit_.area, (1 - difference_part) * call_.tolerance, left - others)) return false;
    for (const Share& each : shares) {
      if (each.candidate == base) continue;
      left -= fit_.patches.back().instructions;
      if (!fit_difference(each, base, left)) return false;
    }
    return true;
  }

  /// The last answer is kept, because it is often asked for twice in a row.
  General general_of(const std::vector<Stage>& stages) {
    const auto is_same = [](const Stage& a, const Stage& b) {
      return a.step == b.step && a.direction == b.direction;
    };
    if (!general_ || !std::ranges::equal(stages, general_->first, is_same))
      general_ = {stages, General(stages, call_)};
    return general_->second;
  }

  /// Whether the candidate is a smooth function that a patch can stand for.
  bool is_smooth(int candidate) {
    if (count(candidate, Step::Kind::grid) > 0) return reject("a step that reads a grid is not smooth");
    return general_of(stages_of(candidate)).suits_patch || reject(unsuited);
  }

  bool fit_whole(int candidate, const Bounds& area, double tolerance, int most_instructions) {
    if (!is_smooth(candidate) || !add_patch(stages_of(candidate), area, tolerance, most_instructions))
      return false;
    FitPatch& patch = fit_.patches.back();
    patch.candidate = candidate;
    // The box grows by more than the kernel's test of it can be off.
    Box box(patch.domain);
    for (double& half : box.half) half *= 1.001;
    // The chooser wraps only longitudes in degrees.
    const bool wraps_alike = patch.ends.input_turn == 0 || patch.ends.input_turn == 360 || !plan_.chooser;
    patch.always_chosen = wraps_alike && shares_of(plan_, call_.direction, box.bounds()).size() == 1;
    return true;
  }

  bool fit_difference(const Share& share, int base, int most_instructions) {
    const int candidate = share.candidate;
    std::optional<FitProblem> problem =
        pose(stages_of(candidate), area_of(share), difference_part * call_.tolerance);
    // A longitude that has been wrapped cannot be corrected.
    if (!problem || problem->blank.ends.output_turn != 0 || fit_.patches.front().ends.output_turn != 0)
      return false;
    problem->subtract(stages_of(base));
    problem->blank.reads_height |= fit_.patches.front().reads_height;
    if (!solve(*problem, most_instructions)) return false;
    fit_.patches.back().candidate = candidate;
    fit_.patches.back().seldom_chosen = share.part < seldom_share;
    return true;
  }

  /// Fits the inverse projection that all candidates begin with, and the projection that they end with.
  void fit_ends() {
    const std::vector<Stage> stages = stages_of(0);
    const int count = static_cast<int>(stages.size());
    const SharedStages shared = find_shared_stages(plan_, call_.direction);
    int first = 0, last = count - 1;
    while (first < count && stages[first].only_rearranges()) ++first;
    while (last > first && stages[last].only_rearranges()) --last;
    if (first == count) return;
    const auto projects = [&](int position, Direction direction) {
      return stages[position].kind() == Step::Kind::projection && stages[position].direction == direction;
    };
    const bool head =
        projects(first, Direction::inverse) && (!plan_.chooser || std::cmp_less(first, shared.head));
    const bool tail = projects(last, Direction::forward) &&
                      (!plan_.chooser || std::cmp_less(count - 1 - last, shared.tail));
    const auto shifts = [](const Candidate& each) {
      return std::ranges::count(each.pipeline.stages, Step::Kind::geocentric, &Stage::kind) > 0;
    };
    const bool loose =
        tolerance_within(plan_, call_) >= loose_tolerance && std::ranges::any_of(plan_.candidates, shifts);
    const double part = loose ? 0.5 : ends_part,
                 tolerance = part * call_.tolerance / std::max(head + tail, 1);
    std::optional<double> scale = 1;
    if (head) {
      const Bounds area = projected_area(std::span(stages).first(first));
      scale = magnification(stages, first, area);
      if (scale) fit_stage(stages, first, area, std::min(tolerance / *scale, tolerance_within(plan_, call_)));
    }
    if (const auto area = area_of_all(plan_); tail && area) {
      fit_stage(stages, last, in_radians(*area), tolerance);
      if (!fit_.patches.empty() && fit_.patches.back().stage == last)
        scale = magnification(stages, last, fit_.patches.back().domain);
    }
    if (loose && scale) fit_.shift_part = (1 - part) / *scale;

    // Two general strategies in a row share their sines and cosines. A zone form at one end forfeits that,
    // and leaves out the corners of its box, where it is slower than no fit at all.
    const auto is_zone = [](const FitPatch& patch) { return patch.form == FitPatch::Form::zone; };
    if (!plan_.chooser && head && tail && last == first + 1 && std::ranges::any_of(fit_.patches, is_zone)) {
      fit_.patches.clear();
      reject("the general strategies of the two projections are about as short");
    }
  }

  void fit_stage(const std::vector<Stage>& stages, int position, const Bounds& area, double tolerance) {
    const std::vector<Stage> alone = {stages[position]};
    if (add_patch(alone, area, tolerance, longest_patch)) fit_.patches.back().stage = position;
  }

  /// The area after stages that only rearrange.
  Bounds projected_area(std::span<const Stage> stages) const {
    const Complex a = image_under(stages, Box(fit_.area).at(-1, -1)),
                  b = image_under(stages, Box(fit_.area).at(1, 1));
    return {min(a.re, b.re).value(), min(a.im, b.im).value(), max(a.re, b.re).value(),
            max(a.im, b.im).value()};
  }

  bool add_patch(const std::vector<Stage>& stages, const Bounds& area, double tolerance,
                 int most_instructions) {
    const General general = general_of(stages);
    if (!general.suits_patch) return reject(unsuited);
    if (general.instructions <= free_instructions)
      return reject(fmt::format("the general strategy takes only {} instructions", general.instructions));
    const std::optional<FitProblem> problem = pose(stages, area, tolerance);
    return problem && solve(*problem, std::min(most_instructions,
                                               static_cast<int>(worthwhile_ratio * general.instructions) +
                                                   (general.reads_height ? height_instructions : 0)));
  }

  std::optional<FitProblem> pose(const std::vector<Stage>& stages, const Bounds& area, double tolerance) {
    const std::optional<Gauge> input = input_gauge(stages), output = output_gauge(stages);
    if (!input || !output) {
      reject("an end of the pipeline is neither geographic nor projected");
      return std::nullopt;
    }
    FitProblem problem(stages, *input, *output, area, tolerance);
    problem.blank.reads_height = general_of(stages).reads_height;
    if (problem.has_extent()) return problem;
    reject("the area has no extent");
    return std::nullopt;
  }

  bool solve(const FitProblem& problem, int most_instructions) {
    std::optional<FitPatch> patch = find_patch(problem, most_instructions, fit_.rejection);
    if (patch) fit_.patches.push_back(std::move(*patch));
    return patch.has_value();
  }

  bool reject(std::string reason) {
    fit_.rejection = std::move(reason);
    return false;
  }

  const Plan& plan_;
  const Call& call_;
  Fit fit_;
  std::optional<std::pair<std::vector<Stage>, General>> general_;
};

}  // namespace

Fit make_fit(const Plan& plan, const Call& call) {
  const Untraced untraced;
  return FitPlanner(plan, call).run();
}

}  // namespace warpsmith::projections
