#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "programs.h"

static const char table[] = "y\tw\ttown\taway\tX[1]\tX[2]\tflow (m3/s)\n"
                            "1\t0.5\tLeeds\tYork\t1\t10\t7\n"
                            "2\tNA\tYork\tLeeds\t2\t20\t8\n"
                            "4\t1.5\tLeeds\tYork\t3\t30\t9\n";

/* At x = 2. */
static const struct {
    const char *program;
    double expected;
} formulas[] = {
    {"out r = -x^2", -4},
    {"out r = x^3^x", 512},
    {"out r = 1/x + x^-1 - -x", 3},
    {"out r = -7 % (x + 1)", 2},
    {"out r = !x < 1 && x == 2 || 0", 1},
    {"out r = x < 1 ? 5 : x < 3 ? 6 : 7", 6},
    {"out r = x > 3 ? log(1 - x) : 1", 1},
    {"out r = (x > 3 && log(1 - x) > 0) + (x < 3 || sqrt(-x))", 1},
    {"out r = x^2.5 + x^-1.5 + x^20 + 3^x", 5.656854249492381 + 0.3535533905932738 + 1048576 + 9},
    {"out r = (1 +\n x) *\n 2 # comment", 6},
    {"out r = sum + 1; sum = sum([1, x, 3])", 7},
    {"out r = prod(x + (1..3)) + len(2..5) + dot([1, 2], [x, 4])", 74},
    {"out r = mean([1, x, 6]) + sd([0, x, 4])", 5},
    {"out r = min([5, x, 3]) + max(x, 1, 7) + max([x, -1]) + min(x, 9)", 13},
    {"out r = logsumexp([1000 * x, 2000]) - logsumexp(2000, 1000 * x)", 0},
    {"out r = floor(-x / 3) + ceil(x / 3) + round(x + 0.5) + sign(-x)", 2},
    {"out r = logit(logistic(x)) + tgamma(x + 3) + tgamma(1.5 - x)^2", 26 + 4 * M_PI},
    {"out r = [5, 6, 7][x] + sum([5, 6, 7][[x, 1]])", 17},
    {"out r = cumsum(x * y)[3]", 14},
    {"out r = scan(1, x * prev + y)[3]", 12},
    {"out r = scan(x, prev^2 + y)[3]", 40},
    {"out r = sum(X @ [x, 1]) + X[2][3]", 102},
    {"out r = sum(Y[2..3]) + `flow (m3/s)`[1] + w[3] + len(w)", 17.5},
    {"out r = sum(y * (town == \"Leeds\")) + sum(town != away) + levels(town)", 10},
    {"out\u00a0r\u202f=\u2009\u2212x² × 3 ÷ 2 \u2013 (x ≤ 2) + (x ≥ 3) + (x ≠ ∞) + 1e\u22121", -5.9},
    {"\ufeff```mcv\r\n# it’s “so”\rout r = sum(town == “Leeds”) +\r\n sum(away != ‘it\u2013s’)\r```", 5},
    {"caf\xe9 = 1; voil\u00e0 = 2; out\xa0r = caf\xe9 \x96 voil\u00e0 + sum(town == \x93York\x94)", 0},
    {"out r = sum(x[1] * X[1]) + len(X) + sum('York' == town) + [1, 2] @ [x, 1] + +1", 21},
    {"y = log(`y`); out r = y[2]", M_LN2},
    {"out r = normal_pdf(x, 2, 1) + normal_cdf(x, 2, 1) + exp(poisson_logpdf(x + 0.5, 1))", 0.8989422804014327},
};

START_TEST(formulas_have_their_values)
{
    struct mcv_program *program =
        try_program(MCV_FOR_SAMPLING, formulas[_i].program, "x=-5:5", write_file("t.tsv", table));
    for (size_t lanes = 1; lanes <= 16; lanes += 15) {
        struct mcv_machine *machine = make_machine(program, MCV_AT_VALUES, MCV_WANT_OUTS, lanes);
        assert_ok(run_at(machine, (double[]){2}, 1));
        ck_assert_double_eq_tol(machine->outs[lanes - 1], formulas[_i].expected, 1e-9);
        mcv_machine_free(machine);
    }
    mcv_program_free(program);
}
END_TEST

