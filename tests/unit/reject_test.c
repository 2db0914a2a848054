/* Draws against distribution functions that are known independently, and the parts that make them exact. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_expint.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "programs.h"
#include "sample/reject.h"

enum { DRAWS = 20000 };

static double normal(double x)
{
    return gsl_cdf_ugaussian_P(x);
}

/* Each program's last column has the distribution function that its formula, of x, gives. */
// clang-format off
#define DENSITIES(X) \
    X(gamma3, gsl_cdf_gamma_P(x, 3, 1), "var x in 0:inf; x^2 * exp(-x)") \
    X(three_modes, 0.2 * normal(x + 10) + 0.5 * normal(x / 0.1) + 0.3 * normal((x - 7) / 2), \
      "var x; 0.2*normal_pdf(x, -10, 1) + 0.5*normal_pdf(x, 0, 0.1) + 0.3*normal_pdf(x, 7, 2)") \
    X(needle, 0.5 * normal(x) + 0.5 * normal((x - 1e9) / 1e-3), "var x; normal_pdf(x, 0, 1) + normal_pdf(x, 1e9, 1e-3)") \
    X(cauchy, gsl_cdf_cauchy_P(x, 1), "var x; 1 / (1 + x^2)") \
    X(pareto, 1 - pow(x, -0.1), "var x in 1:inf; x^-1.1") \
    X(logistic, gsl_cdf_logistic_P(x, 1), "var x; exp(-x) / (1 + exp(-x))^2") \
    X(pole, gsl_cdf_gamma_P(x, 0.1, 1), "var x in 0:inf; x^-0.9 * exp(-x)") \
    X(two_poles, gsl_cdf_beta_P(x, 0.5, 0.5), "var x in 0:1; 1 / sqrt(x * (1 - x))") \
    X(inner_pole, (sqrt(0.3) + copysign(sqrt(fabs(x - 0.3)), x - 0.3)) / (sqrt(0.3) + sqrt(0.7)), \
      "var x in 0:1; abs(x - 0.3)^-0.5") \
    X(waves, (x - sin(40 * x) / 40) / M_PI, "var x in 0:pi; sin(20 * x)^2") \
    X(steps, x < 1 ? x / 4 : 0.25 + 0.75 * (x - 2), "var x in 0:3; (x < 1) + 3 * (x > 2)") \
    X(kinked_steps, x < 0.3 ? x / 1.7 : (2 * x - 0.3) / 1.7, "var x in 0:1; logp += (x > 0.3 ? log(2) : 0) + sin(9*x)^2 + cos(9*x)^2") \
    X(vast, normal(x), "var x; logp += 1e5 - x^2 / 2") \
    X(minute, normal(x / 1e-30), "var x; logp += -1e5 - (x / 1e-30)^2 / 2") \
    X(far_tail, 1 - gsl_cdf_ugaussian_Q(x) / gsl_cdf_ugaussian_Q(30), "var x in 30:inf; exp(-x^2 / 2)") \
    X(disc, x, "var x in -1:1; var y in -1:1; x^2 + y^2 < 1; out r = x^2 + y^2") \
    X(point_pole, x, "var x in -1:1; var y in -1:1; out r = sqrt(x^2 + y^2); (r < 1) / r") \
    X(ridge, gsl_cdf_chisq_P(x, 2), "var x; var y; out q = x^2 - 1.8*x*y + y^2; exp(-q / 2)") \
    X(banana, gsl_cdf_chisq_P(x, 2), "var x; var y; out q = (1 - x)^2 + 100 * (y - x^2)^2; exp(-q / 2)") \
    X(ball, pow(x, 1.5), "var x[3] in -1:1; out r = sum(x^2); r < 1") \
    X(normal4, gsl_cdf_chisq_P(x, 4), "var x[4]; out q = sum(x^2); exp(-q / 2)") \
    X(ridge3, gsl_cdf_chisq_P(x, 3), "var x; var y; var z; out q = x^2 + y^2 + z^2 - x*y - y*z/2; exp(-q / 2)") \
    X(needle3, 0.5 * normal(x) + 0.5 * normal(x - 1e9), \
      "var z[2]; var x; exp(-sum(z^2)) * (normal_pdf(x, 0, 1) + normal_pdf(x, 1e9, 1))") \
    X(ridge_and_needle, 0.5 * normal(x * sqrt(0.75)) + 0.5 * normal(x - 1e9), \
      "var y; var x; sqrt(0.75) * exp(-(x^2 - x*y + y^2) / 2) + exp(-((x - 1e9)^2 + y^2) / 2)") \
    X(odds, gsl_cdf_beta_P(gsl_cdf_logistic_P(x, 1), 30, 70), "y = 1..100 <= 30; var a; y ~ bernoulli_logit(a)") \
    X(simplex, gsl_cdf_beta_P(x, 3, 3), "var p[3] in simplex; p[1]^2 * p[2]; out first = p[1]") \
    X(coin, gsl_cdf_beta_P(x, 9, 5), "var p ~ beta(2, 2); heads = 7; heads ~ binomial(10, p)") \
    X(unknown_sd, gsl_cdf_tdist_P((x - 3) / sqrt(2.0 / 3), 3), "y = 1..5; var s in 0:inf; var m; y ~ normal(m, s)") \
    X(flat_regression, gsl_cdf_tdist_P((x - 2) / sqrt(0.24 / 23), 21), \
      "t = [-1 + 0 * (1..12), 1 + 0 * (1..12)] + 3; y = 2 * t + sqrt(0.24 * 21 / 23) * (-1)^(1..24)\n" \
      "var a; var s in 0:inf; var b; y ~ normal(a + b * t, s)") \
    X(removable_pole, 0.5 + (gsl_sf_Si(x) - (1 - cos(x)) / x) / M_PI, "var x; (1 - cos(x)) / x^2") \
    X(shifted_pole, removable_pole_cdf(x - 1), "var x; (1 - cos(x - 1)) / (x - 1)^2") \
    X(removable_line, removable_pole_cdf(x), "var t; var y; (1 - cos(t)) / t^2 * exp(-y^2); out x = t") \
    X(six_priors, gsl_cdf_chisq_P(1.25 * x, 6), "var z[6] ~ normal(0, 1); out q = sum(z^2); exp(-q / 8)") \
    X(found_m, normal(x), "var x; propose x ~ cauchy(0, 1); exp(-x^2 / 2)") \
    X(found_m_gamma, gsl_cdf_gamma_P(x, 3, 1), "var x in 0:inf; propose x ~ gamma(2, 0.5); x^2 * exp(-x)") \
    X(poisson, gsl_cdf_poisson_P((unsigned)x, 30), "var k in 0..inf; exp(k * log(30) - lgamma(k + 1))") \
    X(dice, (x - 9) * (16 - x) / 12, "var a in 1..6; var b in 1..6; out s = a + b; s > 9") \
    X(mixed, (normal(x - 1) + 2 * normal(x - 2) + 3 * normal(x - 3)) / 6, "var k in 1..3; var x; k * normal_pdf(x, k, 1)")
