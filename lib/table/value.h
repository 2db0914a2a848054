/* What a cell means: a number as people spell it, a date, nothing, or text. */
#pragma once
#include <stdbool.h>

/* What a file's cells have shown so far of its habits. They settle cells that could mean two things. */
struct mcv_habits {
    bool decimal_point, decimal_comma, day_first, month_first;
    bool comma_expected; /* the separator suggests decimal commas */
    bool point_doubted;  /* so much that 1.234 could be a thousand and more */
    bool unseparated;    /* there is no separator, so a comma or blank might be one */
    bool among_numbers;  /* the cell is in a column of numbers, so (2) and 2- are no labels */
    bool fractions;      /* 1/3 is a number, and not a date or a label */
};

enum mcv_value_kind {
    MCV_VALUE_NUMBER,
    MCV_VALUE_MISSING,
    MCV_VALUE_TEXT,
    /* The rest could mean two things. */
    MCV_VALUE_DOUBTFUL_MARK,
    MCV_VALUE_DOUBTFUL_SPLIT,
    MCV_VALUE_DOUBTFUL_DATE,
};

/* No longer cell is taken for a date, or for a number that is spelled in other than the plain way. */
enum { MCV_LONGEST_SPELLING = 63 };

/* The value is NaN unless the cell is a number. Here a date is text. */
enum mcv_value_kind mcv_number_read(const char *begin, const char *end, struct mcv_habits *habits, double *value);
bool mcv_value_is_missing(const char *begin, const char *end);
/* Copies a short cell as a string, with typographic signs as plain ones and no blanks at its ends. */
void mcv_value_simplify(char to[MCV_LONGEST_SPELLING + 1], const char *begin, const char *end);
/* Why a cell of this kind is no number: words to follow the cell in a message. */
const char *mcv_value_objection(enum mcv_value_kind kind);

/* Reads a cell as seconds since 1970 began in UTC, or since midnight if it has no date. */
enum mcv_value_kind mcv_date_read(const char *begin, const char *end, struct mcv_habits *habits, double *seconds);