/* With every unknown at 2. Half of log(2 pi) is 0.918938533204673. */
static const struct {
    const char *program;
    double expected;
} densities[] = {
    {"var x; w ~ normal(x * y, 1)", -(2.25 + 42.25) / 2 - 2 * 0.918938533204673},
    {"var x; y[2..3] ~ exponential(x)", 2 * M_LN2 - 12},
    {"var x in 0:inf ~ cauchy(0, 2)", -1.8378770664093453},
    {"var x in 40:inf ~ normal(0, 20)", -INFINITY},
    {"var x in 2:inf ~ normal(-28, 1)", 3.402305423138535},
    {"var k in 1..2 ~ poisson(1)", -1.0986122886681098},
    {"var k in 1..2 ~ normal(1.5, 1)", -M_LN2},
    {"var m[2] in ordered ~ normal(2, 1)", M_LN2 - 2 * 0.918938533204673},
    {"var x; exp(-1000 * x) * x; 1e-200 * x * 1e-200", -2000 + 2 * M_LN2 - 400 * M_LN10},
    {"var x; prod(normal_pdf(0 * (1..1000), x, 1))", -2918.938533204673},
    {"var x; normal_pdf(x, 102, 1) + normal_pdf(x, -98, 1)", M_LN2 - 5000.918938533205},
    {"var x; x > 3; sqrt(x - 3)", -INFINITY},
    {"var x; exp(log(x - 3)^2); log(x - 3); x > 3; x", -INFINITY},
    {"var x; x < 3; sqrt(6 - x); exp(-1000 * x)", M_LN2 - 2000},
    {"var x; w[2] ~ normal(x, 1); w[1..2] ~ uniform(0, x)", -M_LN2},
    {"var x ~ von_mises(2, 0)", -2 * 0.918938533204673},
    {"var x in 0:2*pi ~ von_mises(9, 0)", -2 * 0.918938533204673},
    {"var x; x > 3; logp += log(x - 3)", -INFINITY},
    {"var x; logp += exp(400 * x) - exp(500 * x)", -INFINITY},
    {"var a[levels(town)]; logp += sum(y * (a * [1, 10])[away])", 2 * (10 + 2 + 40)},
};

START_TEST(densities_have_their_values)
{
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, densities[_i].program, write_file("t.tsv", table));
    struct mcv_machine *machine = make_machine(program, MCV_AT_VALUES, MCV_WANT_DENSITY, 1);
    assert_ok(run_at(machine, (double[]){2, 2}, program->value_count));
    if (isinf(densities[_i].expected))
        ck_assert_double_eq(*machine->log_density, -INFINITY);
    else
        ck_assert_double_eq_tol(*machine->log_density, densities[_i].expected, 1e-9);
    mcv_machine_free(machine);
    mcv_program_free(program);
}
END_TEST

