#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "support.h"
#include "table/samples.h"
#include "table/table.h"
#include "table/writer.h"

/* The table column by column, as "x=1 2|g=<a> <b>", or the message. */
static const char *describe(const char *const *paths, size_t count, struct mcv_table_format format)
{
    static struct mcv_text text;
    struct mcv_table *table = mcv_table_read(job, paths, count, &format, &err);
    if (!table)
        return err.message;
    mcv_text_clear(&text);
    for (const struct mcv_column *column = table->columns; column < table->columns + table->column_count; column++) {
        mcv_text_printf(&text, "%s%s=", column == table->columns ? "" : "|", column->name);
        for (size_t row = 0; row < column->length; row++) {
            mcv_text_string(&text, row ? " " : "");
            if (column->levels && !isnan(column->values[row]))
                mcv_text_printf(&text, "<%s>", column->levels[(int)column->values[row] - 1]);
            else
                mcv_text_number(&text, column->values[row], 0);
        }
    }
    mcv_table_free(table);
    return text.data;
}

#define PLAIN "x=1.5 3|y=2 -4"

static const struct {
    const char *text, *expected;
    struct mcv_table_format format;
} forms[] = {
    {"x\ty\n1.5\t2\n3\t-4\n", PLAIN},
    {"x,y\r\n1.5,2\r\n3,-4", PLAIN},
    {"x,y\r1.5,2\r3,-4\r", PLAIN},
    {"\xef\xbb\xbf\"x\";\"y\"\n\"1,5\";2\n3;-4\n", PLAIN},
    {"  x   y\n 1.5  2 \n3\t-4\n", PLAIN},
    {"x, y\n1.5, +2\n3 , \u22124\n", PLAIN},
    {"x\ty\n1,5\t2\n3\t-4\n", PLAIN},
    {"# a \"note\nx,y\n\n1.5,2\n,\n#9,9\n3,-4\n\n", PLAIN},
    {"Survey 2024\nx y\n\n1.5 2\n3 -4\n5 6\n", "x=1.5 3 5|y=2 -4 6"},
    {"Flows, by year;\n;\nx;y\n1,5;2\n3;-4\n", PLAIN},
    {"Source,Lab\nRows,2\n\nx,y\n1.5,2\n3,-4\n", PLAIN},
    {"x,y,\n1.5,2,\n3,-4,\n", PLAIN},
    {"Title\nx,y\n1.5,2\nTitle\n\xef\xbb\xbfx,y\n3,-4\n", PLAIN},
    {"9 9\nx|y\n1.5|2\n3|-4\n", PLAIN, {'|', 1}},
    {"1 2\n3 4\n", "$1=1 3|$2=2 4"},
    {"a,1\nb,2\n", "$1=<a> <b>|$2=1 2"},
    {",x\n0,5\n", "$1=0|x=5"},
    {"x,y\n", "x=|y="},
    {"The Nile\nflow (m3/s)\n1\n\n2\n", "flow (m3/s)=1 2"},
    {"flow\nabout 9\n1\n2\n", "flow=<about 9> <1> <2>"},
    {"Flow\n#DIV/0!\n1\n2\n", "Flow=<#DIV/0!> <1> <2>"},
    {"flow,\n1,\n2,\n", "flow=1 2"},
    {"flow\n\"1,120.5\"\n2\n", "flow=1120.5 2"},
    {"town\nNew York\nLos Angeles\nLeeds\n", "town=<New York> <Los Angeles> <Leeds>"},
    {"z.1,z.2,m.1.2,PM2.5\n1,2,3,4\n", "z[1]=1|z[2]=2|m[1,2]=3|PM2.5=4"},
    {"x,y\n#N/A,1\nNA,\nnan,N/A\ninf,2\n", "x=NA NA NA inf|y=1 NA NA 2"},
    {"x,y\n1,2\n#REF!,3\n4,5\n", "x=<1> <#REF!> <4>|y=2 3 5"},
    {"g,y\na,1\n#7,2\n# no, 3\n", "g=<a> <#7>|y=1 2"},
    {"g,y\n01,1\n,2\n\"a,\"\"b\"\"\nc\",3\n5\" nail,4\n", "g=<01> NA <a,\"b\"\nc> <5\" nail>|y=1 2 3 4"},
    {"x;y\n1.234;2,5\n1 234,5;1,234\n", "x=1234 1234.5|y=2.5 1.234"},
    {"x\ty\n1,234\t2.5\n", "x=1234|y=2.5"},
    {"x\ty\n1,234\t2\n", "x=<1,234>|y=2"},
    {"x\ty\n1,234\t2\n", "x=1.234|y=2", {'\t'}},
    {"x\n1,5\n2\n", "x=1.5 2", {';'}},
    {"t,y\n1970-01-02,1\n2000-03-01T01:00:00.5+01:00,2\n2 Jan 1970 1:00 PM,3\n00:01:30,4\n",
     "t=86400 951868800.5 133200 90|y=1 2 3 4"},
    {"t,y\n02/01/1970,1\n13/01/1970,2\n", "t=86400 1036800|y=1 2"},
    {"t,y\n02/01/1970,1\n01/13/1970,2\n", "t=2678400 1036800|y=1 2"},
    {"t,u\n02/01/1970,2023-02-30\n", "t=<02/01/1970>|u=<2023-02-30>"},
    {"t;y\n1;1.120\n2;963\n3;1.210\n4;12.000\n", "t=1 2 3 4|y=1120 963 1210 12000"},
    {"t\ty\n1\t1,120\n2\t963\n3\t1,210\n4\t12,000\n", "t=1 2 3 4|y=1120 963 1210 12000"},
    {"t,y\n1,1.120\n2,963\n3,1.210\n4,12.000\n", "t=1 2 3 4|y=1.12 963 1.21 12"},
    {"t;y\n1;1.120\n", "t=1|y=<1.120>"},
    {"t;y\n1;1.120\n", "t=1|y=1.12", {';'}},
    {"x,y\n-,\n1.5,2\n3,-4\n", PLAIN},
    {"1,#DIV/0!\n2,3\n4,5\n", "$1=1 2 4|$2=<#DIV/0!> <3> <5>"},
    {"g,y\nGood,1\nPoor,3\nAverage,2\nGood,5\n", "g=<Good> <Poor> <Average> <Good>|y=1 3 2 5"},
    {"g,y\na,1\nb,3\nMean,2\nSD,1.4\nMax,3\n", "g=<a> <b>|y=1 3"},
    {"g,y\na,1\nb,3\ntotal,4\n", "g=<a> <b>|y=1 3"},
    {"t,g,y\n1,F,1\n1,M,1\n2,Total,2\n", "t=1 1 2|g=<F> <M> <Total>|y=1 1 2"},
    {"fold\ty\n1\t2\n2\t4\n3\t3\nmean\t3\n", "fold=<1> <2> <3> <mean>|y=2 4 3 3"},
    {"5%,95%\n1,2\n3,4\n", "5%=1 3|95%=2 4"},
    {"5%,95%\n10%,90%\n", "$1=0.05 0.1|$2=0.95 0.9"},
    {"file\t0\t1\na.png\t0\t1\n", "file=<a.png>|0=0|1=1"},
    {"0 1 2\n.1 .2 .3\n.4 .5 .6\n", "$1=0 0.1 0.4|$2=1 0.2 0.5|$3=2 0.3 0.6"},
    {"flow (m3/s)  level (m)\n1.5          2\n3            -4\n", "flow (m3/s)=1.5 3|level (m)=2 -4"},
    {"town      x\nLeeds     1\nNew York  2\n\"A  B\"  3\n", "town=<Leeds> <New York> <A  B>|x=1 2 3", {'\r'}},
    {"1,5 2\n3 -4,0\n", "$1=1.5 3|$2=2 -4"},
    {"1,5\n2,05\n", "$1=1 2|$2=5 5", {','}},
    {"x,y\n１．５,2\n3,(4)\n5,6\n7,8\n", "x=1.5 3 5 7|y=2 -4 6 8"},
    {"a,1\nb,2\n\ufeffa,3\n", "$1=<a> <b> <a>|$2=1 2 3"},
    {"x g\n1 a\n2 \n3 b\n4 c\n", "t:3: ragged row: 1 cell, but the table has 2"},
    {"\"Run\n+7\nof 9\"\n\nx\n1\n+7\n2\n", "x=1 7 2"},
    {"sep=;\nx\n1,5\n2\n", "x=1.5 2"},
    {"```csv\nx,y\n1.5,2\n3,-4\n```\n", PLAIN},
    {"| x | y |\n|--:|:--|\n| 1.5 | 2 |\n| 3 | -4 |\n", PLAIN},
    {"  x  | y\n-----+----\n 1.5 |  2\n   3 | -4\n", PLAIN},
    {"x\u00a0,\" y \"\n\u00a01.5,2\u00a0\nx,y\n3,-4\n", PLAIN},
    {"x,y\nm/s,kg\n1.5,2\nx,y\nm/s,kg\n3,-4\n", PLAIN},
    {"x,y\n,$\n1.5,2\n3,-4\n", PLAIN},
    {"x\n[m]\n1\n2\n", "x=1 2"},
    {"x,y\n1.5,2\n3,-4\n,\nSource: the lab,\nChecked twice\n", PLAIN},
    {"\"x\" \"y\"\n\"a\" 1.5 2\n\"x\" \"y\"\n\"b\" 3 -4\n", "$1=<a> <b>|" PLAIN},
    {"     x  y\n0  1.5  2\n1  3.0 -4\n", "$1=0 1|" PLAIN},
    {"x\n1\t5\n2\t6\n3\t7\n", "$1=1 2 3|x=5 6 7"},
    {",0,1\n0,5,6\n,0,1\n1,7,8\n", "$1=0 1|0=5 7|1=6 8"},
    {"0,1,2\n.1,.2,.3\n0,1,2\n.4,.5,.6\n.7,.8,.9\n", "0=0.1 0.4 0.7|1=0.2 0.5 0.8|2=0.3 0.6 0.9"},
    {"0,1\n.1,.9\n.2,.8\n", "$1=0 0.1 0.2|$2=1 0.9 0.8"},
    {"land,2019,2020\nA,5,6\nB,7,8\n", "land=<A> <B>|2019=5 7|2020=6 8"},
    {"A,2019,2020\nB,2001,2008\nC,1999,2003\n", "$1=<A> <B> <C>|$2=2019 2001 1999|$3=2020 2008 2003"},
    {"x\ty\n$1.50\t200%\n3 €\t(4.00)\n", PLAIN},
    {"x;y\n150 %;\x80 2\n£3;4,0-\n", PLAIN},
    {"x,y,z\n0.7%,-$2,(2)\n", "x=0.007|y=-2|z=<(2)>"},
    {"x y\n3/2 2\n3 -8/2\n", PLAIN, {.fractions = true}},
    {"x,y\n3/2,2\n", "x=<3/2>|y=2"},
    {"t,y\n02-Jan-70,1\n\"Sat, Jan 3, 1970\",2\n1970-01-01 1:00\u202fPM,3\n", "t=86400 172800 46800|y=1 2 3"},
    {"g,y\na,1\nb,2\nTotal,3\nAverage:,1.5\n", "g=<a> <b>|y=1 2"},
    {"g,y\na,1\na,2\na Total,3\nb,5\nb Total,5\nGrand Total,8\n", "g=<a> <a> <b>|y=1 2 5"},
    {"t,y\n1,1\n2,2\n3,2\nTOTAL,99\n", "t=1 2 3|y=1 2 2"},
    {"g,y\nShell,1\nBP,2\nTotal,7\n", "g=<Shell> <BP> <Total>|y=1 2 7"},
    {"v,mean,sd\na,1,3\nb,2,4\ntotal,3,5\n", "v=<a> <b> <total>|mean=1 2 3|sd=3 4 5"},
    {"x,y\n1,2\n\"\n3,4\n\",5\n6,7\n8,9\n", "x=<1> <\n3,4\n> <6> <8>|y=2 5 7 9"},
    {"PK\3\4", "t: the file is a workbook or an archive: save it as CSV"},
    {"\x1f\x8b\x08", "t: the file is compressed: pipe it through zcat"},
    {"x,y\n1,2\n3\n4,5\n", "t:3: ragged row: 1 cell, but the table has 2"},
    {"x,y\n1,2\n3,\"4\n", "t:3: a quote is never closed"},
    {"x,x\n1,2\n", "t:1: two columns are named 'x'"},
    {"\xff\xfex", "t: the file is in UTF-16: save it as UTF-8"},
    {"# nothing\n", "t: the table is empty"},
};

