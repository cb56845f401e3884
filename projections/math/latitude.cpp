#include "projections/math/latitude.h"

namespace warpsmith::projections {
namespace {

/// Row k of a series holds the coefficients of n^(k+1), n^(k+2), … n^6.
constexpr double series_terms[8][6][6] = {
    // Geodetic to conformal.
    {{-2, 2. / 3, 4. / 3, -82. / 45, 32. / 45, 4642. / 4725},
     {5. / 3, -16. / 15, -13. / 9, 904. / 315, -1522. / 945},
     {-26. / 15, 34. / 21, 8. / 5, -12686. / 2835},
     {1237. / 630, -12. / 5, -24832. / 14175},
     {-734. / 315, 109598. / 31185},
     {444337. / 155925}},
    // Conformal to geodetic.
    {{2, -2. / 3, -2, 116. / 45, 26. / 45, -2854. / 675},
     {7. / 3, -8. / 5, -227. / 45, 2704. / 315, 2323. / 945},
     {56. / 15, -136. / 35, -1262. / 105, 73814. / 2835},
     {4279. / 630, -332. / 35, -399572. / 14175},
     {4174. / 315, -144838. / 6237},
     {601676. / 22275}},
    // Geodetic to rectifying.
    {{-3. / 2, 0, 9. / 16, 0, -3. / 32, 0},
     {15. / 16, 0, -15. / 32, 0, 135. / 2048},
     {-35. / 48, 0, 105. / 256, 0},
     {315. / 512, 0, -189. / 512},
     {-693. / 1280, 0},
     {1001. / 2048}},
    // Rectifying to geodetic.
    {{3. / 2, 0, -27. / 32, 0, 269. / 512, 0},
     {21. / 16, 0, -55. / 32, 0, 6759. / 4096},
     {151. / 96, 0, -417. / 128, 0},
     {1097. / 512, 0, -15543. / 2560},
     {8011. / 2560, 0},
     {293393. / 61440}},
    // Geodetic to authalic.
    {{-4. / 3, -4. / 45, 88. / 315, 538. / 4725, 20824. / 467775, -44732. / 2837835},
     {34. / 45, 8. / 105, -2482. / 14175, -37192. / 467775, -12467764. / 212837625},
     {-1532. / 2835, -898. / 14175, 54968. / 467775, 100320856. / 1915538625},
     {6007. / 14175, 24496. / 467775, -5884124. / 70945875},
     {-23356. / 66825, -839792. / 19348875},
     {570284222. / 1915538625}},
    // Authalic to geodetic.
    {{4. / 3, 4. / 45, -16. / 35, -2582. / 14175, 60136. / 467775, 28112932. / 212837625},
     {46. / 45, 152. / 945, -11966. / 14175, -21016. / 51975, 251310128. / 638512875},
     {3044. / 2835, 3802. / 14175, -94388. / 66825, -8797648. / 10945935},
     {6059. / 4725, 41072. / 93555, -1472637812. / 638512875},
     {768272. / 467775, 455935736. / 638512875},
     {4210684958. / 1915538625}},
    // Conformal to rectifying.
    {{1. / 2, -2. / 3, 5. / 16, 41. / 180, -127. / 288, 7891. / 37800},
     {13. / 48, -3. / 5, 557. / 1440, 281. / 630, -1983433. / 1935360},
     {61. / 240, -103. / 140, 15061. / 26880, 167603. / 181440},
     {49561. / 161280, -179. / 168, 6601661. / 7257600},
     {34729. / 80640, -3418889. / 1995840},
     {212378941. / 319334400}},
    // Rectifying to conformal.
    {{-1. / 2, 2. / 3, -37. / 96, 1. / 360, 81. / 512, -96199. / 604800},
     {-1. / 48, -1. / 15, 437. / 1440, -46. / 105, 1118711. / 3870720},
     {-17. / 480, 37. / 840, 209. / 4480, -5569. / 90720},
     {-4397. / 161280, 11. / 504, 830251. / 7257600},
     {-4583. / 161280, 108847. / 3991680},
     {-20648693. / 638668800}},
};

/// What the ellipsoid takes off the sphere's isometric latitude.
Real isometric_deficit(const Ellipsoid& ellipsoid, const Real& sin_phi) {
  return ellipsoid.e * atanh(ellipsoid.e * sin_phi);
}

/// tan χ · cos φ
Real conformal_numerator(const Ellipsoid& ellipsoid, const Real& sin_phi) {
  const Real sigma = sinh(isometric_deficit(ellipsoid, sin_phi));
  return fma(sin_phi, sqrt(fma(sigma, sigma, 1)), -sigma);
}

/// The authalic latitude in a closed form that keeps its accuracy at the poles.
SinCos exact_authalic(const AuthalicLatitude& authalic, const SinCos& phi) {
  const Ellipsoid& figure = authalic.ellipsoid;
  const Real sine = abs(phi.sin), rest = square(phi.cos) / (1 + sine);
  const Real q_to_pole = rest * (1 + figure.es * sine) / (1 - figure.es * square(sine)) +
                         figure.one_es / figure.e * atanh(figure.e * rest / (1 - figure.es * sine));
  const Real gap = q_to_pole / authalic.q_pole;
  return {authalic.q(phi.sin) / authalic.q_pole, sqrt(gap * (2 - gap))};
}

}  // namespace

LatitudeSeries::LatitudeSeries(Kind kind, const Ellipsoid& ellipsoid) {
  Real power = 1;
  for (std::size_t k = 0; k < coefficients.size(); ++k) {
    const auto& row = series_terms[static_cast<int>(kind)][k];
    power *= ellipsoid.n;
    coefficients[k] = power * polynomial(ellipsoid.n, {row[0], row[1], row[2], row[3], row[4], row[5]});
  }
}

Real ConformalLatitude::isometric(const Real& phi) const {
  const auto [sine, cosine] = sincos_of_latitude(phi);
  const Real spherical = asinh(sine / cosine);
  return ellipsoid.is_sphere() ? spherical : spherical - isometric_deficit(ellipsoid, sine);
}

Real ConformalLatitude::half_colatitude_tangent(const Real& phi) const {
  const auto [sine, cosine] = sincos_of_latitude(phi);
  const Mask north = sine > 0;
  const Real spherical = select(north, cosine, 1 - sine) / select(north, 1 + sine, cosine);
  return ellipsoid.is_sphere() ? spherical : spherical * exp(isometric_deficit(ellipsoid, sine));
}

SinCos ConformalLatitude::conformal(const Real& phi) const {
  const SinCos geodetic = sincos_of_latitude(phi);
  if (ellipsoid.is_sphere()) return geodetic;
  return normalized(conformal_numerator(ellipsoid, geodetic.sin), geodetic.cos);
}

Real ConformalLatitude::from_tangent(const Real& tan_chi) const {
  if (ellipsoid.is_sphere()) return atan(tan_chi);
  // A larger tangent is the pole to within rounding, and its square could overflow.
  const Real limit = 8 / epsilon();
  const Real target = clamp(tan_chi, -limit, limit);
  Real tangent = target * (1 / ellipsoid.one_es);
  iterate(12, {tangent}, [&] {
    const Real secant = sqrt(fma(tangent, tangent, 1));
    const Real reached = conformal_numerator(ellipsoid, tangent / secant) * secant;
    const Real slope = ellipsoid.one_es * secant * sqrt(fma(reached, reached, 1)) /
                       fma(ellipsoid.one_es * tangent, tangent, 1);
    const Real step = (target - reached) / slope;
    tangent += step;
    return needs_another_step(step / secant);
  });
  return atan(tangent);
}

GaussSphere::GaussSphere(const Ellipsoid& ellipsoid, const Real& lat_0) : conformal(ellipsoid) {
  const auto [sine, cosine] = sincos_of_latitude(lat_0);
  const Real eta2 = ellipsoid.es / ellipsoid.one_es * square(cosine);
  exponent = sqrt(1 + eta2 * square(cosine));
  radius = sqrt(ellipsoid.one_es) / (1 - ellipsoid.es * square(sine));
  origin = {sine / exponent, cosine * sqrt(1 + eta2) / exponent};
  shift = asinh(origin.sin / origin.cos) - exponent * conformal.isometric(lat_0);
}

SinCos GaussSphere::to_sphere(const Real& phi) const {
  const Real tangent = sinh(isometric(phi));
  const Real cosine = 1 / sqrt(fma(tangent, tangent, 1));
  return {tangent * cosine, cosine};
}

Real GaussSphere::from_tangent(const Real& tangent) const {
  return conformal.from_isometric((asinh(tangent) - shift) / exponent);
}

MeridianArc::MeridianArc(const Ellipsoid& ellipsoid)
    : sphere(ellipsoid.is_sphere()),
      radius(polynomial(square(ellipsoid.n), {1, 1. / 4, 1. / 64, 1. / 256}) / (1 + ellipsoid.n)),
      to_rectifying(LatitudeSeries::Kind::geodetic_to_rectifying, ellipsoid),
      from_rectifying(LatitudeSeries::Kind::rectifying_to_geodetic, ellipsoid) {}

Real MeridianArc::distance(const Real& phi, const SinCos& trig) const {
  return sphere ? phi : radius * (phi + to_rectifying.offset(trig));
}

Real MeridianArc::distance(const Real& phi) const { return sphere ? phi : radius * to_rectifying(phi); }

Real MeridianArc::latitude(const Real& distance) const {
  return sphere ? distance : from_rectifying(distance * (1 / radius));
}

AuthalicLatitude::AuthalicLatitude(const Ellipsoid& figure)
    : ellipsoid(figure),
      q_pole(q(Real::uniform(1))),
      radius(sqrt(q_pole / 2)),
      series_suffice(figure.n < 0.003),
      to_authalic(LatitudeSeries::Kind::geodetic_to_authalic, figure),
      from_authalic(LatitudeSeries::Kind::authalic_to_geodetic, figure) {}

Real AuthalicLatitude::q(const Real& sin_phi) const {
  if (ellipsoid.is_sphere()) return 2 * sin_phi;
  const Real e_sine = ellipsoid.e * sin_phi;
  return fma(ellipsoid.one_es / ellipsoid.e, atanh(e_sine),
             ellipsoid.one_es * sin_phi / fma(-e_sine, e_sine, 1));
}

SinCos AuthalicLatitude::authalic(const Real& phi) const {
  if (ellipsoid.is_sphere()) return sincos(phi);
  return series_suffice ? sincos(to_authalic(phi)) : exact_authalic(*this, sincos(phi));
}

Real AuthalicLatitude::geodetic(const Real& xi) const {
  if (ellipsoid.is_sphere()) return xi;
  Real phi = from_authalic(xi);
  if (series_suffice) return phi;
  iterate(12, {phi}, [&] {
    const SinCos trig = sincos_of_latitude(phi), reached = exact_authalic(*this, trig);
    const Real slope = 2 * ellipsoid.one_es * trig.cos /
                       (q_pole * reached.cos * square(1 - ellipsoid.es * square(trig.sin)));
    const Real step = (xi - atan2(reached.sin, reached.cos)) / slope;
    phi = clamp(phi + step, -half_pi, half_pi);
    return needs_another_step(step);
  });
  return phi;
}

Real AuthalicLatitude::from_sine(const Real& sin_xi) const {
  return geodetic(asin(select(abs(sin_xi) > 1 - rounding_error(), copysign(1, sin_xi), sin_xi)));
}

}  // namespace warpsmith::projections
