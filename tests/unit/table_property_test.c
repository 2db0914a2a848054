/* Seeded trials: however a table is dressed it reads the same, and however it is damaged it is read or refused. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "table/table.h"

#include "support.h"

enum { TRIALS = 1500, MOST_ROWS = 90, MOST_COLUMNS = 5 };

static struct mcv_rng rng;

static bool one_in(unsigned count)
{
    return !mcv_rng_below(&rng, count);
}

struct dress {
    const char *separator, *ending;
    bool quotes, decimal_comma, padded, commented, gaps;
};

static struct dress choose_dress(void)
{
    static const char *const separators[] = {"\t", ";", ",", ", ", " ", "   "}, *const endings[] = {"\n", "\r\n", "\r"};
    size_t kind = mcv_rng_below(&rng, MCV_COUNT(separators));
    struct dress dress = {separators[kind], endings[mcv_rng_below(&rng, 3)], one_in(4)};
    dress.decimal_comma = kind < 2 && one_in(2);
    dress.padded = one_in(5);
    dress.commented = one_in(4);
    dress.gaps = one_in(4);
    return dress;
}

static void add_cell(struct mcv_text *text, const struct dress *dress, size_t column, const char *name, double value)
{
    const char *quote = dress->quotes ? "\"" : "";
    mcv_text_printf(text, "%s%s", column ? dress->separator : "", quote);
    size_t start = text->length;
    if (name)
        mcv_text_string(text, name);
    else
        mcv_text_number(text, value, 0);
    char *point = strchr(text->data + start, '.');
    if (point && dress->decimal_comma)
        *point = ',';
    mcv_text_string(text, quote);
}

static void add_row(struct mcv_text *text, const struct dress *dress, size_t width, const double *values)
{
    static const char *const names[MOST_COLUMNS] = {"a", "Größe", "z[1]", "x_2", "Total"};
    for (size_t k = 0; k < width; k++)
        add_cell(text, dress, k, values ? NULL : names[k], values ? values[k] : 0);
    mcv_text_printf(text, "%s%s", dress->padded ? dress->separator : "", dress->ending);
    if (dress->commented && one_in(8))
        mcv_text_printf(text, "# it's a \"remark; 1, 2%s", dress->ending);
    if (dress->gaps && one_in(8))
        mcv_text_string(text, dress->ending);
}

/* The first row shows the decimal mark. */
static void make_table(struct mcv_text *text, double values[][MOST_COLUMNS], size_t height, size_t width)
{
    struct dress dress = choose_dress();
    mcv_text_clear(text);
    mcv_text_string(text, one_in(4) ? "\ufeff" : "");
    if (one_in(4))
        mcv_text_printf(text, "Results of the spring survey, as sent%s%s", dress.ending, dress.ending);
    for (size_t row = 0; row < height; row++) {
        if (!row || one_in(40))
            add_row(text, &dress, width, NULL);
        for (size_t k = 0; k < width; k++) {
            double value = mcv_rng_normal(&rng) * pow(10, (double)mcv_rng_below(&rng, 12) - 6);
            values[row][k] = !row ? 0.5 : one_in(20) ? NAN : one_in(2) ? round(value) / 8 : value;
        }
        add_row(text, &dress, width, values[row]);
    }
}

START_TEST(every_dress_reads_the_same)
{
    static double values[MOST_ROWS][MOST_COLUMNS];
    struct mcv_text text = {0};
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        size_t height = 3 + mcv_rng_below(&rng, trial % 4 ? 6 : MOST_ROWS - 3),
               width = 2 + mcv_rng_below(&rng, MOST_COLUMNS - 1);
        make_table(&text, values, height, width);
        const char *path = write_file("t", text.data);
        struct mcv_table *table = mcv_table_read(job, &path, 1, &(struct mcv_table_format){0}, &err);
        bool same =
            table && table->column_count == width && table->row_count == height && mcv_table_find(table, "a") == 0;
        for (size_t i = 0; same && i < width * height; i++) {
            double read = table->columns[i % width].values[i / width], written = values[i / width][i % width];
            same = read == written || (isnan(read) && isnan(written));
        }
        if (!same)
            ck_abort_msg("%s\n%.1500s", table ? "misread" : err.message, text.data);
        mcv_table_free(table);
    }
    free(text.data);
}
END_TEST

START_TEST(damage_is_read_or_refused_by_name)
{
    static double values[MOST_ROWS][MOST_COLUMNS];
    static const char damage[] = "\"\n\r\t,;| #-.e$%(/:\xc2\xa0\xe2\xff";
    struct mcv_text text = {0};
    size_t refused = 0;
    mcv_rng_init(&rng, 2, 0, 0, 0);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        make_table(&text, values, 1 + mcv_rng_below(&rng, 6), 1 + mcv_rng_below(&rng, MOST_COLUMNS));
        do
            text.data[mcv_rng_below(&rng, text.length)] = damage[mcv_rng_below(&rng, sizeof damage - 1)];
        while (!one_in(3));
        const char *path = write_bytes("t", text.data, one_in(4) ? mcv_rng_below(&rng, text.length) : text.length);
        struct mcv_table *table = mcv_table_read(job, &path, 1, &(struct mcv_table_format){0}, &err);
        if (!table && (err.status != MCV_BAD_INPUT || strncmp(err.message, "t:", 2) != 0))
            ck_abort_msg("%s", err.message);
        refused += !table;
        mcv_table_free(table);
    }
    ck_assert(refused > TRIALS / 10 && refused < TRIALS * 9 / 10);
    free(text.data);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_dress_reads_the_same);
    tcase_add_test(tests, damage_is_read_or_refused_by_name);
}
