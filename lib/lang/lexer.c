#include "lang/lexer.h"

#include <string.h>

#include "base/charconv.h"
#include "base/memory.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The punctuation and mathematical signs of UTF-8, of which source.c has replaced those with a plain twin. */
static bool is_typographic(const char *c)
{
    return (*c == '\xe2' || *c == '\xc2') && (c[1] & 0xc0) == 0x80;
}

static bool starts_name(const char *c)
{
    bool micro_sign = strncmp(c, "\xc2\xb5", 2) == 0;
    return ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z') || *c == '_' || *c == '$' || micro_sign ||
           ((*c & 0x80) && !is_typographic(c));
}

/* A code fence comes with a program that is copied from a page. */
static const char *skip_blanks(const char *c)
{
    c += strspn(c, " \t\f");
    return *c == '#' || strncmp(c, "```", 3) == 0 ? c + strcspn(c, "\n") : c;
}

static struct mcv_token bad(const char *at, const char *problem)
{
    return (struct mcv_token){MCV_TOKEN_BAD, at, 1, .problem = problem};
}

static struct mcv_token scan_number(const char *at)
{
    struct mcv_token token = {MCV_TOKEN_NUMBER, at};
    const char *end = at + strspn(at, "0123456789");
    if (end[0] == '.' && end[1] != '.') /* 1..6 is a range */
        end += 1 + strspn(end + 1, "0123456789");
    if ((*end | 0x20) == 'e') {
        end += 1 + (end[1] == '+' || end[1] == '-');
        end += strspn(end, "0123456789");
    }
    token.length = mcv_scan_double(at, end, &token.number) - at;
    return token;
}

/* A name may hold dots, as in Sepal.Length and .chain. */
static struct mcv_token scan_name(const char *at)
{
    const char *end = at + 1;
    while (starts_name(end) || is_digit(*end) || (*end == '.' && starts_name(end + 1)))
        end++;
    return (struct mcv_token){MCV_TOKEN_NAME, at, end - at};
}

static struct mcv_token scan_quoted(const char *at)
{
    size_t inside = strcspn(at + 1, (char[]){*at, '\n', '\0'});
    if (at[1 + inside] != *at)
        return bad(at, "this quote is not closed");
    return (struct mcv_token){*at == '`' ? MCV_TOKEN_QUOTED_NAME : MCV_TOKEN_STRING, at, inside + 2};
}

struct mcv_token mcv_next_token(const char *text)
{
    static const char *const pairs[] = {"<=", ">=", "==", "!=", "&&", "||", "..", "+="};
    const char *at = skip_blanks(text);
    if (!*at)
        return (struct mcv_token){MCV_TOKEN_END, at};
    if (*at == '\n' || *at == ';')
        return (struct mcv_token){MCV_TOKEN_BREAK, at, 1};
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return scan_number(at);
    if (starts_name(at) || (*at == '.' && starts_name(at + 1)))
        return scan_name(at);
    if (strchr("`\"'", *at))
        return scan_quoted(at);
    for (size_t i = 0; i < MCV_COUNT(pairs); i++)
        if (at[0] == pairs[i][0] && at[1] == pairs[i][1])
            return (struct mcv_token){MCV_TOKEN_SYMBOL, at, 2};
    if (at[0] == '*' && at[1] == '*')
        return bad(at, "a power is written with ^");
    if (strchr("+-*/%^@<>!?:=~,()[]", *at))
        return (struct mcv_token){MCV_TOKEN_SYMBOL, at, 1};
    if (*at == '&' || *at == '|')
        return bad(at, "'and' is written &&, and 'or' is written ||");
    return bad(at, is_typographic(at) ? "a typographic sign: type the plain one, such as - * ^ or \""
                                      : "this character has no meaning in a program");
}

bool mcv_token_is(const struct mcv_token *token, const char *spelling)
{
    return (token->kind == MCV_TOKEN_SYMBOL || token->kind == MCV_TOKEN_NAME) && *token->at == *spelling &&
           strncmp(token->at, spelling, token->length) == 0 && !spelling[token->length];
}
