#include <math.h>
#include <pthread.h>

#include "api/mcvision.h"
#include "support.h"

START_TEST(an_integral_needs_no_settings)
{
    struct mcv_answer answer;
    assert_ok(mcv_integral_of("var x in 0:pi; sin(x)", NULL, &answer, &err));
    ck_assert(answer.error > 0 && answer.error <= 4e-4 && answer.evaluations > 0 && !answer.out_count);
    ck_assert_double_eq_tol(answer.value, 2, 5 * answer.error);
    mcv_answer_release(&answer);
}
END_TEST

START_TEST(operands_and_parameters_reach_the_program)
{
    struct mcv_settings settings = {(const char *[]){"x[2]=-inf:inf", NULL}, (struct mcv_parameter[]){{"m", 3}, {0}},
                                    1e-3};
    struct mcv_answer answer;
    assert_ok(mcv_integral_of("logp += -2000 - sum((x - m)^2); out y = x", &settings, &answer, &err));
    ck_assert(answer.value == 0 && answer.out_count == 2);
    ck_assert_double_eq_tol(answer.log_value, log(M_PI) - 2000, 5 * answer.log_error);
    ck_assert_str_eq(answer.outs[1].name, "y[2]");
    ck_assert_double_eq_tol(answer.outs[1].value, 3, 0.02);
    mcv_answer_release(&answer);
}
END_TEST

START_TEST(a_table_is_averaged)
{
    struct mcv_settings settings = {(const char *[]){write_file("table", "x\n1\n2\n6\n"), NULL}};
    struct mcv_answer answer;
    assert_ok(mcv_integral_of("x", &settings, &answer, &err));
    ck_assert_double_eq_tol(answer.value, 3, 1e-12);
    mcv_answer_release(&answer);
}
END_TEST

START_TEST(failures_say_why_and_keep_an_untrusted_answer)
{
    struct mcv_answer answer;
    ck_assert_int_eq(mcv_integral_of("var x in 0:1; sine(x)", NULL, &answer, &err), -1);
    assert_error(MCV_BAD_USAGE, "program:1:");
    mcv_answer_release(&answer);
    ck_assert_int_eq(mcv_integral_of("1", &(struct mcv_settings){.threads = -1}, &answer, &err), -1);
    assert_error(MCV_BAD_USAGE, "threads");
    ck_assert_int_eq(mcv_integral_of("1", &(struct mcv_settings){.tolerance = NAN}, &answer, &err), -1);
    assert_error(MCV_BAD_USAGE, "tolerance");
    struct mcv_settings hasty = {.absolute_tolerance = 1e-12, .most_evaluations = 1000};
    ck_assert_int_eq(mcv_integral_of("var x in 0:1; x^2", &hasty, &answer, &err), -1);
    assert_error(MCV_UNTRUSTED, "tolerance not reached");
    ck_assert_double_eq_tol(answer.value, 1.0 / 3, 0.01);
    mcv_answer_release(&answer);
}
END_TEST

static void *integrate(void *answer)
{
    struct mcv_error own;
    mcv_integral_of("var x[4] ~ gamma(2, 1); sum(x)", &(struct mcv_settings){.tolerance = 3e-3}, answer, &own);
    return NULL;
}

START_TEST(threads_may_call_at_once)
{
    struct mcv_answer answers[2];
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, integrate, &answers[0]), 0);
    integrate(&answers[1]);
    pthread_join(other, NULL);
    ck_assert(answers[0].value == answers[1].value);
    ck_assert_double_eq_tol(answers[0].value, 8, 0.12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_integral_needs_no_settings);
    tcase_add_test(tests, operands_and_parameters_reach_the_program);
    tcase_add_test(tests, a_table_is_averaged);
    tcase_add_test(tests, failures_say_why_and_keep_an_untrusted_answer);
    tcase_add_test(tests, threads_may_call_at_once);
}