static const struct {
    const char *program;
    enum mcv_status status;
    const char *message;
} faults[] = {
    {"x +\n 2 * * 3", 2, "program:2: expected a number, a name or a bracket\n   2 * * 3\n       ^"},
    {"x\n- 1", 2, "starts with an operator"},
    {"0 < x < 1", 2, "do not chain"},
    {"2x", 2, "needs its *"},
    {"x**2", 2, "written with ^"},
    {"x \u00b1 1", 2, "typographic"},
    {"exp(x", 2, "not closed"},
    {"epx(x)", 2, "did you mean 'exp'"},
    {"x * twon", 2, "did you mean 'town'"},
    {"x ~ nromal(0, 1)", 2, "did you mean 'normal'"},
    {"x ~ normal(0)", 2, "normal has 2 parameters (mean, sd), not 1"},
    {"a = b; b = a; x", 2, "in terms of itself"},
    {"x = 1", 2, "defined twice"},
    {"sum([1, 2] + y)", 2, "unequal length: 2 and 3"},
    {"x * y", 2, "write prod("},
    {"logp += x * y", 2, "write sum("},
    {"var z in 3:1", 2, "the range 3:1 of z is reversed"},
    {"sum(y[3..2])", 2, "the range 3..2 is reversed"},
    {"y[4]", 2, "the index 4 is not"},
    {"sum([1, 2][y])", 1, "t.tsv:4: column y: the index 4"},
    {"sum(w)", 1, "t.tsv:3: column w: the value is missing"},
    {"sum(town)", 1, "t.tsv:2: 'Leeds' in column town is not"},
    {"sum([1, 2][town])", 1, "sized by levels"},
    {"w ~ poisson(x)", 1, "t.tsv:2: column w: 0.5 is not a possible value"},
    {"z = 1 / 0; z ~ normal(x, 1)", 2, "inf is not a possible value"},
    {"x * flow_m3_s", 2, "did you mean '`flow (m3/s)`'"},
    {"x * 'a'", 2, "text can only be compared"},
    {"x == 'a'", 2, "text can only be compared"},
    {"sum(X)", 2, "this is a matrix"},
    {"sum(X[x])", 2, "picked by one constant"},
    {"sum(X[3])", 2, "the index 3 is not"},
    {"sum(X @ [1, 2, 3])", 2, "2 columns, but right of it 3"},
    {"y[0.5]", 2, "the index 0.5"},
    {"sum(1..x)", 2, "depend on no unknown"},
    {"sum(1.5..3)", 2, "whole numbers"},
    {"sum(y..3)", 2, "whole numbers"},
    {"scan(1)", 2, "scan takes"},
    {"sum(scan(y, prev))", 2, "one number, not a vector"},
    {"scan(1, prev)", 2, "needs a vector"},
    {"sum(scan(1, sum(prev * y) + y))", 2, "prev cannot be used"},
    {"width(x)", 2, "that --image gave"},
    {"_times(x, x)", 2, "unknown function"},
    {"ln(x)", 2, "did you mean 'log'"},
    {"normal(x, 1)", 2, "is a distribution"},
    {"log(x, 2)", 2, "log takes 1 argument, not 2"},
    {"normal_pdf()", 2, "not 0"},
    {"von_mises_cdf(x, 0, 1)", 2, "no distribution function"},
    {"e^x", 2, "exp(1)"},
    {"y ~ normal([1, 2], 1)", 2, "3 left of ~ and 2 right"},
    {"w[[1, 3]] ~ poisson(x)", 1, "t.tsv:2: column w"},
    {"propose x ~ poisson(1)", 2, "x is real, but poisson gives integers"},
    {"var k in 1..3; propose k ~ normal(0, 1)", 2, "k is an integer, but normal gives reals"},
    {"propose x ~ normal(0, 1); propose x ~ normal(0, 2)", 2, "two of these"},
    {"var z[x]", 2, "a size is"},
    {"var z[0]", 2, "a size is"},
    {"var z[2] ~ normal(y, 1)", 2, "3 elements, but z has 2"},
    {"var z in 0:log(-1)", 2, "not a number"},
    {"var z in 0.5..3", 2, "must be whole"},
    {"var z[2] in 0:[1, inf]", 2, "for all elements or for none"},
    {"var z in 1:1", 2, "is empty"},
    {"var z in -2:-1 ~ exponential(1)", 2, "have in common"},
    {"var z in 0:1 ~ von_mises(0, 1)", 2, "one whole turn"},
    {"var z[2] in 0:1 ~ dirichlet([1, 1])", 2, "for a simplex"},
    {"var z[3] ~ dirichlet(1)", 2, "a weight for each"},
    {"var z in 1..inf ~ normal(0, 1)", 2, "one constant range"},
    {"var z in 100:101 ~ normal(0, 1)", 2, "no mass"},
    {"var z in simplex", 2, "vector of reals"},
    {"var z in 3", 2, "expected a range"},
    {"var a[levels('a')]", 2, "whole columns"},
    {"var a[levels(town)]; a['Hull']", 2, "'Hull' is not one of the levels"},
    {"var a[levels(town)]; sum(a[y])", 1, "t.tsv:2: column y: '1' is not one"},
    {"x + 1 ~ normal(0, 1)", 2, "left of ~ goes"},
    {"x ~ 3", 2, "expected a distribution"},
    {"z += 1", 2, "only logp"},
    {"logp = 1", 2, "write logp +="},
    {"x + 1 = 2", 2, "only a name"},
    {"out r", 2, "expected = and"},
    {"propose x = 1", 2, "expected ~ after"},
    {"x ? 1", 2, "goes with ?"},
    {"x)", 2, "closes nothing"},
    {"[x)", 2, "operator or ]"},
    {"x & 1", 2, "is written &&"},
    {"'x", 2, "quote is not closed"},
    {"(1 - x)^0.3", 2, "(-1) ^ 0.3 is not defined"},
    {"[1, log(1 - x)][x]", 2, "log(-1)"},
    {"sum(sqrt(x - y)[2..3])", 2, "sqrt(-2)"},
    {"x > 1 ? gamma_p(-x, 1) : 1", 2, "gamma_p(-2, 1) is not defined"},
    {"x + normal_rng(0, 1)", 2, "only `out` and `next`"},
    {"next x = x", 2, "for pfilter"},
    {"propose y ~ normal(0, 1)", 2, "not an unknown"},
    {"log(1 - x) < 0", 2, "log(-1) is not defined, at x=2\n  log(1 - x) < 0\n  ^"},
    {"sum(sqrt(x - y))", 2, "sqrt(-2) is not defined in element 3"},
    {"1 - x", 2, "the density is negative (it is -1), at x=2"},
    {"y ~ normal(0, 1 - x)", 2, "the sd of normal must be positive (it is -1)"},
    {"y[2 * x]", 2, "the index 4 is not a whole number from 1 to 3"},
    {"var z in 3:x", 2, "the range of z is reversed"},
};

