/* Poles on the faces of a region, and tails heavier than a Cauchy's, which are poles of the mapped integrand. Knots can
 * only approach them, so the end bin of such an axis is bent by a power that levels the weights. */
#pragma once
#include "sample/adapt.h"

/* Gives the sweep its `bends`, by probing outward from points of the adapter's last trial. Poles that hold more than
 * the share `negligible` of the integral closer than doubles can resolve are left alone. */
int mcv_poles_find(const struct mcv_adapter *adapter, double negligible, struct mcv_error *err) MCV_MUST_USE;
