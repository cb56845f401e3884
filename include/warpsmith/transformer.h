// Reprojects coordinates with one generated kernel, on the GPU or the CPU.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warpsmith/body.h"
#include "warpsmith/columns.h"
#include "warpsmith/error.h"

#pragma GCC visibility push(default)
namespace warpsmith {

// From warpsmith/device.h.
struct DeviceCoordinates;
class Stream;

enum class Direction { forward, inverse };
/// The arithmetic inside projections. Input, output and datum steps are always fp64; `automatic` is fp64.
enum class Precision { automatic, fp64, fp32, ds };
/// `native` is the platform's math library. `automatic` takes what is qualified for the processor and the
/// size, and `accelerated` also what is qualified only on request.
enum class Transcendentals { automatic, native, accelerated };
/// `reference` evaluates the same formulas in quadruple precision, slowly.
enum class Backend { automatic, cpu, cuda, reference };

/// A box. In degrees, xmin > xmax means that it crosses the antimeridian.
struct Bounds {
  double xmin = 0, ymin = 0, xmax = 0, ymax = 0;
  bool operator==(const Bounds&) const = default;
};

/// What decides the operations between two CRSs.
struct CrsOptions {
  /// Longitude or easting first. When false, each CRS has its authority's axis order.
  bool always_xy = true;
  /// In degrees of longitude and latitude. Narrows the candidates, and is the domain of fitted kernels.
  std::optional<Bounds> area_of_interest;
  /// Leaves out operations known to be less accurate than this many metres, or of unknown accuracy.
  std::optional<double> accuracy;
  bool allow_ballpark = true;
  /// A point fails, instead of taking a lesser operation, where the best one cannot be used.
  bool only_best = false;
  /// Pins one operation for every point: its name, its authority code, or its position in operations().
  std::string operation;
  /// Takes operations from this authority alone, such as "EPSG", or from "any". Empty is PROJ's own rule.
  std::string authority;
  /// Longitudes beyond ±180° stay so, as with +over on every step.
  bool force_over = false;
  /// Whether PROJ_ONLY_BEST_DEFAULT, or else `only_best_default` in proj.ini, can switch `only_best` on.
  bool follow_only_best_default = true;
};

/// In metres: the default of TransformOptions::tolerance, and the least that doubles can keep on the Earth.
inline constexpr double finest_tolerance = 1e-8;

/// What may differ from call to call.
struct TransformOptions {
  Direction direction = Direction::forward;
  Precision precision = Precision::automatic;
  Transcendentals transcendentals = Transcendentals::automatic;
  /// Forces one implementation by its ID.
  std::string strategy;
  /// Angular coordinates are in radians instead of degrees.
  bool radians = false;
  /// The time of every point, in decimal years, when there is no t column.
  std::optional<double> epoch;

  /// The rest applies to host arrays only. An explicit back end never falls back.
  Backend backend = Backend::automatic;
  /// The CUDA device; by default that of the caller's context, else the first.
  std::optional<int> device;
  /// The most CPU threads to use; 0 means all cores.
  int threads = 0;
  /// Points per chunk; 0 picks a size.
  std::size_t chunk_size = 0;
  /// Called between chunks, on the calling thread. Returning false ends the call with Cancelled.
  std::function<bool(std::size_t done, std::size_t total)> progress;

  /// For host and device arrays alike: how many metres a result may lie from the exact answer. A looser
  /// tolerance allows a cheaper kernel.
  double tolerance = finest_tolerance;
};

/// Columns of equal length. z and t may be empty: a missing input z is 0, a missing output is not written.
template <class Number>
struct Coordinates {
  std::span<Number> x, y, z = {}, t = {};
};

struct GridInfo {
  std::string name;
  bool available = false;
};

/// One candidate operation.
struct OperationInfo {
  std::string name;
  std::string pipeline;
  std::optional<double> accuracy;  ///< Metres, where known.
  std::string area_name;
  std::optional<Bounds> area;  ///< Degrees.
  std::vector<GridInfo> grids;
  bool ballpark = false;
  bool usable = true;  ///< False when it is left out, as for a missing grid.
};

/// What the coordinates at one end of a job are.
struct EndInfo {
  /// `unknown` is for a pipeline that does not say, such as a lone `+proj=affine`.
  enum class Kind { unknown, geographic, projected, geocentric };