START_TEST(reads_each_form)
{
    const char *path = write_file("t", forms[_i].text), *result = describe(&path, 1, forms[_i].format);
    ck_assert_msg(!strcmp(result, forms[_i].expected), "%s gave %s", forms[_i].text, result);
}
END_TEST

START_TEST(says_what_could_mean_two_things)
{
    const char *cases[][2] = {{"x\n1,5\n2,5\n", "--sep ';'"},
                              {"x,y\na,b\n1,2\n3,4\n", "could each be the header"},
                              {"1,5\n2,05\n", "t:2: this could be one number or two"},
                              {"x y\n1 2 3\n4 5 6\n", "t:2: ragged row: 3 cells, but line 1 has 2"}};
    for (size_t i = 0; i < MCV_COUNT(cases); i++) {
        const char *path = write_file("t", cases[i][0]);
        describe(&path, 1, (struct mcv_table_format){0});
        assert_error(MCV_BAD_INPUT, cases[i][1]);
    }
}
END_TEST

START_TEST(dates_agree_with_the_c_library)
{
    for (time_t when = -30000000000; when < 20000000000; when += 86400 * 61 + 3601) {
        char text[40];
        double seconds;
        struct tm date;
        size_t length =
            strftime(text, sizeof text, when % 2 ? "%F %T" : "%B %d, %Y %I:%M:%S %p", gmtime_r(&when, &date));
        if (mcv_date_read(text, text + length, &(struct mcv_habits){0}, &seconds) || seconds != (double)when)
            ck_abort_msg("%s", text);
    }
}
END_TEST

