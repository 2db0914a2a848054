/* Output files, parallel loops, number text and shares. */
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/charconv.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "support.h"

static void assert_holds(const char *path, const char *expected)
{
    struct mcv_job reader = MCV_JOB_DEFAULTS; /* another job, so that the file may still be replaced */
    struct mcv_text text = {0};
    assert_ok(mcv_input_slurp(&reader, path, 1000, &text, &err));
    ck_assert_str_eq(text.data, expected);
    free(text.data);
    mcv_job_release(&reader);
}

static size_t hidden_files(void)
{
    glob_t found;
    size_t count = glob(".mcvision*", 0, NULL, &found) ? 0 : found.gl_pathc;
    globfree(&found);
    return count;
}

static struct mcv_output *start_writing(const char *path)
{
    struct mcv_output *output = mcv_output_open(job, path, &err);
    assert_made(output);
    assert_ok(mcv_output_write(output, "new", 3, &err));
    return output;
}

START_TEST(a_file_changes_only_at_the_commit)
{
    struct mcv_output *output = start_writing(write_file("out", "old"));
    assert_holds("out", "old");
    assert_ok(mcv_output_commit(output, &err));
    assert_holds("out", "new");
    ck_assert_uint_eq(hidden_files(), 0);
}
END_TEST

START_TEST(an_abandoned_output_leaves_no_trace)
{
    mcv_output_abandon(start_writing(write_file("kept", "old")));
    mcv_output_abandon(start_writing("fresh"));
    assert_holds("kept", "old");
    ck_assert_int_eq(access("fresh", F_OK), -1);
    ck_assert_uint_eq(hidden_files(), 0);
}
END_TEST