#define DEFINE_CDF(name, formula, program) static double name##_cdf(double x) { return formula; }
#define LIST(name, formula, program) {program, name##_cdf},
DENSITIES(DEFINE_CDF)
static const struct {
    const char *program;
    double (*cdf)(double);
} densities[] = {DENSITIES(LIST)};
// clang-format on

static void draw_last_column(const char *text, double *draws, size_t count)
{
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, text);
    assert_made(program);
    struct mcv_output *output = mcv_output_open(job, "draws", &err);
    assert_made(output);
    bool complete;
    assert_ok(mcv_reject(job, program, &(struct mcv_rejection){.draws = count}, output, &complete, &err));
    assert_ok(mcv_output_commit(output, &err));
    mcv_program_free(program);

    struct mcv_text table = {0};
    assert_ok(mcv_input_slurp(job, "draws", SIZE_MAX / 2, &table, &err));
    size_t rows = 0;
    for (const char *at = strchr(table.data, '\n') + 1, *cell = at; *at; at++) {
        if (*at == '\n' && rows++ < count)
            draws[rows - 1] = strtod(cell, NULL);
        if (*at == '\n' || *at == '\t')
            cell = at + 1;
    }
    ck_assert_uint_eq(rows, count);
    free(table.data);
}

/* The Kolmogorov-Smirnov distance, taken after each run of equal draws so that it serves integers too. */
START_TEST(draws_fit_their_distribution)
{
    static double draws[5 * DRAWS];
    size_t count = _i ? DRAWS : 5 * DRAWS;
    double distance = 0;
    draw_last_column(densities[_i].program, draws, count);
    gsl_sort(draws, 1, count);
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || draws[i + 1] != draws[i])
            distance = fmax(distance, fabs((double)(i + 1) / (double)count - densities[_i].cdf(draws[i])));
    /* Chance passes this once in 20,000 runs. */
    ck_assert_msg(distance * sqrt((double)count) < 2.3, "%s: distance %g", densities[_i].program, distance);
}

