// The conic projections, and their relatives with curved meridians.
#include "projections/families/aea.h"
#include "projections/families/bonne.h"
#include "projections/families/eqdc.h"
#include "projections/families/krovak.h"
#include "projections/families/lcc.h"
#include "projections/families/poly.h"
#include "projections/families/table/table.h"

namespace warpsmith::projections {

Families conic_families() {
  return {
      aea_family(), bonne_family(),      eqdc_family(), krovak_family(),
      lcc_family(), mod_krovak_family(), poly_family(),
  };
}

}  // namespace warpsmith::projections
