/* Densities against GSL's or a closed form; distribution functions and draws against those densities. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_integration.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_bessel.h>
#include <gsl/gsl_sf_psi.h>
#include <stdio.h>

#include "lang/distribution.h"
#include "lang/special.h"
#include "programs.h"

#define LOGISTIC(x) (1 / (1 + exp(-(x))))

/* Name, parameters, a range that holds much of the mass, and the density at x. */
#define CASES(X)                                                                                                       \
    X(normal, "1, 2", -4, 6, gsl_ran_gaussian_pdf(x - 1, 2))                                                           \
    X(student_t, "2.5, 1, 2", -8, 9, gsl_ran_tdist_pdf((x - 1) / 2, 2.5) / 2)                                          \
    X(cauchy, "1, 2", -9, 9, gsl_ran_cauchy_pdf(x - 1, 2))                                                             \
    X(double_exponential, "1, 2", -5, 7, gsl_ran_laplace_pdf(x - 1, 2))                                                \
    X(logistic, "1, 2", -7, 9, gsl_ran_logistic_pdf(x - 1, 2))                                                         \
    X(gumbel, "1, 2", -2, 9, gsl_ran_gumbel1_pdf(x - 1, 0.5, 1))                                                       \
    X(lognormal, "1, 0.5", 1, 7, gsl_ran_lognormal_pdf(x, 1, 0.5))                                                     \
    X(exponential, "2", 0.01, 2, gsl_ran_exponential_pdf(x, 0.5))                                                      \
    X(gamma, "3.5, 2", 0.3, 5, gsl_ran_gamma_pdf(x, 3.5, 0.5))                                                         \
    X(gamma, "0.4, 2", 0.01, 1, gsl_ran_gamma_pdf(x, 0.4, 0.5))                                                        \
    X(inv_gamma, "3, 2", 0.3, 3, gsl_ran_gamma_pdf(1 / x, 3, 0.5) / x / x)                                             \
    X(chi_square, "5", 0.5, 13, gsl_ran_chisq_pdf(x, 5))                                                               \
    X(weibull, "1.5, 2", 0.1, 5, gsl_ran_weibull_pdf(x, 2, 1.5))                                                       \
    X(pareto, "2, 3", 2.01, 7, gsl_ran_pareto_pdf(x, 3, 2))                                                            \
    X(beta, "0.6, 2.5", 0.01, 0.8, gsl_ran_beta_pdf(x, 0.6, 2.5))                                                      \
    X(uniform, "-1, 3", -0.9, 2.9, gsl_ran_flat_pdf(x, -1, 3))                                                         \
    X(von_mises, "1, 2", -1.5, 3.5, exp(2 * cos(x - 1)) / (2 * M_PI * gsl_sf_bessel_I0(2)))                            \
    X(von_mises, "0, 50", -0.3, 0.3, exp(50 * cos(x)) / (2 * M_PI * gsl_sf_bessel_I0(50)))                             \
    X(bernoulli, "0.3", -1, 1, gsl_ran_bernoulli_pdf(x, 0.3))                                                          \
    X(bernoulli_logit, "0.7", -1, 1, gsl_ran_bernoulli_pdf(x, LOGISTIC(0.7)))                                          \
    X(binomial, "12, 0.7", 4, 12, gsl_ran_binomial_pdf(x, 0.7, 12))                                                    \
    X(binomial, "400, 0.4", 140, 180, gsl_ran_binomial_pdf(x, 0.4, 400))                                               \
    X(binomial_logit, "9, -0.5", -1, 7, gsl_ran_binomial_pdf(x, LOGISTIC(-0.5), 9))                                    \
    X(poisson, "3.5", -1, 9, gsl_ran_poisson_pdf(x, 3.5))                                                              \
    X(poisson, "200", 170, 230, gsl_ran_poisson_pdf(x, 200))                                                           \
    X(poisson_log, "1", -1, 7, gsl_ran_poisson_pdf(x, M_E))                                                            \
    X(neg_binomial_2, "4, 2.5", -1, 12, gsl_ran_negative_binomial_pdf(x, 2.5 / 6.5, 2.5))                              \
    X(neg_binomial_2, "4, 1e15", -1, 9, gsl_ran_poisson_pdf(x, 4))                                                     \
    X(neg_binomial_2_log, "1, 2", -1, 9, gsl_ran_negative_binomial_pdf(x, 2 / (2 + M_E), 2))                           \
    X(discrete_range, "2, 6", 1, 6, 0.2)                                                                               \
    X(categorical, "[1, 2, 3] / 6", 0, 3, x / 6)                                                                       \
    X(categorical_logit, "log([1, 2, 3])", 0, 3, x / 6)

