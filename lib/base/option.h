/* One table row per option. The table feeds getopt_long and --help. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Every use of a repeatable option, in order. Several options may share one list. Release `items` with free(). */
struct mcv_argument_list {
    struct mcv_argument {
        const struct mcv_option *option;
        const char *value;
    } * items;
    size_t count, capacity;
};

enum { MCV_MAX_PERCENTAGES = 101 };

struct mcv_percentages {
    double items[MCV_MAX_PERCENTAGES];
    size_t count;
};

struct mcv_option {
    const char *name;
    char letter; /* or 0 */
    /* Stores `value`, which is NULL for a flag, in the target. On failure it writes only the cause. */
    int (*set)(const struct mcv_option *option, const char *value, struct mcv_error *err);
    void *target;
    const char *argument; /* its name in --help, NULL for a flag; for a choice, the words with | between them */
    const char *help;
    double least, most;
};

int mcv_option_set_flag(const struct mcv_option *option, const char *value, struct mcv_error *err);
int mcv_option_set_int(const struct mcv_option *option, const char *value, struct mcv_error *err);
int mcv_option_set_count(const struct mcv_option *option, const char *value, struct mcv_error *err);
int mcv_option_set_real(const struct mcv_option *option, const char *value, struct mcv_error *err);
int mcv_option_set_string(const struct mcv_option *option, const char *value, struct mcv_error *err);
int mcv_option_set_choice(const struct mcv_option *option, const char *value, struct mcv_error *err);
int mcv_option_set_list(const struct mcv_option *option, const char *value, struct mcv_error *err);
/* Adds a list with commas between to a struct mcv_percentages, which may hold up to the row's `most`. */
int mcv_option_set_percentages(const struct mcv_option *option, const char *value, struct mcv_error *err);

/* The rows. A target keeps its value unless the option is given, and one of the wrong type draws a warning. */
// clang-format off
#define MCV_TYPED(type, target) (1 ? (target) : (type)0)
#define MCV_OPT_FLAG(name, letter, target, help) \
    {name, letter, mcv_option_set_flag, MCV_TYPED(bool *, target), NULL, help}
#define MCV_OPT_INT(name, letter, target, least, most, argument, help) \
    {name, letter, mcv_option_set_int, MCV_TYPED(int *, target), argument, help, least, most}
#define MCV_OPT_COUNT(name, letter, target, least, most, argument, help) \
    {name, letter, mcv_option_set_count, MCV_TYPED(uint64_t *, target), argument, help, least, most}
#define MCV_OPT_REAL(name, letter, target, least, most, argument, help) \
    {name, letter, mcv_option_set_real, MCV_TYPED(double *, target), argument, help, least, most}
#define MCV_OPT_STRING(name, letter, target, argument, help) \
    {name, letter, mcv_option_set_string, MCV_TYPED(const char **, target), argument, help}
/* The target gets the position of the word in "first|second|third". */
#define MCV_OPT_CHOICE(name, letter, target, words, help) \
    {name, letter, mcv_option_set_choice, MCV_TYPED(int *, target), words, help}
#define MCV_OPT_LIST(name, letter, target, argument, help) \
    {name, letter, mcv_option_set_list, MCV_TYPED(struct mcv_argument_list *, target), argument, help}
// clang-format on

/* Reads all of `text` as a number in the option's range: for setters of one's own. */
int mcv_option_number(const struct mcv_option *option, const char *text, bool whole, double *number,
                      struct mcv_error *err) MCV_MUST_USE;

/* Applies the options in argv, and moves the operands to its end. Returns the index of the first operand, or -1. */
int mcv_options_apply(const struct mcv_option *const *options, size_t count, int argc, char **argv,
                      struct mcv_error *err) MCV_MUST_USE;