START_TEST(stacks_and_joins_files)
{
    const char *paths[] = {write_file("a", "x,y\n1,2\n"), write_file("b", "z\n7\n8\n9\n"),
                           write_file("c", "y;x\n4;3\n"), write_file("d", "x,w\n1,2\n")};
    ck_assert_str_eq(describe(paths, 3, (struct mcv_table_format){0}), "x=1 3|y=2 4|z=7 8 9");
    describe(paths, 4, (struct mcv_table_format){0});
    assert_error(MCV_BAD_INPUT, "d: shares the column 'x'");
}
END_TEST

START_TEST(refuses_a_gap_in_a_series)
{
    const char *path = write_file("t", "y\n\n1\n2\n\n");
    ck_assert_str_eq(describe(&path, 1, (struct mcv_table_format){.series = true}), "y=1 2");
    write_file("t", "y\n1\n\n2\n");
    describe(&path, 1, (struct mcv_table_format){.series = true});
    assert_error(MCV_BAD_INPUT, "t:3: an empty row");
}
END_TEST

START_TEST(answers_on_a_live_pipe)
{
    int ends[2];
    char path[32];
    double value;
    ck_assert_int_eq(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    dprintf(ends[1], "y\n1\n");
    struct mcv_reader *reader = mcv_reader_open(job, (const char *[]){path}, 1, &(struct mcv_table_format){0}, &err);
    assert_made(reader);
    for (int row = 1; row <= 3; row++) {
        ck_assert_int_eq(mcv_reader_next(reader, &err), 1);
        assert_ok(mcv_reader_number(reader, 0, &value, &err));
        ck_assert_double_eq(value, row);
        ck_assert(mcv_reader_may_wait(reader));
        dprintf(ends[1], "%d\r\n# more to come\n", row + 1);
    }
    mcv_reader_free(reader);
}
END_TEST

START_TEST(reads_back_what_is_written)
{
    enum { ROWS = 20000 };
    static char words[ROWS][8];
    static double numbers[ROWS];
    struct mcv_rng rng;
    struct mcv_text text = {0};
    mcv_rng_init(&rng, 1, 0, 0, 0);
    mcv_text_string(&text, "word\tx\n");
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t i = 0, length = 1 + mcv_rng_below(&rng, 7); i < length; i++)
            words[row][i] = "ab \t\n\",;#"[mcv_rng_below(&rng, 9)];
        numbers[row] = mcv_rng_normal(&rng) * exp(20 * mcv_rng_normal(&rng));
        mcv_cell_text(&text, words[row]);
        mcv_cell_number(&text, numbers[row], 0);
        mcv_row_end(&text);
    }
    const char *path = write_file("t", text.data);
    struct mcv_table *table = mcv_table_read(job, &path, 1, &(struct mcv_table_format){0}, &err);
    assert_made(table);
    ck_assert_uint_eq(table->columns[0].length, ROWS);
    size_t wrong = 0;
    for (size_t row = 0; row < ROWS; row++)
        wrong += table->columns[1].values[row] != numbers[row] ||
                 strcmp(table->columns[0].levels[(int)table->columns[0].values[row] - 1], words[row]) != 0;
    ck_assert_uint_eq(wrong, 0);
    mcv_table_free(table);
    free(text.data);
}
END_TEST