  Kind kind = Kind::unknown;
  /// A full turn in the unit of a geographic end: 360, or 400 for grads. Otherwise 0. Where it is 360, a call
  /// may ask for radians instead.
  double turn = 0;
  bool latitude_first = false;
  /// In metres, of the ellipsoid that the step nearest to this end works on, if any step names one.
  std::optional<double> semi_major_axis;
};

/// What a job takes and gives in one direction. A flag is set if it holds for any of the usable operations.
struct Description {
  EndInfo input, output;
  /// Whether x or y depends on z. In a datum shift they do, by millimetres for each 100 m of height.
  bool reads_z = false;
  /// Whether z can come out other than it went in.
  bool changes_z = false;
  /// Whether x, y or z depends on the time, which is the t column or else the epoch.
  bool reads_t = false;
  bool changes_t = false;
};

/// A polynomial fitted when planning.
struct FitInfo {
  std::string form;  ///< "pipeline", "conformal", "zone", "polar" or "core".
  Bounds domain;     ///< In the call's input coordinates.
  int terms = 0;
  double error = 0;  ///< Metres from the reference: the worst on points that the fit had not seen.
};

/// The implementation chosen for one stage.
struct Decision {
  std::string family;
  std::string operation;
  std::string implementation_id;
  bool fallback = false;
  std::string reason;
  std::optional<FitInfo> fit;
};

struct Explanation {
  std::vector<OperationInfo> operations;
  std::vector<Decision> decisions;
  /// Metres from the reference: the worst on independent points, if the kernel was checked when planning.
  std::optional<double> error = {};
};

/// The call that explain_strategy, compile and emit reason about.
struct Workload {
  /// "cpu", "cuda" (the present device), or a target such as "sm_89", which needs no GPU. Empty means the
  /// present device if there is one, else the CPU.
  std::string device;
  /// The number of points. Without it, no size threshold applies.
  std::optional<std::size_t> size;
  /// The columns in and out: 2, 3 or 4.
  int dimensions = 2;
};

/// Copies are cheap and share their compiled kernels. Every member may be called from many threads at once.
///
/// A point that cannot be transformed is infinite in every component, and one with a NaN is NaN in every
/// component. Under one set of decisions, no point's result depends on any other point.
class Transformer {
 public:
  /// A CRS is an authority code, a name, WKT, PROJJSON or a PROJ string. "CRS@2024.5" gives it an epoch.
  static Transformer from_crs(const std::string& source, const std::string& target,
                              const CrsOptions& options = {});
  /// A PROJ pipeline, which takes and gives degrees where its end is angular. With an area of interest (in
  /// degrees), one that has an angular end can be fitted. An operation's code, name, WKT or PROJJSON serves
  /// too, in its authority's axis order.
  static Transformer from_pipeline(const std::string& pipeline,
                                   const std::optional<Bounds>& area_of_interest = {});

  /// Host arrays. An output may be one of the inputs. Returns the back end that did the work.
  Backend transform(const Coordinates<const double>& input, const Coordinates<double>& output,
                    const TransformOptions& options = {}) const;
  /// Host arrays of any size, streamed through the GPU in bounded memory, or done on the CPU where the
  /// back end is automatic and that is faster. Returns the back end that did the work.
  Backend transform_chunked(const Coordinates<const double>& input, const Coordinates<double>& output,
                            const TransformOptions& options = {}) const;
  /// Device arrays: enqueues one kernel on the stream and returns.
  void transform_buffers(const DeviceCoordinates& input, const DeviceCoordinates& output,
                         const Stream& stream, const TransformOptions& options = {}) const;
  /// Columns of any type and stride in host memory, through one kernel with no copy. An output may share its
  /// bytes with inputs of the same point, and with nothing else. Returns the back end that did the work.
  Backend transform_columns(const PointColumns& input, const PointColumns& output, std::size_t count,
                            const TransformOptions& options = {}) const;
  /// The same in device memory: enqueues one kernel on the stream and returns.
  void transform_device_columns(const PointColumns& input, const PointColumns& output, std::size_t count,
                                const Stream& stream, const TransformOptions& options = {}) const;
  /// The kernel also waits for the work now on the producers' streams, and they for it.
  void transform_device_columns(const PointColumns& input, const PointColumns& output, std::size_t count,
                                const Stream& stream, const TransformOptions& options,
                                std::span<const Stream> producers) const;
  /// The box around the image of a box whose edges each have `densify` more points.
  Bounds transform_bounds(const Bounds& bounds, int densify = 21, const TransformOptions& options = {}) const;

  const std::vector<OperationInfo>& operations() const;
  /// What a user should know before trusting the results: a ballpark shift, or a missing grid.
  const std::vector<std::string>& warnings() const;
  /// False once PROJ's data, or a file that the job reads, has changed. The transformer does not follow such
  /// a change; a new one would.
  bool is_current() const;
  /// Traces every operation, so keep the result if it is needed often.
  Description describe(Direction direction = Direction::forward) const;
  /// The source CRS's side of the area of use, in its coordinates; the target's for the inverse.
  std::optional<Bounds> area_of_use(Direction direction = Direction::forward) const;

  Explanation explain_strategy(const TransformOptions& options = {}, const Workload& workload = {}) const;
  /// Builds the kernels of both directions now, so that the first call does not have to.
  void compile(const TransformOptions& options = {}, const Workload& workload = {}) const;
  /// The kernel's PTX, for the workload's device, which must be a GPU; sm_90 by default.
  std::string ptx(const TransformOptions& options = {}, const Workload& workload = {}) const;
  /// The transformation apart from any memory, for a kernel or a program of your own. The workload's device
  /// is sm_90 by default.
  TransformBody body(const TransformOptions& options = {}, const Workload& workload = {}) const;

  /// Private to the library.
  struct [[gnu::visibility("hidden")]] State;
  State& state() const { return *state_; }

 private:
  explicit Transformer(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace warpsmith
#pragma GCC visibility pop
