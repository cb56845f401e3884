// The azimuthal projections and the views from space.
#include "projections/families/aeqd.h"
#include "projections/families/geos.h"
#include "projections/families/gnom.h"
#include "projections/families/laea.h"
#include "projections/families/nsper.h"
#include "projections/families/ortho.h"
#include "projections/families/stere.h"
#include "projections/families/sterea.h"
#include "projections/families/table/table.h"
#include "projections/families/tpeqd.h"
#include "projections/families/tpers.h"

namespace warpsmith::projections {

Families azimuthal_families() {
  return {
      aeqd_family(),  geos_family(),  gnom_family(),   laea_family(),  nsper_family(),
      ortho_family(), stere_family(), sterea_family(), tpeqd_family(), tpers_family(),
  };
}

}  // namespace warpsmith::projections
