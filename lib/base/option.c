#include "base/option.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "base/memory.h"
#include "base/suggest.h"

/* What getopt_long returns for row k is FIRST_ROW + k, which no letter can be. */
enum { FIRST_ROW = 256 };

int mcv_option_number(const struct mcv_option *option, const char *text, bool whole, double *number,
                      struct mcv_error *err)
{
    const char *begin = text + (*text == '+'), *end = text + strlen(text);
    if (begin == end || mcv_scan_double(begin, end, number) != end || isnan(*number))
        return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not a number", text);
    if (whole && *number != floor(*number))
        return mcv_fail(err, MCV_BAD_USAGE, "%s is not a whole number", text);
    if (*number < option->least)
        return mcv_fail(err, MCV_BAD_USAGE, "%s is too small: the least is %.10g", text, option->least);
    if (*number > option->most)
        return mcv_fail(err, MCV_BAD_USAGE, "%s is too large: the most is %.10g", text, option->most);
    return 0;
}

int mcv_option_set_flag(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    (void)value, (void)err;
    *(bool *)option->target = true;
    return 0;
}

int mcv_option_set_int(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    double number;
    if (mcv_option_number(option, value, true, &number, err))
        return -1;
    *(int *)option->target = (int)number;
    return 0;
}

int mcv_option_set_count(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    double number;
    if (mcv_option_number(option, value, true, &number, err))
        return -1;
    *(uint64_t *)option->target = (uint64_t)number;
    return 0;
}

int mcv_option_set_real(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    return mcv_option_number(option, value, false, option->target, err);
}

int mcv_option_set_string(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    (void)err;
    *(const char **)option->target = value;
    return 0;
}

int mcv_option_set_choice(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    const char *word = option->argument;
    for (int position = 0; *word; position++) {
        size_t length = strcspn(word, "|");
        if (length == strlen(value) && strncmp(word, value, length) == 0) {
            *(int *)option->target = position;
            return 0;
        }
        word += length + (word[length] == '|');
    }
    return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not one of %s", value, option->argument);
}

int mcv_option_set_list(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    struct mcv_argument_list *list = option->target;
    if (MCV_RESERVE(list->items, list->capacity, list->count + 1, err))
        return -1;
    list->items[list->count++] = (struct mcv_argument){option, value};
    return 0;
}

int mcv_option_set_percentages(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    struct mcv_percentages *list = option->target;
    for (const char *at = value, *end = value + strlen(value), *after; at <= end; at = after + 1) {
        double number = NAN;
        after = mcv_scan_double(at, end, &number);
        if (after == at || (*after && *after != ',') || !(number >= 0 && number <= 100))
            return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not a list of percentages, such as 5,50,95", value);
        if ((double)list->count == option->most)
            return mcv_fail(err, MCV_BAD_USAGE, "there may be at most %.0f", option->most);
        list->items[list->count++] = number;
    }
    return 0;
}

static const struct mcv_option *find(const struct mcv_option *const *options, size_t count, int code)
{
    for (size_t k = 0; code && k < count; k++)
        if (code == options[k]->letter || code == FIRST_ROW + (int)k)
            return options[k];
    return NULL;
}

static int fail_unknown(const struct mcv_option *const *options, size_t count, const char *word, struct mcv_error *err)
{
    if (optopt)
        return mcv_fail(err, MCV_BAD_USAGE, "unknown option -%c (put -- before an operand that starts with -)", optopt);
    struct mcv_suggestion suggestion = {word + 2};
    for (size_t k = 0; k < count; k++)
        mcv_suggest(&suggestion, options[k]->name);
    if (suggestion.best)
        return mcv_fail(err, MCV_BAD_USAGE, "unknown option %s; did you mean --%s?", word, suggestion.best);
    return mcv_fail(err, MCV_BAD_USAGE, "unknown option %s", word);
}

static int apply_one(const struct mcv_option *const *options, size_t count, int code, const char *word,
                     struct mcv_error *err)
{
    bool misused = code == '?' || code == ':';
    const struct mcv_option *option = find(options, count, misused ? optopt : code);
    if (!option)
        return fail_unknown(options, count, word, err);
    if (misused)
        return mcv_fail(err, MCV_BAD_USAGE, "--%s %s", option->name, code == ':' ? "needs a value" : "takes no value");
    if (!option->set(option, optarg, err))
        return 0;
    if (code < FIRST_ROW)
        return mcv_fail(err, err->status, "-%c: %s", code, err->message);
    return mcv_fail(err, err->status, "--%s: %s", option->name, err->message);
}

int mcv_options_apply(const struct mcv_option *const *options, size_t count, int argc, char **argv,
                      struct mcv_error *err)
{
    struct option *names = mcv_alloc(count + 1, sizeof *names, err);
    char *letters = mcv_alloc(count + 1, 2, err), *next = letters;
    int result = -1;
    if (!names || !letters)
        goto done;
    *next++ = ':';
    for (size_t k = 0; k < count; k++) {
        const struct mcv_option *option = options[k];
        names[k] =
            (struct option){option->name, option->argument ? required_argument : no_argument, NULL, FIRST_ROW + (int)k};
        if (option->letter)
            *next++ = option->letter;
        if (option->letter && option->argument)
            *next++ = ':';
    }
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;)
        if (apply_one(options, count, code, argv[optind - 1], err))
            goto done;
    result = optind;
done:
    free(names);
    free(letters);
    return result;
}