#define ENTRY(name, parameters, low, high, density) {#name, parameters, low, high},
static const struct {
    const char *name, *parameters;
    double low, high;
} cases[] = {CASES(ENTRY)};

static double density(double x, void *which)
{
    int left = *(int *)which;
#define PICK(name, parameters, low, high, density)                                                                     \
    if (left-- == 0)                                                                                                   \
        return density;
    CASES(PICK)
    return NAN;
}

enum { BINS = 10, LANES = 256, RUNS = 160 };

/* Bin k holds edges[k] < x <= edges[k + 1], with chance masses[k]. */
struct bins {
    int count;
    double edges[BINS + 1], masses[BINS];
};

static const struct mcv_distribution *distribution_of(int which)
{
    return mcv_distribution_find(cases[which].name, strlen(cases[which].name));
}

static struct bins bins_of(int which)
{
    bool discrete = distribution_of(which)->traits & MCV_DISCRETE;
    double low = cases[which].low, width = cases[which].high - low, error;
    struct bins bins = {discrete && width < BINS ? (int)width : BINS, {low}};
    gsl_integration_workspace *space = gsl_integration_workspace_alloc(100);
    for (int k = 0; k < bins.count; k++) {
        double end = low + width * (k + 1) / bins.count;
        bins.edges[k + 1] = discrete ? round(end) : end;
        for (int x = (int)bins.edges[k] + 1; discrete && x <= bins.edges[k + 1]; x++)
            bins.masses[k] += density(x, &which);
        if (!discrete)
            gsl_integration_qags(&(gsl_function){density, &which}, bins.edges[k], end, 1e-12, 0, 100, space,
                                 &bins.masses[k], &error);
    }
    gsl_integration_workspace_free(space);
    return bins;
}

START_TEST(densities_and_distribution_functions)
{
    bool has_cdf = distribution_of(_i)->cdf && !strstr(cases[_i].parameters, "1e15");
    char text[200];
    snprintf(text, sizeof text, "var x; out d = %s_pdf(x, %s); out c = %s_%s(x, %s)", cases[_i].name,
             cases[_i].parameters, cases[_i].name, has_cdf ? "cdf" : "pdf", cases[_i].parameters);
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, text);
    struct mcv_machine *machine = make_machine(program, MCV_AT_VALUES, MCV_WANT_OUTS, 1);
    struct bins bins = bins_of(_i);
    assert_ok(run_at(machine, bins.edges, 1));
    for (int k = 0; k < bins.count; k++) {
        double before = machine->outs[1];
        assert_ok(run_at(machine, &bins.edges[k + 1], 1));
        ck_assert_double_eq_tol(machine->outs[0] / density(bins.edges[k + 1], &_i), 1, 1e-10);
        if (has_cdf)
            ck_assert_double_eq_tol(machine->outs[1] - before, bins.masses[k], 1e-10);
    }
    mcv_machine_free(machine);
    mcv_program_free(program);
}
END_TEST

/* Pearson's test of draws from a prior; `scale` renormalises a cut one. */
static void check_draws(const char *text, enum mcv_routine routine, const struct bins *bins, double scale)
{
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, text);
    struct mcv_machine *machine = make_machine(program, routine, MCV_WANT_VALUES | MCV_WANT_DENSITY, LANES);
    struct mcv_rng rng;
    mcv_rng_init(&rng, 6, routine, 0, 0);
    double seen[BINS] = {0}, statistic = 0, weight = 0;
    for (int run = 0; run < RUNS; run++) {
        mcv_rng_fill_uniform(&rng, machine->point, routine == MCV_IMPORTANCE ? LANES : 0);
        mcv_machine_run(machine, &rng);
        for (int lane = 0; lane < LANES; lane++) {
            weight = fmax(weight, exp(machine->log_density[lane]));
            for (int k = 0; k < bins->count && machine->log_density[lane] > -INFINITY; k++)
                seen[k] += machine->values[lane] > bins->edges[k] && machine->values[lane] <= bins->edges[k + 1];
        }
    }
    for (int k = 0; k < bins->count; k++) {
        double expected = bins->masses[k] * scale * LANES * RUNS / weight;
        statistic += pow(seen[k] - expected, 2) / expected;
    }
    ck_assert_msg(gsl_cdf_chisq_Q(statistic, bins->count) > 1e-4, "%s: chi-square %g", text, statistic);
    mcv_machine_free(machine);
    mcv_program_free(program);
}

