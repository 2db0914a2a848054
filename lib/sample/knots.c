#include "sample/knots.h"

#include <math.h>

#include "sample/cover.h"

/* Mass that spills from a narrow bin into a far wider one would hardly ever be hit, and the error would not show it.
 * So such bins are cut in growing steps, and the knots spread again over all the pieces. */
static void grade(double *knots, size_t bins)
{
    enum { GROWTH = 4, MOST_CUTS = 40 };
    double pieces[2 * MCV_MAX_BINS + MOST_CUTS];
    size_t count = 0;
    for (size_t k = 0; k < bins; k++) {
        double low = knots[k], high = knots[k + 1], least = (high - low) * 1e-11, upper[MOST_CUTS];
        double up = k ? MCV_MAX(GROWTH * (low - knots[k - 1]), least) : INFINITY;
        double down = k + 1 < bins ? MCV_MAX(GROWTH * (knots[k + 2] - high), least) : INFINITY;
        size_t stacked = 0;
        pieces[count++] = low;
        while (high - low > 2 * MCV_MIN(up, down) && count - k + stacked < MCV_MAX_BINS && stacked < MOST_CUTS) {
            if (up < down) {
                pieces[count++] = low += up;
                up *= GROWTH;
            } else {
                upper[stacked++] = high -= down;
                down *= GROWTH;
            }
        }
        while (stacked)
            pieces[count++] = upper[--stacked];
    }
    pieces[count] = knots[bins];
    for (size_t k = 1; k < bins && count > bins; k++) {
        size_t at = k * count / bins;
        knots[k] = pieces[at] + (pieces[at + 1] - pieces[at]) * (double)(k * count % bins) / (double)bins;
    }
}

void mcv_axis_refit(struct mcv_axis *axis, double *masses, size_t bins, size_t reach, double kept, bool squared)
{
    double old[MCV_MAX_BINS + 1], below[MCV_MAX_BINS + 1] = {0}, total = 0;
    for (size_t k = 0; k <= bins; k++)
        old[k] =
            axis->bins > 1 ? axis->knots[k] : axis->knots[0] + (axis->knots[1] - axis->knots[0]) * (double)k / bins;
    for (size_t k = 0; k < bins; k++)
        below[k + 1] = below[k] + masses[k];
    if (!(below[bins] > 0))
        return;
    /* The window narrows toward the ends, where tails and poles change fastest. */
    for (size_t k = 0; k < bins; k++) {
        size_t half = MCV_MIN(reach, MCV_MIN(k, bins - 1 - k));
        double share = (below[k + half + 1] - below[k - half]) / (double)(2 * half + 1) / below[bins];
        total += masses[k] = (squared ? sqrt(fmax(share, 0) / bins) : fmax(share, 0)) + kept / bins;
    }
    double passed = 0;
    for (size_t k = 1, from = 0; k < bins; k++) {
        double wanted = total * (double)k / bins;
        while (from < bins - 1 && passed + masses[from] < wanted)
            passed += masses[from++];
        axis->knots[k] = old[from] + (old[from + 1] - old[from]) * (wanted - passed) / masses[from];
    }
    axis->bins = bins;
    axis->knots[bins] = axis->knots[bins + 1] = old[bins];
    grade(axis->knots, bins);
}
