/* Whether a density's mass has a limit along each axis. */
#include <math.h>

#include "sample/mcmc_chain.h"

enum { MOST_PROBED = 40 };

static int fail_improper(const struct mcv_coordinate *coordinate, double x, struct mcv_error *err)
{
    return mcv_fail(err, MCV_UNTRUSTED,
                    "the density is improper: its mass has no limit toward the %s end of the range of %s; give that a "
                    "prior or a bound",
                    (x > 0) == (coordinate->bounds != 1 || isfinite(coordinate->low) || !isfinite(coordinate->high))
                        ? "upper"
                        : "lower",
                    coordinate->name);
}

/* The log of the mass in one factor of e, at 10 to this power along an axis or at that nearness to its bound. */
static double far_mass(struct mcv_chain *chain, size_t index, double sign, double power)
{
    const struct mcv_coordinate *coordinate = &chain->target->coordinates[index];
    double *x = &chain->point.x[index], held = *x, logarithm = power * M_LN10;
    bool linear = coordinate->integer || !coordinate->bounds;
    *x = sign * (linear ? exp(logarithm) : logarithm);
    double log_mass = mcv_target_density(chain->target, chain->point.x) + (linear ? logarithm : 0);
    *x = held;
    return log_mass;
}

/* Whether values round to the end of the range, in this direction, once they are within about 1e-16 of it. */
static bool end_is_coarse(const struct mcv_coordinate *coordinate, double sign)
{
    if (coordinate->integer || !coordinate->bounds)
        return false;
    return sign > 0 ? coordinate->bounds == 2 : (isfinite(coordinate->low) ? coordinate->low : coordinate->high) != 0;
}

/* The mass is taken to be infinite if it is above `least` at 1e100, and no less there than at 1e70. A pole at a coarse
 * end cannot be approached so closely. */
static bool is_endless(struct mcv_chain *chain, size_t index, double sign, double least)
{
    double far = far_mass(chain, index, sign, 100);
    if (far > -INFINITY)
        return far > least && far > far_mass(chain, index, sign, 70) - 1e-6;
    if (!end_is_coarse(&chain->target->coordinates[index], sign))
        return false;
    far = far_mass(chain, index, sign, 12);
    return far > least && far > far_mass(chain, index, sign, 7) - 0.01;
}

/* In a large model, and with the user's own program, an axis is tried only if the chain is on its way out along it. */
int mcv_chain_check_proper(struct mcv_chain *chain, struct mcv_error *err)
{
    struct mcv_target *target = chain->target;
    int result = 0, probed = 0;
    target->lenient = !target->command;
    for (size_t i = 0; i < target->size && !result; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        double x = chain->point.x[i],
               here = chain->point.log_density + log(chain->regions[chain->region].shape.scales[i]);
        if (fabs(x) > 1e120)
            result = fail_improper(coordinate, x, err);
        double distant = target->command ? 1e12 : target->size > MOST_PROBED ? 1e4 : 0;
        if ((coordinate->bounds && !coordinate->integer ? exp(fabs(x)) : fabs(x)) < distant || ++probed > MOST_PROBED)
            continue;
        for (int sign = 1; sign >= -1 && !result; sign -= 2) {
            bool beyond = sign * x > (coordinate->bounds && !coordinate->integer ? 100 : 1e100);
            if (is_endless(chain, i, sign, beyond ? -INFINITY : here - 10))
                result = fail_improper(coordinate, sign, err);
        }
    }
    target->lenient = false;
    return mcv_target_check(target, err) ? -1 : result;
}