START_TEST(draws)
{
    struct bins bins = bins_of(_i);
    char text[200];
    snprintf(text, sizeof text, "var x ~ %s(%s)", cases[_i].name, cases[_i].parameters);
    check_draws(text, MCV_FIRST, &bins, 1);
    check_draws(text, MCV_IMPORTANCE, &bins, 1);
    if (!distribution_of(_i)->cdf || strstr(text, "1e15"))
        return;
    /* Cut to the lowest bins, and to the highest. */
    for (int first = 0; first < bins.count; first += (bins.count + 1) * 2 / 3) {
        struct bins part = {MCV_MIN(2, bins.count - first)};
        memcpy(part.edges, bins.edges + first, (part.count + 1) * sizeof *part.edges);
        memcpy(part.masses, bins.masses + first, part.count * sizeof *part.masses);
        snprintf(text, sizeof text, "var x in %.17g:%.17g ~ %s(%s)", part.edges[0] + 1e-12, part.edges[part.count],
                 cases[_i].name, cases[_i].parameters);
        check_draws(text, MCV_FIRST, &part, 1 / (part.masses[0] + part.masses[1]));
    }
}
END_TEST

START_TEST(dirichlet)
{
    const double weights[] = {0.5, 2, 3.5}, at[] = {0.2, 0.3, 0.5};
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, "var p[3] ~ dirichlet([0.5, 2, 3.5])");
    struct mcv_machine *machine = make_machine(program, MCV_AT_VALUES, MCV_WANT_DENSITY, 1);
    assert_ok(run_at(machine, at, 3));
    ck_assert_double_eq_tol(*machine->log_density, gsl_ran_dirichlet_lnpdf(3, weights, at), 1e-12);
    mcv_machine_free(machine);
    mcv_program_free(program);
    struct bins bins = {4, {0, 0.01, 0.05, 0.2, 1}};
    for (int k = 0; k < bins.count; k++)
        bins.masses[k] = gsl_cdf_beta_P(bins.edges[k + 1], 0.5, 5.5) - gsl_cdf_beta_P(bins.edges[k], 0.5, 5.5);
    check_draws("var p[3] ~ dirichlet([0.5, 2, 3.5])", MCV_FIRST, &bins, 1);
}
END_TEST

START_TEST(special_functions)
{
    for (int k = 1; k < 600; k++) {
        double p = k < 300 ? pow(10, -k) : (k - 299.5) / 301, x = (k - 100.3) / 7;
        ck_assert_double_eq_tol(mcv_normal_quantile(p), gsl_cdf_ugaussian_Pinv(p), 1e-13);
        ck_assert_double_eq_tol(mcv_digamma(x), gsl_sf_psi(x), 1e-11 * (1 + fabs(gsl_sf_psi(x))));
        ck_assert_double_eq_tol(mcv_bessel_ratio(x), gsl_sf_bessel_I1_scaled(x) / gsl_sf_bessel_I0_scaled(x), 1e-13);
    }
}
END_TEST

START_TEST(every_distribution_has_a_case)
{
    for (const struct mcv_distribution *d = mcv_distributions; d->name; d++) {
        bool found = d->traits & MCV_ON_SIMPLEX;
        for (size_t i = 0; i < MCV_COUNT(cases); i++)
            found |= distribution_of((int)i) == d;
        ck_assert_msg(found, "%s", d->name);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, densities_and_distribution_functions, 0, MCV_COUNT(cases));
    tcase_add_loop_test(tests, draws, 0, MCV_COUNT(cases));
    tcase_add_test(tests, dirichlet);
    tcase_add_test(tests, special_functions);
    tcase_add_test(tests, every_distribution_has_a_case);
}
