/* Tokens to syntax trees. */
#pragma once
#include <stdbool.h>

#include "base/memory.h"

enum { MCV_MAX_NESTING = 1000, MCV_MAX_SYNTAX = 3000000 };

enum mcv_syntax_kind {
    MCV_SYNTAX_NUMBER,
    MCV_SYNTAX_STRING,
    MCV_SYNTAX_NAME,
    MCV_SYNTAX_CALL,     /* `text` names a function */
    MCV_SYNTAX_OPERATOR, /* `text` is its symbol: "(-)" for a sign, "?" for a choice, "[]" for an index */
    MCV_SYNTAX_VECTOR,
};

struct mcv_syntax {
    enum mcv_syntax_kind kind;
    const char *at; /* in the source */
    const char *text;
    bool quoted;
    double number;
    int depth;
    size_t count;
    struct mcv_syntax *first, *next; /* the first argument, and the one after this */
    /* In a + b + c, the sum that this sum is the first argument of. Such a chain has no limit, and adds no depth. */
    struct mcv_syntax *sequel;
};

enum mcv_statement_kind {
    MCV_STATEMENT_VAR,
    MCV_STATEMENT_DEFINE,
    MCV_STATEMENT_OUT,
    MCV_STATEMENT_OBSERVE,
    MCV_STATEMENT_LOGP,
    MCV_STATEMENT_FACTOR,
    MCV_STATEMENT_PROPOSE,
    MCV_STATEMENT_NEXT,
};

struct mcv_statement {
    enum mcv_statement_kind kind;
    const char *at;
    struct mcv_syntax *target;       /* a name; an observation's may have an index */
    struct mcv_syntax *formula;      /* right of = or +=, or bare */
    struct mcv_syntax *distribution; /* the call right of ~ */
    struct mcv_syntax *size, *low, *high;
    struct mcv_syntax *shape; /* the name after `in`: ordered or simplex */
    bool integer;
    bool from_operand, from_row;
    struct mcv_statement *next;
};

/* Trees live in `pool`. On failure these return NULL, and `at` is the place that the message is about. */
struct mcv_parser {
    struct mcv_pool *pool;
    struct mcv_error *err;
    const char *at;

    size_t syntax_count;
    char *spare; /* pieces of a tree are small, so they are packed more tightly than the pool would */
    size_t spare_size;
};

/* Appends the statements of `text` at `tail`, and returns the new tail. */
struct mcv_statement **mcv_parse_program(struct mcv_parser *parser, const char *text, struct mcv_statement **tail);
struct mcv_syntax *mcv_parse_formula(struct mcv_parser *parser, const char *text);

/* Whether `text` starts as x=... or x[10]=... does. */
bool mcv_looks_like_binding(const char *text);
/* x=LO:HI, x=LO..HI, x[N]=LO:HI, or c=FORMULA. */
struct mcv_statement *mcv_parse_binding(struct mcv_parser *parser, const char *text);
