/* Seeded trials of random programs, and the manual's lists against the language's own. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "lang/bounder.h"
#include "lang/distribution.h"

#include "programs.h"

enum { TRIALS = 1500 };

static struct mcv_rng rng;
static struct mcv_text manual;

/* The formula in the language, with A, B and C for its operands, and in C. */
// clang-format off
#define FORMS(X) \
    X("(A + B)", a + b) X("(A - B)", a - b) X("(A * B)", a * b) X("(-A)", -a) X("(A / (1 + B^2))", a / (1 + b * b)) \
    X("(A^2)", a * a) X("(A^3)", a * a * a) X("(A / exp(sin(B)))", a / exp(sin(b))) X("abs(A)", fabs(a)) \
    X("exp(-abs(A))", exp(-fabs(a))) X("log(exp(tanh(A)) * (2 + cos(B)))", tanh(a) + log(2 + cos(b))) \
    X("log1p(exp(atan(A)))", log1p(exp(atan(a)))) X("sqrt(1 + A^2)", sqrt(1 + a * a)) X("min(A, B)", fmin(a, b)) \
    X("max(A, B)", fmax(a, b)) X("(x < y ? A : B)", point[0] < point[1] ? a : b) X("(A * (x > 0 && !(y > 1)))", a * (point[0] > 0 && point[1] <= 1)) \
    X("logistic(A)", 1 / (1 + exp(-a))) X("sum([A, B] * C)", (a + b) * c) X("prod([A, B, C][2..3])", b * c) \
    X("cumsum([A, B, C])[2]", a + b) X("scan(A, prev * [0, 2, 3] - B)[3]", (a * 2 - b) * 3 - b) \
    X("((1.5 + sin(A))^cos(B))", pow(1.5 + sin(a), cos(b))) X("mean(A + 0 * (1..30))", a) \
    X("normal_pdf(tanh(A), sin(B), 2)", exp(-pow(tanh(a) - sin(b), 2) / 8) / sqrt(8 * M_PI))
// clang-format on

/* Writes a random formula of x and y, and returns its value at the point. */
static double add_formula(struct mcv_text *text, const double *point, int depth)
{
#define TEXT(text, value) text,
#define VALUE(text, value) value,
    static const char *const forms[] = {FORMS(TEXT)};
    if (!depth || !mcv_rng_below(&rng, 6)) {
        static const char *const leaves[] = {"x", "y", "x", "y", "0", "1", "(-1)", "2.5"};
        size_t leaf = mcv_rng_below(&rng, MCV_COUNT(leaves));
        mcv_text_string(text, leaves[leaf]);
        return (double[]){point[0], point[1], point[0], point[1], 0, 1, -1, 2.5}[leaf];
    }
    size_t form = mcv_rng_below(&rng, MCV_COUNT(forms));
    double operands[3] = {0};
    for (const char *c = forms[form]; *c; c++) {
        if (*c >= 'A' && *c <= 'C')
            operands[*c - 'A'] = add_formula(text, point, depth - 1);
        else
            mcv_text_char(text, *c);
    }
    double a = operands[0], b = operands[1], c = operands[2];
    return (double[]){FORMS(VALUE)}[form];
}

static bool agrees(const struct mcv_program *program, const double *point, double expected, size_t lanes)
{
    double slack = 1e-9 * (1 + fabs(expected));
    struct mcv_machine *machine = make_machine(program, MCV_AT_BOX, MCV_WANT_FACTOR, lanes);
    struct mcv_bounder *bounder = mcv_bounder_new(program, MCV_AT_BOX, MCV_WANT_FACTOR, &err);
    bool right =
        bounder && !run_at(machine, point, 2) && fabs(*machine->factor * exp(*machine->log_density) - expected) < slack;
    if (right) {
        double reach = mcv_rng_uniform(&rng) / 2;
        struct mcv_bounds bounds =
            mcv_bounder_run(bounder, (struct mcv_interval[]){MCV_SPAN(point[0] - reach, point[0]),
                                                             MCV_SPAN(point[1], point[1] + reach)});
        right = *machine->factor >= bounds.factor.low - slack && *machine->factor <= bounds.factor.high + slack &&
                *machine->log_density >= bounds.log_density.low - slack &&
                *machine->log_density <= bounds.log_density.high + slack;
    }
    mcv_bounder_free(bounder);
    mcv_machine_free(machine);
    return right;
}

