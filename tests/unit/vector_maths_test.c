/* Interval bounds trust the vector functions to 4 units in the last place, and to treat special values as libm does. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "programs.h"

#define BOTH(name)                                                                                                     \
    {                                                                                                                  \
#name, name##l                                                                                                 \
    }
static const struct {
    const char *name;
    long double (*exact)(long double);
} functions[] = {BOTH(exp),  BOTH(log),  BOTH(cbrt),  BOTH(expm1), BOTH(log1p), BOTH(sin),
                 BOTH(cos),  BOTH(tan),  BOTH(asin),  BOTH(acos),  BOTH(atan),  BOTH(sinh),
                 BOTH(cosh), BOTH(tanh), BOTH(asinh), BOTH(acosh), BOTH(erf),   BOTH(erfc)};

enum { LANES = 64, ROUNDS = 60 };

/* Special values share vectors with ordinary ones. */
static double argument(struct mcv_rng *rng)
{
    static const double special[] = {0,     1,   1 - DBL_EPSILON, 1 + DBL_EPSILON, M_PI_2,
                                     709.7, 711, DBL_TRUE_MIN,    DBL_MIN,         DBL_MAX};
    uint64_t kind = mcv_rng_below(rng, 4);
    double size =
        kind ? exp(mcv_rng_normal(rng) * (kind == 1 ? 100 : 2)) : special[mcv_rng_below(rng, MCV_COUNT(special))];
    return mcv_rng_below(rng, 2) ? size : -size;
}

START_TEST(agrees_with_libm)
{
    char text[64];
    snprintf(text, sizeof text, "var x; out y = %s(x)", functions[_i].name);
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, text);
    assert_made(program);
    struct mcv_machine *m = make_machine(program, MCV_AT_VALUES, MCV_WANT_OUTS, LANES);
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (int round = 0; round < ROUNDS; round++) {
        for (int k = 0; k < LANES; k++)
            m->point[k] = argument(&rng);
        mcv_machine_run(m, NULL);
        for (int k = 0; k < LANES; k++) {
            double exact = (double)functions[_i].exact(m->point[k]), got = m->outs[k];
            bool close = fabs(got - exact) <= 4 * DBL_EPSILON * fabs(exact) + 2 * DBL_MIN;
            if (!(isnan(exact) ? isnan(got) : isinf(exact) ? got == exact : close))
                ck_abort_msg("%s(%.17g) is %.17g, not %.17g", functions[_i].name, m->point[k], got, exact);
        }
    }
    mcv_machine_free(m);
    mcv_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_libm, 0, MCV_COUNT(functions));
}
