#include "tools/cli/job.h"

#include <algorithm>
#include <cstdio>

#include "base/fail.h"

namespace warpsmith::cli {
namespace {

// In the order of the enumerations.
const std::vector<std::string> precisions = {"auto", "fp64", "fp32", "ds"};
const std::vector<std::string> policies = {"auto", "native", "accelerated"};
const std::vector<std::string> backends = {"auto", "cpu", "cuda", "reference"};

template <class Enum>
Enum parse(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail("unknown choice '{}'", name);
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

void Job::declare(Command& command) {
  command.option("--from", source_,
                 "The source CRS: a code such as EPSG:4326, WKT, PROJJSON or a PROJ string");
  command.option("--to", target_, "The target CRS");
  command.option("--pipeline", pipeline_,
                 "A PROJ pipeline, or an operation's code, name or WKT, in place of --from and --to");
  command.flag("--inverse", inverse_, "Run from the target to the source");
  command.flag("--authority-axes", authority_axes_, "Use each CRS's own axis order instead of x/y (lon/lat)");
  command.option("--tolerance", tolerance_, 1,
                 "Metres that a result may lie from the exact answer, 1e-8 by default; more is faster");
  command.choice("--precision", precision_, precisions, "The arithmetic inside projections");
  command.choice("--transcendentals", transcendentals_, policies, "The policy for special functions");
  command.option("--strategy", strategy_, "Force one strategy, by its ID");
  command.option("--area", area_, 4, "The area of interest in degrees: west,south,east,north");
  command.option("--accuracy", accuracy_, 1, "Use only operations at least this accurate, in metres");
  command.flag("--no-ballpark", no_ballpark_, "Refuse ballpark datum shifts");
  command.flag("--only-best", only_best_, "Fail points whose best operation cannot be used");
  command.option("--operation", operation_, "Pin one operation, by name, code or position in `explain`");
  command.option("--authority", authority_, "Take operations from this authority alone, or from `any`");
  command.flag("--force-over", force_over_, "Leave longitudes beyond 180 degrees as they are");
  command.option("--epoch", epoch_, 1, "The time of every point, in decimal years");
}

Transformer Job::transformer() const {
  CrsOptions crs{.always_xy = !authority_axes_,
                 .allow_ballpark = !no_ballpark_,
                 .only_best = only_best_,
                 .operation = operation_,
                 .authority = authority_,
                 .force_over = force_over_};
  if (!area_.empty()) crs.area_of_interest = Bounds{area_[0], area_[1], area_[2], area_[3]};
  if (!accuracy_.empty()) crs.accuracy = accuracy_[0];

  if (pipeline_.empty() && (source_.empty() || target_.empty())) {
    fail("name the job with --from CRS --to CRS, or with --pipeline STRING");
  }
  const bool crs_given = !source_.empty() || !target_.empty() || authority_axes_ || no_ballpark_ ||
                         only_best_ || crs.accuracy || !operation_.empty() || !authority_.empty() ||
                         force_over_;
  if (!pipeline_.empty() && crs_given) {
    fail("--pipeline cannot be combined with --from, --to or the options that choose an operation");
  }
  Transformer result = pipeline_.empty() ? Transformer::from_crs(source_, target_, crs)
                                         : Transformer::from_pipeline(pipeline_, crs.area_of_interest);
  for (const std::string& warning : result.warnings()) {
    std::fprintf(stderr, "warpsmith: warning: %s\n", warning.c_str());
  }
  return result;
}

TransformOptions Job::options() const {
  TransformOptions result{.direction = inverse_ ? Direction::inverse : Direction::forward,
                          .precision = parse<Precision>(precisions, precision_),
                          .transcendentals = parse_transcendentals(transcendentals_),
                          .strategy = strategy_};
  if (!epoch_.empty()) result.epoch = epoch_[0];
  if (!tolerance_.empty()) result.tolerance = tolerance_[0];
  return result;
}

Backend parse_backend(const std::string& name) { return parse<Backend>(backends, name); }

Transcendentals parse_transcendentals(const std::string& name) {
  return parse<Transcendentals>(policies, name);
}

const char* backend_name(Backend backend) { return backends[static_cast<size_t>(backend)].c_str(); }

}  // namespace warpsmith::cli
