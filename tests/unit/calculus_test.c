/* Properties of every operation and distribution: gradients match finite differences, and bounds hold. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "lang/bounder.h"
#include "lang/distribution.h"
#include "programs.h"

enum { MOST = 12 };

static const char *const models[] = {
    "var a; var b in 0:inf; var c in -inf:2; var d in -1:3; logp += a * b - c^2 * d + (a > 9 ? log(a - 9) : a)",
    "var a in 0:1; var b in 0:1-a; var c in a:inf; logp += a * b - c",
    "var p[4] in simplex ~ dirichlet([1, 2, 3, 0.5]); k = [1, 3, 3]; k ~ categorical(p)",
    "var m[3] in ordered ~ normal(0, 2); var u[3] in ordered ~ beta(2, 3); var v[2] in ordered ~ gamma(2, 1)",
    "var m; var s ~ gamma(2, 1); var x in 0.5:4 ~ normal(m, s); var z in 1:inf ~ gamma(s,2); var w in 0:.5 ~ beta(s,2)",
    "var x[4]; logp += prod(x) + max(x) - min(x) + sd(x) + logsumexp(x) + sum(x[[2, 2, 4]] * x[1..3])",
    "var a ~ beta(2, 2); var b[5]; logp += sum(scan(b[1], a * prev + b)^2) + sum(cumsum(b)^3) + sum(scan(a, b * prev))",
    "var a; var b[5]; logp += sum(scan(a, tanh(a * prev) + b * prev^2 / 9))",
    "var b[2]; var s ~ exponential(1); var e[3]; y ~ normal(X @ b - mean(X @ b) + e[g], s)",
    "var b[2]; var e[3]; g ~ poisson_log(X @ b + e[g]); y ~ student_t(3, X @ b, 1)",
    "var x[2]; prod(x^2) * exp(x[1]) / sqrt(1 + x[2]^2) + 2 * normal_pdf(x[1], 1, 2) + sum(exp(-x^2))",
    "var v[3]; var k in 1..3 ~ categorical_logit(v); logp += v[k] * k",
};

static struct mcv_program *load(const char *text)
{
    FILE *file = fopen("t.tsv", "w");
    ck_assert_ptr_nonnull(file);
    fputs("y\tg\tX[1]\tX[2]\n", file);
    for (int i = 0; i < 43; i++)
        fprintf(file, "%g\t%d\t%g\t%g\n", sin(i), i % 3 + 1, cos(3 * i), i / 43.);
    ck_assert_int_eq(fclose(file), 0);
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, text, "t.tsv");
    ck_assert_msg(program, "%s: %s", text, err.message);
    return program;
}

static void random_point(const struct mcv_program *program, struct mcv_rng *rng, double *point)
{
    for (const struct mcv_unknown *u = program->unknowns; u < program->unknowns + program->unknown_count; u++)
        for (size_t i = u->free_first; i < u->free_first + u->free_length; i++)
            point[i] = u->integer ? 1 : 2 * mcv_rng_uniform(rng) - 1;
}

static void check_gradient(const struct mcv_program *program, const char *text, size_t lanes)
{
    struct mcv_machine *with = make_machine(program, MCV_AT_FREE, MCV_WANT_GRADIENT, lanes);
    struct mcv_machine *plain = make_machine(program, MCV_AT_FREE, MCV_WANT_DENSITY, 1);
    struct mcv_rng rng;
    mcv_rng_init(&rng, 3, lanes, 0, 0);
    double point[MOST] = {0}, sides[2] = {0};
    random_point(program, &rng, point);
    assert_ok(run_at(with, point, program->free_count));
    ck_assert_msg(isfinite(*with->log_density), "%s", text);
    for (size_t i = 0; i < program->free_count; i++) {
        double centre = point[i];
        for (int side = 0; side < 2 && centre != 1; side++) {
            point[i] = centre + (side ? 1e-6 : -1e-6);
            assert_ok(run_at(plain, point, program->free_count));
            sides[side] = *plain->log_density;
        }
        point[i] = centre;
        double expected = centre == 1 ? 0 : (sides[1] - sides[0]) / 2e-6, got = with->gradient[i * lanes + lanes - 1];
        ck_assert_msg(fabs(got - expected) < 1e-5 * (1 + fabs(expected)), "%s: coordinate %zu: %g, not %g", text, i,
                      got, expected);
    }
    mcv_machine_free(with);
    mcv_machine_free(plain);
}

/* Wide, narrow and single points, of many sizes. */
static struct mcv_interval random_interval(struct mcv_rng *rng, double low, double high)
{
    double centre = mcv_rng_normal(rng) * pow(10, 1.5 * mcv_rng_normal(rng));
    if (mcv_rng_below(rng, 4) == 0)
        centre = round(centre);
    double radius = mcv_rng_below(rng, 3) ? fabs(centre) * pow(10, 1 - 17 * pow(mcv_rng_uniform(rng), 3)) : 0;
    return MCV_SPAN(fmin(fmax(centre - radius, low), high), fmax(fmin(centre + radius, high), low));
}

