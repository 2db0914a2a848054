/* What unit tests share. Each *_test.c is a program of its own, and defines add_tests. */
#pragma once
#include <check.h>

#include "base/job.h"

void add_tests(TCase *tests);

/* A silent job with a fixed seed and one thread, new for each test. */
extern struct mcv_job *job;
/* Cleared before each test. */
extern struct mcv_error err;

/* Each test runs in an empty folder of its own, so names may be plain. Returns the name. */
const char *write_file(const char *name, const char *text);
const char *write_bytes(const char *name, const void *bytes, size_t size);

#define assert_ok(call) ck_assert_msg((call) >= 0, "%s", err.message)
#define assert_made(pointer) ck_assert_msg((pointer) != NULL, "%s", err.message)
/* The last failure had this status, and its message holds this text. */
#define assert_error(expected_status, text)                                                                            \
    ck_assert_msg(err.status == (expected_status) && strstr(err.message, text), "status %d: %s", err.status,           \
                  err.message)
