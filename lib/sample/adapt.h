/* Fitting a cover to the integrand, by the cross-entropy method: draw from it, and fit it to the weighted points. */
#pragma once
#include "sample/sweep.h"

enum mcv_refit {
    MCV_REFIT_NOTHING,
    MCV_REFIT_KNOTS,
    MCV_REFIT_PLACE,       /* each patch's centre and widths, and its direction if it is turned */
    MCV_REFIT_TURN,        /* the same, turning every patch */
    MCV_REFIT_CONE,        /* a lone patch becomes a cone, from the nearest corner, whose units are all 1 */
    MCV_REFIT_SCALED_CONE, /* the same, in units of the mean distances from the corner */
};

/* What a trial showed of a cover, before it was refitted. */
struct mcv_trial {
    double log_size;   /* of the integral of |f|; -inf if nothing was hit */
    double unevenness; /* the variance of |weight|, relative to its mean squared */
    bool tempered;     /* few points had weight, so the fit went only part of the way */
};

/* Starts zeroed but for its sweep. */
struct mcv_adapter {
    struct mcv_sweep *sweep;
    struct mcv_record record; /* of the last trial */
    double *weights;
    struct mcv_pool pool;
};

/* `count`, a power of two, is the number of points for the heaviest patch. */
int mcv_adapt(struct mcv_adapter *adapter, struct mcv_cover *cover, uint64_t count, enum mcv_refit refit,
              struct mcv_trial *trial, struct mcv_error *err) MCV_MUST_USE;