START_TEST(random_formulas_keep_their_values_within_their_bounds)
{
    struct mcv_text text = {0};
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double point[2];
        for (size_t k = 0; k < 2; k++)
            point[k] = 3 * mcv_rng_uniform(&rng) - 1.5;
        mcv_text_clear(&text);
        double expected = add_formula(&text, point, 3);
        struct mcv_program *program = try_program(MCV_FOR_INTEGRAL, text.data, "x=-2:2", "y=-2:2");
        if (!program || !agrees(program, point, expected, trial % 2 ? 8 : 1))
            ck_abort_msg("%s at %.17g, %.17g is %g %s", text.data, point[0], point[1], expected, err.message);
        mcv_program_free(program);
    }
    free(text.data);
}
END_TEST

START_TEST(damaged_programs_are_loaded_or_refused_with_a_place)
{
    static const char damage[] = "()[],;\n\r~=:.?<!&^-`\"'#x1e \xe2\x80\x9c";
    struct mcv_text text = {0};
    size_t refused = 0;
    mcv_rng_init(&rng, 2, 0, 0, 0);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        mcv_text_clear(&text);
        mcv_text_string(&text, "var y in 0:1 ~ normal(x, 1); var z[2] in ordered; propose y ~ beta(1, 2); out r = ");
        add_formula(&text, (double[]){0, 0}, 2);
        text.data[mcv_rng_below(&rng, text.length)] = damage[mcv_rng_below(&rng, sizeof damage - 1)];
        struct mcv_program *program = try_program(MCV_FOR_SAMPLING, text.data, "x=-2:2");
        if (!program && (err.status != MCV_BAD_USAGE || !strchr(err.message, '^')))
            ck_abort_msg("%s: %s", text.data, err.message);
        refused += !program;
        mcv_program_free(program);
    }
    ck_assert(refused > TRIALS / 2 && refused < TRIALS);
    free(text.data);
}
END_TEST

/* Adds the names that head the section's items, each between blanks, and returns how many there are. */
static size_t list_section(struct mcv_text *names, const char *heading)
{
    const char *section = manual.data ? strstr(manual.data, heading) : NULL;
    ck_assert_msg(section, "run this from the top of the source tree");
    size_t count = 0;
    mcv_text_char(names, ' ');
    for (const char *c = section, *end = strstr(section + 1, "\n.Sh "); (c = strstr(c, "\n.It Li ")) && c < end;) {
        for (c += strlen("\n.It Li "); *c != '\n' && strncmp(c, "Ta ", 3) != 0; c += *c == ' ', count++) {
            size_t length = strcspn(c, "( \n");
            mcv_text_printf(names, "%.*s ", (int)length, c);
            c = c[length] == '(' ? strchr(c, ')') + 1 : c + length;
        }
    }
    return count;
}

static void assert_listed(const struct mcv_text *names, const char *name)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    ck_assert_msg(strstr(names->data, word), "mcvision-programs(5) lacks %s", name);
}

START_TEST(the_manual_lists_every_function_and_distribution)
{
    struct mcv_text functions = {0}, distributions = {0};
    size_t listed = list_section(&functions, "\n.Sh FUNCTIONS");
    const char *name;
    for (size_t i = 0; (name = mcv_function_name(i)); i++) {
        if (isalpha((unsigned char)*name)) {
            assert_listed(&functions, name);
            listed--;
        }
    }
    listed += list_section(&distributions, "\n.Sh DISTRIBUTIONS");
    for (const struct mcv_distribution *d = mcv_distributions; d->name; d++, listed--)
        assert_listed(&distributions, d->name);
    ck_assert_msg(!listed, "mcvision-programs(5) lists a name that the language lacks");
    free(functions.data);
    free(distributions.data);
}
END_TEST

void add_tests(TCase *tests)
{
    struct mcv_job reading = MCV_JOB_DEFAULTS;
    if (mcv_input_slurp(&reading, "man/mcvision-programs.5", 1 << 20, &manual, &err))
        mcv_text_clear(&manual);
    mcv_job_release(&reading);
    tcase_add_test(tests, random_formulas_keep_their_values_within_their_bounds);
    tcase_add_test(tests, damaged_programs_are_loaded_or_refused_with_a_place);
    tcase_add_test(tests, the_manual_lists_every_function_and_distribution);
}