START_TEST(replacing_a_file_keeps_its_mode_and_links_to_it)
{
    struct stat status;
    ck_assert(chmod(write_file("real", "old"), 0660) == 0 && symlink("real", "link") == 0);
    umask(077);
    assert_ok(mcv_output_save(job, "link", "new", 3, &err));
    assert_holds("real", "new");
    ck_assert(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    ck_assert(stat("real", &status) == 0 && (status.st_mode & 0777) == 0660);
}
END_TEST

START_TEST(an_input_is_not_replaced_under_any_name)
{
    static const char *const names[] = {"in", "./in", "soft", "hard"};
    assert_ok(mcv_input_protect(job, write_file("in", "old"), &err));
    ck_assert(symlink("in", "soft") == 0 && link("in", "hard") == 0);
    ck_assert_int_eq(mcv_output_save(job, names[_i], "new", 3, &err), -1);
    assert_error(MCV_BAD_INPUT, "is an input");
    assert_holds(names[_i], "old");
}
END_TEST

START_TEST(an_input_read_after_the_output_opened_is_not_replaced)
{
    struct mcv_output *output = start_writing(write_file("both", "old"));
    assert_ok(mcv_input_protect(job, "both", &err));
    ck_assert_int_eq(mcv_output_commit(output, &err), -1);
    assert_error(MCV_BAD_INPUT, "is an input");
    assert_holds("both", "old");
    ck_assert_uint_eq(hidden_files(), 0);
}
END_TEST

START_TEST(a_pipe_that_does_not_block_gets_every_byte)
{
    enum { SIZE = 1 << 20 };
    static char bytes[SIZE];
    int ends[2], status;
    ck_assert(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0);
    if (fork() == 0)
        _exit(dup2(ends[1], STDOUT_FILENO) < 0 || mcv_output_save(job, "-", bytes, SIZE, &err));
    close(ends[1]);
    ssize_t total = 0;
    for (ssize_t got; (got = read(ends[0], bytes, 512)) > 0;)
        total += got;
    ck_assert(wait(&status) > 0 && status == 0 && total == SIZE);
}
END_TEST

START_TEST(a_size_that_overflows_is_no_memory)
{
    ck_assert_ptr_null(mcv_alloc(SIZE_MAX / 2, 4, &err));
    ck_assert_ptr_null(mcv_alloc(SIZE_MAX - 8, 1, &err));
    assert_error(MCV_BAD_INPUT, "out of memory");
}
END_TEST

START_TEST(an_input_past_its_limit_is_refused)
{
    struct mcv_text text = {0};
    assert_ok(mcv_input_slurp(job, write_file("five", "12345"), 5, &text, &err));
    ck_assert_int_eq(mcv_input_slurp(job, "five", 4, &text, &err), -1);
    assert_error(MCV_BAD_INPUT, "five: larger than the limit");
    free(text.data);
}
END_TEST

enum { BLOCKS = 40, THREADS = 4, TROUBLE = 17 };
enum stage { NONE, TAKE, WORK, DELIVER };

/* From block TROUBLE on, the stage `troubled` returns `result`. */
struct trial {
    enum stage troubled;
    int result;
    size_t taken, delivered, held[THREADS];
    atomic_int runs[BLOCKS];
};

static int outcome(const struct trial *trial, enum stage stage, size_t block, struct mcv_error *error)
{
    if (stage != trial->troubled || block < TROUBLE)
        return 0;
    return trial->result < 0 ? mcv_fail(error, MCV_UNTRUSTED, "block %zu", block) : trial->result;
}

static int take(void *context, size_t block, int worker, struct mcv_error *error)
{
    struct trial *trial = context;
    trial->held[worker] = trial->taken++;
    return outcome(trial, TAKE, block, error);
}

static int work(void *context, size_t block, int worker, struct mcv_error *error)
{
    struct trial *trial = context;
    (void)worker;
    /* Of the blocks after TROUBLE, one fails after it and the rest before it. */
    if (block == TROUBLE || block == TROUBLE + 1)
        usleep(block == TROUBLE ? 10000 : 20000);
    trial->runs[block]++;
    return outcome(trial, WORK, block, error);
}

static int deliver(void *context, size_t block, int worker, struct mcv_error *error)
{
    struct trial *trial = context;
    if (block != trial->delivered++ || block != trial->held[worker] || trial->runs[block] != 1)
        return mcv_fail(error, MCV_BAD_INPUT, "block %zu is out of turn", block);
    return outcome(trial, DELIVER, block, error);
}

static const struct ending {
    enum stage stage;
    int result;
    size_t delivered;
} endings[] = {{NONE, 0, BLOCKS},   {TAKE, MCV_STOP, TROUBLE}, {DELIVER, MCV_STOP, TROUBLE + 1},
               {TAKE, -1, TROUBLE}, {WORK, -1, TROUBLE},       {DELIVER, -1, TROUBLE + 1}};

START_TEST(a_pipeline_delivers_in_order_up_to_its_end)
{
    const struct ending *ending = &endings[_i];
    const struct mcv_pipeline stages = {take, work, deliver};
    for (int threads = 1; threads <= THREADS; threads++) {
        struct trial trial = {ending->stage, ending->result};
        ck_assert_int_eq(mcv_parallel_ordered(threads, BLOCKS, &stages, &trial, &err), ending->result < 0 ? -1 : 0);
        ck_assert_uint_eq(trial.delivered, ending->delivered);
        if (ending->result < 0)
            assert_error(MCV_UNTRUSTED, "block 17");
    }
}
END_TEST

START_TEST(a_loop_runs_each_block_once_and_reports_its_earliest_failure)
{
    for (int threads = 1; threads <= THREADS; threads++) {
        struct trial whole = {NONE}, failing = {WORK, -1};
        assert_ok(mcv_parallel_for(threads, BLOCKS, work, &whole, &err));
        ck_assert_int_eq(mcv_parallel_for(threads, BLOCKS, work, &failing, &err), -1);
        assert_error(MCV_UNTRUSTED, "block 17");
        for (size_t block = 0; block < BLOCKS; block++) {
            ck_assert_int_eq(whole.runs[block], 1);
            if (block <= TROUBLE || threads == 1)
                ck_assert_int_eq(failing.runs[block], block <= TROUBLE);
        }
    }
}
END_TEST

START_TEST(numbers_of_every_size_read_back_exactly)
{
    struct mcv_text text = {0};
    unsigned short state[3] = {1, 2, 3};
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double value = ldexp(exponent % 2 ? -1 : 1, exponent) * (1 + erand48(state) * 0.999), read;
        mcv_text_clear(&text);
        mcv_text_number(&text, value, 0);
        const char *end = text.data + text.length;
        ck_assert_msg(mcv_scan_double(text.data, end, &read) == end && read == value &&
                          strtod(text.data, NULL) == value,
                      "%a became %s", value, text.data);
    }
    free(text.data);
}
END_TEST