/* Long enough for several batches on three threads, with lines of other kinds among the plain ones. */
START_TEST(threads_read_every_row_in_order)
{
    enum { ROWS = 90000 };
    static const char *const separators[] = {"\t", ", ", ";", "  "};
    struct mcv_text text = {0};
    const char *between = separators[_i], *mark = _i == 2 ? "," : ".", *ending = _i % 2 ? "\r\n" : "\n";
    for (int row = 0; row < ROWS; row++) {
        if (row % 7001 == 0)
            mcv_text_printf(&text, "# more%sline%sx%s", ending, between, ending);
        mcv_text_printf(&text, row % 997 == 5 ? "\"%d\"%s" : "%d%s", row + 3 + row / 7001 * 2, between);
        mcv_text_printf(&text, row % 101 == 100 ? "NA" : "-%d%s125000000", row, mark);
        mcv_text_string(&text, ending);
    }
    const char *path = write_file("t", text.data);
    job->threads = 3;
    struct mcv_reader *reader = mcv_reader_open(job, &path, 1, &(struct mcv_table_format){0}, &err);
    assert_made(reader);
    int rows = 0, plain = 0, wrong = 0;
    for (double line, x; mcv_reader_next(reader, &err) > 0; rows++) {
        plain += mcv_reader_numbers(reader) != NULL;
        wrong += mcv_reader_number(reader, 0, &line, &err) || mcv_reader_number(reader, 1, &x, &err) ||
                 line != (double)mcv_reader_place(reader).line ||
                 (rows % 101 == 100 ? !isnan(x) : x != -rows - 0.125) ||
                 (rows % 3 == 0 && strtod(mcv_reader_text(reader, 0), NULL) != line) ||
                 mcv_reader_restarted(reader) != (rows % 7001 == 0);
    }
    ck_assert_int_eq(rows, ROWS);
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_gt(plain, ROWS * 0.99);
    mcv_reader_free(reader);
    free(text.data);
}
END_TEST