static void check_bounds(const struct mcv_program *program, const char *text)
{
    enum { LANES = 16, BOXES = 400 };
    struct mcv_machine *machine = make_machine(program, MCV_AT_BOX, MCV_WANT_DENSITY, LANES);
    struct mcv_bounder *bounder = mcv_bounder_new(program, MCV_AT_BOX, MCV_WANT_DENSITY, &err);
    assert_made(bounder);
    struct mcv_rng rng;
    mcv_rng_init(&rng, 4, 0, 0, 0);
    int informative = 0;
    for (int trial = 0; trial < BOXES; trial++) {
        struct mcv_interval box[MOST] = {{0}};
        for (size_t i = 0; i < program->free_count; i++) {
            box[i] = random_interval(&rng, program->box_low[i], program->box_high[i]);
            for (size_t k = 0; k < LANES; k++) {
                double inside = fmin(box[i].low + mcv_rng_uniform(&rng) * (box[i].high - box[i].low), box[i].high);
                machine->point[i * LANES + k] = k >= LANES / 2 ? inside : k >> i % 3 & 1 ? box[i].low : box[i].high;
            }
        }
        struct mcv_interval bound = mcv_bounder_run(bounder, box).log_density;
        informative += isfinite(bound.high - bound.low);
        mcv_machine_run(machine, NULL);
        for (size_t k = 0; k < LANES; k++)
            if (isfinite(machine->log_density[k]) && !mcv_interval_holds(bound, machine->log_density[k]))
                ck_abort_msg("%s: %.17g is outside %.17g:%.17g; the box starts %.17g:%.17g", text,
                             machine->log_density[k], bound.low, bound.high, box->low, box->high);
        if (!bound.invalid && mcv_machine_settle(machine, LANES, &err))
            ck_abort_msg("%s: not foreseen: %s", text, err.message);
    }
    ck_assert_msg(informative > 0, "%s: no bound was finite", text);
    mcv_bounder_free(bounder);
    mcv_machine_free(machine);
}

/* `narrow` keeps within the domain, and `wide` does not. */
static void check(const char *narrow, const char *wide)
{
    struct mcv_program *program = load(narrow);
    check_gradient(program, narrow, 1);
    check_gradient(program, narrow, 8);
    mcv_program_free(program);
    program = load(wide);
    check_bounds(program, wide);
    mcv_program_free(program);
}

START_TEST(operations)
{
    const struct mcv_operation *op = &mcv_operations[_i];
    char call[40], narrow[200], wide[200];
    if (_i == MCV_OP_NEG || _i == MCV_OP_NOT || _i == MCV_OP_CHOOSE)
        snprintf(call, sizeof call, "%s", _i == MCV_OP_NEG ? "-a" : _i == MCV_OP_NOT ? "!a" : "a > 1 ? b : c");
    else if (isalpha(*op->name))
        snprintf(call, sizeof call, "%s(%.*s)", op->name, 3 * (int)op->arity - 2, "a, b, c");
    else if (*op->name != '_')
        snprintf(call, sizeof call, "a %s b", op->name);
    else
        return; /* reached through the distributions */
    snprintf(narrow, sizeof narrow, "var a in %s; var b in 0:1; var c in 0:1; logp += %s",
             _i == MCV_OP_ACOSH ? "1:2" : "0:1", call);
    snprintf(wide, sizeof wide, "var a; var b; var c; logp += %s", call);
    check(narrow, wide);
}
END_TEST

START_TEST(distributions)
{
    static const char *const ranges[] = {[MCV_REAL] = "-2:0",  [MCV_POSITIVE] = "0:1",      [MCV_NONNEGATIVE] = "0:inf",
                                         [MCV_CHANCE] = "0:1", [MCV_WHOLE_COUNT] = "1..50", [MCV_ABOVE_FIRST] = "1:9"};
    for (const struct mcv_distribution *d = mcv_distributions; d->name; d++) {
        if (d->traits & MCV_VECTOR_PARAMETER)
            continue; /* among the models */
        char text[300];
        int length = 0, count = 0;
        for (; count < 3 && d->parameters[count].name; count++)
            length += snprintf(text + length, 30, "var %c in %s; ", 'a' + count, ranges[d->parameters[count].domain]);
        snprintf(text + length, 150, "var x in %s; x ~ %s(%.*s)",
                 d->traits & MCV_DISCRETE ? "-3..60"
                 : d->high                ? "0:1"
                                          : "0:9",
                 d->name, 3 * count - 2, "a, b, c");
        check(text, text);
    }
}
END_TEST

START_TEST(whole_models)
{
    check(models[_i], models[_i]);
}
END_TEST

/* Free coordinates map to values in range and back, with the Jacobian of that map. */
START_TEST(free_coordinates_round_trip)
{
    struct mcv_program *program = load(models[_i]);
    struct mcv_machine *there = make_machine(program, MCV_AT_FREE, MCV_WANT_VALUES, 1);
    struct mcv_machine *back = make_machine(program, MCV_TO_FREE, MCV_WANT_VALUES, 1);
    struct mcv_machine *density = make_machine(program, MCV_AT_VALUES, MCV_WANT_DENSITY, 1);
    struct mcv_rng rng;
    mcv_rng_init(&rng, 5, 0, 0, 0);
    double point[MOST] = {0};
    random_point(program, &rng, point);
    assert_ok(run_at(there, point, program->free_count));
    assert_ok(run_at(back, there->values, program->value_count));
    assert_ok(run_at(density, there->values, program->value_count));
    ck_assert_double_finite(*density->log_density);
    for (size_t i = 0; i < program->free_count; i++)
        ck_assert_double_eq_tol(back->values[i], point[i], 1e-9);
    mcv_machine_free(there);
    mcv_machine_free(back);
    mcv_machine_free(density);
    mcv_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, operations, 0, MCV_ELEMENTWISE_COUNT);
    tcase_add_test(tests, distributions);
    tcase_add_loop_test(tests, whole_models, 0, MCV_COUNT(models));
    tcase_add_loop_test(tests, free_coordinates_round_trip, 0, 4);
}
