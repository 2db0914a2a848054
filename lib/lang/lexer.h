/* Text to tokens. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum mcv_token_kind {
    MCV_TOKEN_END,
    MCV_TOKEN_BREAK, /* a newline or semicolon */
    MCV_TOKEN_NUMBER,
    MCV_TOKEN_NAME,
    MCV_TOKEN_QUOTED_NAME,
    MCV_TOKEN_STRING,
    MCV_TOKEN_SYMBOL,
    MCV_TOKEN_BAD,
};

struct mcv_token {
    enum mcv_token_kind kind;
    const char *at; /* quotes included */
    size_t length;
    double number;
    const char *problem; /* of a bad token */
};

/* The first token of `text`, after blanks and comments. */
struct mcv_token mcv_next_token(const char *text);

/* Whether it is this symbol or this unquoted name. */
bool mcv_token_is(const struct mcv_token *token, const char *spelling);