/* Far out in a tail, a machine's value may overflow where the true one is next to nothing. */
static bool is_outside(const struct mcv_box *box, double log_density)
{
    bool overflowed = log_density == INFINITY && box->log_upper < -40;
    return !overflowed && (log_density > box->log_upper || log_density < box->log_lower);
}

START_TEST(boxes_bound_the_density)
{
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, densities[_i].program);
    assert_made(program);
    struct mcv_partition *p =
        mcv_partition_new(program, MCV_AT_BOX, MCV_WANT_DENSITY | MCV_WANT_GRADIENT, MCV_BOUND_MASS, &err);
    assert_made(p);
    assert_ok(mcv_partition_refine(p, 100, &err));
    assert_ok(mcv_partition_refine(p, 1500, &err));
    ck_assert_uint_le(p->count, 1501);
    struct mcv_machine *machine = make_machine(program, MCV_AT_BOX, MCV_WANT_DENSITY, 8);
    struct mcv_rng rng;
    size_t escaped = 0;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t i = 0; i < p->count; i++) {
        const struct mcv_side *sides = mcv_partition_sides(p, i);
        for (size_t k = 0; k < 8 * p->dimension; k++) {
            struct mcv_side side = sides[k / 8];
            double place = side.low + mcv_rng_uniform(&rng) * (side.high - side.low);
            machine->point[k] = k % 8 ? fmin(place, nextafter(side.high, side.low)) : side.low;
        }
        mcv_machine_run(machine, NULL);
        for (size_t k = 0; k < 8 && !p->boxes[i].uncovered; k++)
            escaped += is_outside(&p->boxes[i], machine->log_density[k]);
    }
    ck_assert_msg(!escaped, "%s: %zu points lie outside their bounds", densities[_i].program, escaped);
    mcv_machine_free(machine);
    mcv_partition_free(p);
    mcv_program_free(program);
}

START_TEST(boxes_bound_the_size_of_a_signed_integrand)
{
    struct mcv_program *program = try_program(MCV_FOR_INTEGRAL, "x * exp(-x^2)", "x=-inf:inf");
    assert_made(program);
    struct mcv_partition *p = mcv_partition_new(program, MCV_AT_BOX, MCV_WANT_FACTOR, MCV_BOUND_MASS, &err);
    assert_made(p);
    assert_ok(mcv_partition_refine(p, 500, &err));
    ck_assert(p->log_lower < 0 && p->log_upper > 0 && p->log_upper - p->log_lower < 0.1);
    ck_assert_double_lt(mcv_partition_uncovered(p, p->log_lower), 1e-100);
    mcv_partition_free(p);
    mcv_program_free(program);
}

START_TEST(alias_table_gives_each_item_its_share)
{
    double weights[40], shares[40] = {0}, sum = 0;
    size_t count = 1 + (size_t)_i;
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, count, 0);
    for (size_t i = 0; i < count; i++)
        sum += weights[i] = i % 3 == 1 ? 0 : exp(2 * mcv_rng_normal(&rng));
    struct mcv_alias *table = mcv_alias_new(weights, count, &err);
    assert_made(table);
    for (size_t i = 0; i < count; i++) {
        shares[i] += fmin(table[i].keep, 1);
        shares[table[i].other] += 1 - fmin(table[i].keep, 1);
    }
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq_tol(shares[i] / (double)count, weights[i] / sum, 1e-13);
    free(table);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, draws_fit_their_distribution, 0, MCV_COUNT(densities));
    tcase_add_loop_test(tests, boxes_bound_the_density, 0, MCV_COUNT(densities));
    tcase_add_test(tests, boxes_bound_the_size_of_a_signed_integrand);
    tcase_add_loop_test(tests, alias_table_gives_each_item_its_share, 0, 40);
}