START_TEST(finds_where_chains_start)
{
    const char *paths[] = {write_file("a", "x .chain .iteration\n0 1 1\n0 1 2\n0 2 3\n0 2 4\n"),
                           write_file("b", ".iteration .chain x\n5 2 0\n1 2 0\n")};
    struct mcv_reader *reader = mcv_reader_open(job, paths, 2, &(struct mcv_table_format){0}, &err);
    assert_made(reader);
    struct mcv_samples samples;
    mcv_samples_start(&samples, reader);
    for (const char *expected = "101001"; *expected; expected++) {
        ck_assert_int_eq(mcv_samples_next(&samples, reader, &err), 1);
        ck_assert_int_eq(samples.starts_chain, *expected - '0');
    }
    ck_assert_int_eq(mcv_samples_next(&samples, reader, &err), 0);
    mcv_reader_free(reader);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_each_form, 0, MCV_COUNT(forms));
    tcase_add_test(tests, says_what_could_mean_two_things);
    tcase_add_test(tests, dates_agree_with_the_c_library);
    tcase_add_test(tests, stacks_and_joins_files);
    tcase_add_test(tests, refuses_a_gap_in_a_series);
    tcase_add_test(tests, answers_on_a_live_pipe);
    tcase_add_test(tests, reads_back_what_is_written);
    tcase_add_loop_test(tests, threads_read_every_row_in_order, 0, 4);
    tcase_add_test(tests, finds_where_chains_start);
}