START_TEST(numbers_are_written_as_people_expect)
{
    static const struct {
        double value;
        int digits;
        const char *text;
    } cases[] = {{0.1, 0, "0.1"}, {2.0 / 3, 3, "0.667"}, {1e6, 0, "1000000"},    {1234567, 2, "1234567"},
                 {-0.0, 0, "0"},  {NAN, 0, "NA"},        {-INFINITY, 0, "-inf"}, {1e300, 0, "1e+300"}};
    for (size_t i = 0; i < MCV_COUNT(cases); i++) {
        struct mcv_text text = {0};
        mcv_text_number(&text, cases[i].value, cases[i].digits);
        ck_assert_str_eq(text.data, cases[i].text);
        free(text.data);
    }
}
END_TEST

START_TEST(reading_a_number_stops_at_its_end_and_saturates)
{
    static const struct {
        const char *text;
        double value;
        int length;
    } cases[] = {{"1.5x", 1.5, 3}, {"2e", 2, 1},           {"0x10", 0, 1},
                 {"1e-999", 0, 6}, {"1e999", INFINITY, 5}, {"-1e999", -INFINITY, 6}};
    for (size_t i = 0; i < MCV_COUNT(cases); i++) {
        const char *text = cases[i].text;
        double value;
        ck_assert_int_eq(mcv_scan_double(text, text + strlen(text), &value) - text, cases[i].length);
        ck_assert_msg(value == cases[i].value, "%s read as %g", text, value);
    }
}
END_TEST

START_TEST(shares_are_even_and_cover_the_job_once)
{
    static const uint64_t counts[] = {0, 1, 5, 1000, UINT64_MAX};
    for (job->shards = 1; job->shards <= 7; job->shards++) {
        uint64_t next = 0, first;
        for (job->shard = 0; job->shard < job->shards; job->shard++) {
            uint64_t size = mcv_job_share(job, counts[_i], &first);
            ck_assert_uint_eq(first, next);
            ck_assert_uint_le(size - counts[_i] / job->shards, 1);
            next += size;
        }
        ck_assert_uint_eq(next, counts[_i]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_file_changes_only_at_the_commit);
    tcase_add_test(tests, an_abandoned_output_leaves_no_trace);
    tcase_add_test(tests, replacing_a_file_keeps_its_mode_and_links_to_it);
    tcase_add_loop_test(tests, an_input_is_not_replaced_under_any_name, 0, 4);
    tcase_add_test(tests, an_input_read_after_the_output_opened_is_not_replaced);
    tcase_add_test(tests, a_pipe_that_does_not_block_gets_every_byte);
    tcase_add_test(tests, a_size_that_overflows_is_no_memory);
    tcase_add_test(tests, an_input_past_its_limit_is_refused);
    tcase_add_loop_test(tests, a_pipeline_delivers_in_order_up_to_its_end, 0, MCV_COUNT(endings));
    tcase_add_test(tests, a_loop_runs_each_block_once_and_reports_its_earliest_failure);
    tcase_add_test(tests, numbers_of_every_size_read_back_exactly);
    tcase_add_test(tests, numbers_are_written_as_people_expect);
    tcase_add_test(tests, reading_a_number_stops_at_its_end_and_saturates);
    tcase_add_loop_test(tests, shares_are_even_and_cover_the_job_once, 0, 5);
}