START_TEST(faults_are_named)
{
    struct mcv_program *program =
        try_program(MCV_FOR_SAMPLING, faults[_i].program, "x=-5:5", write_file("t.tsv", table));
    if (program) {
        struct mcv_machine *machine = make_machine(program, MCV_AT_BOX, MCV_WANT_DENSITY, 8);
        ck_assert_int_eq(run_at(machine, (double[]){2, 0.5}, program->free_count), -1);
        mcv_machine_free(machine);
    }
    assert_error(faults[_i].status, faults[_i].message);
    mcv_program_free(program);
}
END_TEST

START_TEST(deep_formulas_are_refused)
{
    static const char *const pieces[] = {"(", "-", "[", "x^", "x?1:", "sin("};
    struct mcv_text text = {0};
    for (int k = 0; k < 100000; k++)
        mcv_text_string(&text, pieces[_i]);
    ck_assert_ptr_null(try_program(MCV_FOR_SAMPLING, text.data, "x=0:1"));
    assert_error(MCV_BAD_USAGE, "more than 1000");
    free(text.data);
}
END_TEST

/* Both as one formula and as many statements, the product is far below the least double. */
START_TEST(long_sums_and_products_have_no_limit)
{
    enum { TERMS = 5000 };
    static const char *const joints[][2] = {
        {"logp += 0", " - %d * x"}, {"1", " * exp(-%d * x)"}, {"1", "; exp(-%d * x)"}};
    struct mcv_text text = {0};
    mcv_text_string(&text, joints[_i][0]);
    for (int k = 1; k <= TERMS; k++) {
        const char *number = strchr(joints[_i][1], '%');
        mcv_text_printf(&text, "%.*s%d%s", (int)(number - joints[_i][1]), joints[_i][1], k, number + 2);
    }
    struct mcv_program *program = try_program(MCV_FOR_SAMPLING, text.data, "x=0:5");
    struct mcv_machine *machine = make_machine(program, MCV_AT_VALUES, MCV_WANT_GRADIENT, 1);
    assert_ok(run_at(machine, (double[]){2}, 1));
    ck_assert_double_eq(*machine->log_density, -TERMS * (TERMS + 1.0));
    ck_assert_double_eq(*machine->gradient, -TERMS * (TERMS + 1.0) / 2);
    mcv_machine_free(machine);
    mcv_program_free(program);
    free(text.data);
}
END_TEST

