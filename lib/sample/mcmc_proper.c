/* Whether a density's mass has a limit along each axis, and doubles can reach all of it. */
#include <math.h>

#include "sample/mcmc_chain.h"

enum { MOST_PROBED = 40 };

#define MOST_LOST 0.01 /* of the mass, beside a pole */

static const char *end_toward(const struct mcv_coordinate *coordinate, double x)
{
    bool rises = coordinate->bounds != 1 || isfinite(coordinate->low) || !isfinite(coordinate->high);
    return (x > 0) == rises ? "upper" : "lower";
}

static int fail_improper(const struct mcv_coordinate *coordinate, double x, struct mcv_error *err)
{
    return mcv_fail(err, MCV_UNTRUSTED,
                    "the density is improper: its mass has no limit toward the %s end of the range of %s; give that a "
                    "prior or a bound",
                    end_toward(coordinate, x), coordinate->name);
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

/* A pole at a coarse end is taken to have, from 1 to 1e-16, the power that it has from 1e-7 to 1e-12. */
static int check_pole(struct mcv_chain *chain, size_t index, double sign, double here, struct mcv_error *err)
{
    const struct mcv_coordinate *coordinate = &chain->target->coordinates[index];
    double near = far_mass(chain, index, sign, 12), outer = far_mass(chain, index, sign, 7);
    if (!(near > here - 10 && far_mass(chain, index, sign, 14) > near - 1))
        return 0;
    if (near > outer - 0.01)
        return fail_improper(coordinate, sign, err);
    double decay = (outer - near) / 5, log_pole = outer + 7 * decay - log(decay / M_LN10);
    if (exp(log_pole - 16 * decay - fmax(log_pole, here + 1)) < MOST_LOST)
        return 0;
    return mcv_fail(err, MCV_UNTRUSTED,
                    "part of the mass is within rounding of a pole at the %s end of the range of %s, where no draw can "
                    "go; measure the unknown from that end",
                    end_toward(coordinate, sign), coordinate->name);
}

/* The mass is taken to be infinite if it matters at 1e100, beside that `here`, and is no less there than at 1e70. If
 * the formula overflows there, 1e30 and 1e21 serve. */
static int check_end(struct mcv_chain *chain, size_t index, double sign, double here, struct mcv_error *err)
{
    const struct mcv_coordinate *coordinate = &chain->target->coordinates[index];
    for (int power = 100; power > 0; power -= 70) {
        double far = far_mass(chain, index, sign, power);
        if (far == -INFINITY)
            continue;
        double fall = far_mass(chain, index, sign, 0.7 * power) - far;
        if (far > here - 10 && fall < 1e-6)
            return fail_improper(coordinate, sign, err);
        bool level = fall > 0.29 * power * M_LN10; /* as the density is, once rounding has reached the end */
        if (!level)
            return 0;
        break;
    }
    return end_is_coarse(coordinate, sign) ? check_pole(chain, index, sign, here, err) : 0;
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
            result = check_end(chain, i, sign, beyond ? -INFINITY : here, err);
        }
    }
    target->lenient = false;
    return mcv_target_check(target, err) ? -1 : result;
}
