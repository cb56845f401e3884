// A fit as bytes, for the cache.
#include "base/fail.h"
#include "projections/fit/fit.h"

namespace warpsmith::projections {
namespace {

/// Visits every number of the fit, and the size of each sequence before its elements, so that one description
/// serves both ways.
template <class Visit>
void each_field(Fit& fit, const Visit& visit) {
  const auto sequence = [&](auto& elements, const auto& visit_element) {
    std::size_t size = elements.size();
    visit(size);
    elements.resize(size);
    for (auto& element : elements) visit_element(element);
  };
  const auto all = [&](auto&... fields) { (visit(fields), ...); };
  sequence(fit.rejection, visit);
  sequence(fit.patches, [&](FitPatch& patch) {
    all(patch.form, patch.candidate, patch.domain, patch.swap_input, patch.swap_output, patch.mirrored,
        patch.error);
    sequence(patch.curves, [&](Curve& curve) {
      all(curve.centre, curve.half_width);
      sequence(curve.coefficients, visit);
    });
  });
}

}  // namespace

std::string to_bytes(const Fit& fit) {
  std::string bytes;
  Fit copy = fit;
  each_field(copy, [&](auto& field) { bytes.append(reinterpret_cast<const char*>(&field), sizeof field); });
  return bytes;
}

Fit fit_from_bytes(std::string_view bytes) {
  Fit fit;
  each_field(fit, [&](auto& field) {
    if (bytes.size() < sizeof field) fail<InternalError>("a cached fit is cut short");
    bytes.copy(reinterpret_cast<char*>(&field), sizeof field);
    bytes.remove_prefix(sizeof field);
  });
  return fit;
}

}  // namespace warpsmith::projections