START_TEST(levels_keep_their_spelling)
{
    struct mcv_program *program =
        try_program(MCV_FOR_SAMPLING,
                    "var a[levels(day)]; var b[levels(zip)]; var c[levels(id)]; var d[levels(dose)]; var e[levels(n)]"
                    "; logp += sum(n * (day == '2024-03-09')) + sum(e[zip[1]]) + b['02134'] + sum(dose == '5%')",
                    write_file("t.csv", "day,zip,id,dose,n\n2024-03-09,02134,9007199254740993,10%,2134\n"
                                        "2023-12-31,00501,9007199254740992,5%,7.0\n"));
    static const char *const names[] = {
        "a[2023-12-31]",       "a[2024-03-09]", "b[00501]", "b[02134]", "c[9007199254740993]",
        "c[9007199254740992]", "d[5%]",         "d[10%]",   "e[7]",     "e[2134]"};
    struct mcv_machine *machine = make_machine(program, MCV_AT_VALUES, MCV_WANT_DENSITY, 1);
    for (size_t i = 0; i < MCV_COUNT(names); i++)
        ck_assert_str_eq(program->names[i], names[i]);
    assert_ok(run_at(machine, (double[]){0, 0, 0, 0.5, 0, 0, 0, 0, 0, 0.25}, 10));
    ck_assert_double_eq(*machine->log_density, 2135.75);
    mcv_machine_free(machine);
    mcv_program_free(program);
}
END_TEST

START_TEST(elements_are_named_and_jumps_found)
{
    struct mcv_program *program = try_program(
        MCV_FOR_SAMPLING, "var a[levels(town)] ~ gamma(2, 1); var p[2] in simplex; out b = c * a; c = 2; x > 0.5",
        "x=0:1", "c=3", write_file("t.tsv", table));
    assert_made(program);
    static const char *const names[] = {"a[Leeds]", "a[York]", "p[1]", "p[2]", "x", "b[Leeds]", "b[York]"};
    ck_assert_uint_eq(program->value_count + program->out_count, MCV_COUNT(names));
    ck_assert_uint_eq(program->free_count, 4);
    for (size_t i = 0; i < MCV_COUNT(names); i++)
        ck_assert_str_eq(program->names[i], names[i]);
    ck_assert(!program->unknowns[0].jumps && program->unknowns[2].jumps);
    mcv_program_free(program);
}
END_TEST

/* The folded sum of squares against the plain one, on a predictor that is far from zero. */
START_TEST(a_folded_regression_keeps_its_precision)
{
    enum { ROWS = 700 };
    struct mcv_text text = {0};
    long double expected = 0;
    const double point[] = {-3e7, 0.03, 1, 2, 3};
    mcv_text_string(&text, "y\tt\tg\ts\n");
    for (int i = 0; i < ROWS; i++) {
        double t = 1e9 + i, y = 0.03 * i + sin(i), s = 1 + i % 2;
        mcv_text_printf(&text, "%.17g\t%.17g\t%d\t%g\n", y, t, i % 3 + 1, s);
        expected -=
            powl((y - point[0] - (long double)point[1] * t - point[2 + i % 3]) / s, 2) / 2 + log(s * sqrt(2 * M_PI));
    }
    struct mcv_program *program = try_program(
        MCV_FOR_SAMPLING, "var a; var b; var c[3]; y ~ normal(a + b * t + c[g], s)", write_file("t.tsv", text.data));
    struct mcv_machine *machine = make_machine(program, MCV_AT_VALUES, MCV_WANT_DENSITY, 1);
    assert_ok(run_at(machine, point, 5));
    ck_assert_double_eq_tol(*machine->log_density, (double)expected, 1e-4);
    ck_assert_uint_ge(mcv_machine_best_lanes(program), 64); /* no vector of ROWS is left */
    mcv_machine_free(machine);
    mcv_program_free(program);
    free(text.data);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, formulas_have_their_values, 0, MCV_COUNT(formulas));
    tcase_add_loop_test(tests, densities_have_their_values, 0, MCV_COUNT(densities));
    tcase_add_loop_test(tests, faults_are_named, 0, MCV_COUNT(faults));
    tcase_add_loop_test(tests, deep_formulas_are_refused, 0, 6);
    tcase_add_loop_test(tests, long_sums_and_products_have_no_limit, 0, 3);
    tcase_add_test(tests, levels_keep_their_spelling);
    tcase_add_test(tests, elements_are_named_and_jumps_found);
    tcase_add_test(tests, a_folded_regression_keeps_its_precision);
}
