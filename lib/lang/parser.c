#include "lang/parser.h"

#include <string.h>

#include "lang/lexer.h"

/* Precedences, loosest first. */
enum { CHOICE = 1, OR, AND, NOT, COMPARISON, RANGE, SUM, PRODUCT, SIGN, POWER };

static const struct binary {
    const char *symbol;
    int precedence;
} binaries[] = {
    {"+", SUM},         {"-", SUM},         {"*", PRODUCT},     {"/", PRODUCT},     {"^", POWER},  {"%", PRODUCT},
    {"@", PRODUCT},     {"..", RANGE},      {"<", COMPARISON},  {">", COMPARISON},  {"&&", AND},   {"||", OR},
    {"<=", COMPARISON}, {">=", COMPARISON}, {"==", COMPARISON}, {"!=", COMPARISON}, {"?", CHOICE},
};

static const char too_deep[] = "this formula is nested more than 1000 deep";

struct cursor {
    struct mcv_parser *parser;
    struct mcv_token token;
    int brackets, depth;
};

static void *reject(struct cursor *c, const char *at, const char *problem)
{
    c->parser->at = at;
    mcv_fail(c->parser->err, MCV_BAD_USAGE, "%s", problem);
    return NULL;
}

static void *unexpected(struct cursor *c, const char *problem)
{
    return reject(c, c->token.at, c->token.kind == MCV_TOKEN_BAD ? c->token.problem : problem);
}

static struct mcv_token following(const struct mcv_token *token)
{
    return mcv_next_token(token->at + token->length);
}

static void skip_newlines(struct cursor *c)
{
    while (c->token.kind == MCV_TOKEN_BREAK && *c->token.at == '\n')
        c->token = following(&c->token);
}

static void advance(struct cursor *c)
{
    c->token = following(&c->token);
    if (c->brackets)
        skip_newlines(c);
}

/* Passes over an operator, after which a line may break. */
static bool accept(struct cursor *c, const char *spelling)
{
    if (!mcv_token_is(&c->token, spelling))
        return false;
    advance(c);
    skip_newlines(c);
    return true;
}

static bool is_name(const struct mcv_token *token)
{
    return token->kind == MCV_TOKEN_NAME || token->kind == MCV_TOKEN_QUOTED_NAME;
}

/* Zeroed. */
static void *allocate(struct mcv_parser *parser, size_t size)
{
    size = mcv_round_up(size, sizeof(double));
    if (size > parser->spare_size) {
        size_t chunk = size + MCV_MIN(1024 + 16 * parser->syntax_count, 1 << 16);
        if (!(parser->spare = mcv_pool_alloc(parser->pool, chunk, 1, parser->err)))
            return parser->spare_size = 0, NULL;
        parser->spare_size = chunk;
    }
    parser->spare_size -= size;
    return (parser->spare += size) - size;
}

static struct mcv_syntax *make(struct cursor *c, enum mcv_syntax_kind kind, const char *at, const char *text)
{
    if (++c->parser->syntax_count > MCV_MAX_SYNTAX)
        return reject(c, at, "the program is past the limit of 3000000 numbers, names and operators");
    struct mcv_syntax *syntax = allocate(c->parser, sizeof *syntax);
    if (syntax)
        *syntax = (struct mcv_syntax){kind, at, text};
    return syntax;
}

/* `last` is the argument before this one, if any. */
static struct mcv_syntax *adopt(struct cursor *c, struct mcv_syntax *parent, struct mcv_syntax *last,
                                struct mcv_syntax *argument)
{
    if (!parent || !argument)
        return NULL;
    *(last ? &last->next : &parent->first) = argument;
    parent->count++;
    parent->depth = MCV_MAX(parent->depth, argument->depth + !argument->sequel);
    return parent->depth > MCV_MAX_NESTING ? reject(c, parent->at, too_deep) : parent;
}

/* Takes a name or a string. */
static struct mcv_syntax *word(struct cursor *c)
{
    bool quoted = c->token.kind != MCV_TOKEN_NAME;
    size_t length = c->token.length - 2 * quoted;
    char *text = allocate(c->parser, length + 1);
    struct mcv_syntax *syntax =
        text ? make(c, c->token.kind == MCV_TOKEN_STRING ? MCV_SYNTAX_STRING : MCV_SYNTAX_NAME, c->token.at, text)
             : NULL;
    if (syntax) {
        memcpy(text, c->token.at + quoted, length);
        syntax->quoted = quoted;
        advance(c);
    }
    return syntax;
}

static struct mcv_syntax *formula(struct cursor *c, int loosest);

static void open_bracket(struct cursor *c)
{
    c->brackets++;
    advance(c);
}

static struct mcv_syntax *close_bracket(struct cursor *c, const char *opened, struct mcv_syntax *inside)
{
    if (!inside)
        return NULL;
    if (c->token.kind == MCV_TOKEN_END)
        return reject(c, opened, "this bracket is not closed");
    if (!mcv_token_is(&c->token, *opened == '(' ? ")" : "]"))
        return unexpected(c, *opened == '(' ? "expected an operator or )" : "expected an operator or ]");
    c->brackets--;
    advance(c);
    return inside;
}

/* bracketed: ( formula ) | [ formula ] */
static struct mcv_syntax *bracketed(struct cursor *c)
{
    const char *opened = c->token.at;
    open_bracket(c);
    return close_bracket(c, opened, formula(c, CHOICE));
}

/* list: ( formula {, formula} ) | ( ) | [ formula {, formula} ] */
static struct mcv_syntax *list(struct cursor *c, struct mcv_syntax *parent)
{
    const char *opened = c->token.at;
    open_bracket(c);
    if (*opened == '[' || !mcv_token_is(&c->token, ")")) {
        struct mcv_syntax *last = NULL;
        do {
            struct mcv_syntax *item = formula(c, CHOICE);
            if (!adopt(c, parent, last, item))
                return NULL;
            last = item;
        } while (accept(c, ","));
    }
    return close_bracket(c, opened, parent);
}

/* atom: NUMBER | STRING | NAME [list] | bracketed | list */
static struct mcv_syntax *atom(struct cursor *c)
{
    if (c->token.kind == MCV_TOKEN_NUMBER) {
        struct mcv_syntax *number = make(c, MCV_SYNTAX_NUMBER, c->token.at, "");
        if (number)
            number->number = c->token.number;
        advance(c);
        return number;
    }
    if (is_name(&c->token) || c->token.kind == MCV_TOKEN_STRING) {
        struct mcv_syntax *name = word(c);
        if (!name || name->quoted || !mcv_token_is(&c->token, "("))
            return name;
        name->kind = MCV_SYNTAX_CALL;
        return list(c, name);
    }
    if (mcv_token_is(&c->token, "("))
        return bracketed(c);
    if (mcv_token_is(&c->token, "["))
        return list(c, make(c, MCV_SYNTAX_VECTOR, c->token.at, ""));
    return unexpected(c, "expected a number, a name or a bracket");
}

/* An operator with its first argument. */
static struct mcv_syntax *operation(struct cursor *c, const char *at, const char *symbol, struct mcv_syntax *first)
{
    return first ? adopt(c, make(c, MCV_SYNTAX_OPERATOR, at, symbol), NULL, first) : NULL;
}

/* operand: - formula | + formula | ! formula | atom {[ formula ]} */
static struct mcv_syntax *operand(struct cursor *c)
{
    const char *at = c->token.at;
    if (accept(c, "-"))
        return operation(c, at, "(-)", formula(c, SIGN));
    if (accept(c, "+"))
        return formula(c, SIGN);
    if (accept(c, "!"))
        return operation(c, at, "!", formula(c, NOT));
    struct mcv_syntax *value = atom(c);
    while (value && mcv_token_is(&c->token, "[")) {
        struct mcv_syntax *indexed = operation(c, c->token.at, "[]", value);
        value = indexed ? adopt(c, indexed, value, bracketed(c)) : NULL;
    }
    return value;
}

static const struct binary *find_binary(const struct mcv_token *token)
{
    for (size_t i = 0; token->kind == MCV_TOKEN_SYMBOL && i < MCV_COUNT(binaries); i++)
        if (mcv_token_is(token, binaries[i].symbol))
            return &binaries[i];
    return NULL;
}

/* What follows `left`, from its operator on. */
static struct mcv_syntax *right_side(struct cursor *c, struct mcv_syntax *left, const struct binary *binary)
{
    int precedence = binary->precedence;
    struct mcv_syntax *whole = make(c, MCV_SYNTAX_OPERATOR, c->token.at, binary->symbol);
    if (left->kind == MCV_SYNTAX_OPERATOR && left->count == 2 && precedence != POWER && precedence != CHOICE)
        left->sequel = whole;
    whole = adopt(c, whole, NULL, left);
    if (!whole)
        return NULL;
    accept(c, binary->symbol);
    struct mcv_syntax *right = formula(c, precedence == POWER ? SIGN : precedence + (precedence != CHOICE));
    if (!adopt(c, whole, left, right))
        return NULL;
    if (precedence == CHOICE)
        return accept(c, ":") ? adopt(c, whole, right, formula(c, CHOICE))
                              : unexpected(c, "expected the : that goes with ?");
    const struct binary *next = find_binary(&c->token);
    if (next && next->precedence == precedence && precedence == COMPARISON)
        return unexpected(c, "comparisons do not chain: write a < x && x < b");
    return whole;
}

/* formula: operand {OPERATOR formula}, taking operators that bind at least as tightly as `loosest` */
static struct mcv_syntax *formula(struct cursor *c, int loosest)
{
    if (++c->depth > MCV_MAX_NESTING)
        return unexpected(c, too_deep);
    struct mcv_syntax *left = operand(c);
    for (const struct binary *binary; left && (binary = find_binary(&c->token)) && binary->precedence >= loosest;)
        left = right_side(c, left, binary);
    c->depth--;
    return left;
}

static bool is_operator(const struct mcv_syntax *syntax, const char *symbol)
{
    return syntax->kind == MCV_SYNTAX_OPERATOR && strcmp(syntax->text, symbol) == 0;
}

/* range: formula : formula | formula .. formula | ordered | simplex
 * Anything else is left in the statement's formula. */
static bool range(struct cursor *c, struct mcv_statement *s)
{
    struct mcv_syntax *first = formula(c, CHOICE);
    if (!first)
        return false;
    if (accept(c, ":")) {
        s->low = first;
        return (s->high = formula(c, CHOICE));
    }
    if (is_operator(first, "..")) {
        s->integer = true;
        s->low = first->first;
        s->high = first->first->next;
    } else if (first->kind == MCV_SYNTAX_NAME && (!strcmp(first->text, "ordered") || !strcmp(first->text, "simplex"))) {
        s->shape = first;
    } else {
        s->formula = first;
    }
    return true;
}

/* distribution: NAME list */
static bool distribution(struct cursor *c, struct mcv_statement *s)
{
    const char *at = c->token.at;
    if (!(s->distribution = formula(c, CHOICE)))
        return false;
    return s->distribution->kind == MCV_SYNTAX_CALL || reject(c, at, "expected a distribution, such as normal(0, 1)");
}

/* declared: NAME [[ formula ]] */
static bool declared(struct cursor *c, struct mcv_statement *s)
{
    return (s->target = word(c)) && (!mcv_token_is(&c->token, "[") || (s->size = bracketed(c)));
}

/* var: declared [in range] [~ distribution] */
static bool var(struct cursor *c, struct mcv_statement *s)
{
    if (!declared(c, s) || (accept(c, "in") && !range(c, s)))
        return false;
    if (s->formula)
        return reject(c, s->formula->at, "expected a range: LO:HI, LO..HI, ordered or simplex");
    return !accept(c, "~") || distribution(c, s);
}

/* out: NAME [= formula] */
static bool out(struct cursor *c, struct mcv_statement *s)
{
    return (s->target = word(c)) && (accept(c, "=") ? (s->formula = formula(c, CHOICE))
                                                    : unexpected(c, "expected = and a formula, as in: out r = x^2"));
}

/* dynamics: NAME ~ distribution | NAME = formula, the latter only after `next` */
static bool dynamics(struct cursor *c, struct mcv_statement *s)
{
    if (!(s->target = word(c)))
        return false;
    if (accept(c, "~"))
        return distribution(c, s);
    if (s->kind == MCV_STATEMENT_NEXT && accept(c, "="))
        return (s->formula = formula(c, CHOICE));
    return unexpected(c, s->kind == MCV_STATEMENT_NEXT ? "expected ~ or = after the name of a whole unknown"
                                                       : "expected ~ after the name of a whole unknown");
}

/* plain: NAME = formula | logp += formula | NAME [[ formula ]] ~ distribution | formula */
static bool plain(struct cursor *c, struct mcv_statement *s)
{
    const char *at = c->token.at;
    struct mcv_syntax *left = formula(c, CHOICE);
    if (!left)
        return false;
    bool named = left->kind == MCV_SYNTAX_NAME, logp = named && strcmp(left->text, "logp") == 0;
    s->target = left;
    if (accept(c, "~")) {
        s->kind = MCV_STATEMENT_OBSERVE;
        if (!named && !(is_operator(left, "[]") && left->first->kind == MCV_SYNTAX_NAME))
            return reject(c, at, "left of ~ goes a name or name[index]; give this formula a name first");
        return distribution(c, s);
    }
    if (accept(c, "+=")) {
        s->kind = MCV_STATEMENT_LOGP;
        return logp ? (s->formula = formula(c, CHOICE)) : reject(c, at, "only logp can be added to");
    }
    if (accept(c, "=")) {
        s->kind = MCV_STATEMENT_DEFINE;
        if (logp)
            return reject(c, at, "the log density is added to, not set: write logp +=");
        return named ? (s->formula = formula(c, CHOICE))
                     : reject(c, at, "only a name can be defined; to compare, write ==");
    }
    s->kind = MCV_STATEMENT_FACTOR;
    s->formula = left;
    return true;
}

static struct mcv_statement *new_statement(struct cursor *c)
{
    struct mcv_statement *s = allocate(c->parser, sizeof *s);
    if (s)
        s->at = c->token.at;
    return s;
}

/* statement: var var | out out | propose dynamics | next dynamics | plain
 * Those words are keywords only before a name, so columns may be called by them. */
static struct mcv_statement *statement(struct cursor *c)
{
    static const struct {
        const char *word;
        enum mcv_statement_kind kind;
        bool (*parse)(struct cursor *, struct mcv_statement *);
    } keywords[] = {{"var", MCV_STATEMENT_VAR, var},
                    {"out", MCV_STATEMENT_OUT, out},
                    {"propose", MCV_STATEMENT_PROPOSE, dynamics},
                    {"next", MCV_STATEMENT_NEXT, dynamics}};
    struct mcv_statement *s = new_statement(c);
    if (!s)
        return NULL;
    struct mcv_token second = following(&c->token);
    for (size_t i = 0; i < MCV_COUNT(keywords) && is_name(&second); i++) {
        if (accept(c, keywords[i].word)) {
            s->kind = keywords[i].kind;
            return keywords[i].parse(c, s) ? s : NULL;
        }
    }
    return plain(c, s) ? s : NULL;
}

static void *fail_after_formula(struct cursor *c)
{
    if (is_name(&c->token) || c->token.kind == MCV_TOKEN_NUMBER || mcv_token_is(&c->token, "("))
        return unexpected(c, "expected an operator here; a product needs its *");
    if (mcv_token_is(&c->token, ")") || mcv_token_is(&c->token, "]"))
        return unexpected(c, "this bracket closes nothing");
    return unexpected(c, "expected an operator or the end of the statement");
}

struct mcv_statement **mcv_parse_program(struct mcv_parser *parser, const char *text, struct mcv_statement **tail)
{
    struct cursor c = {parser, mcv_next_token(text)};
    for (bool later = false;; later = true) {
        while (c.token.kind == MCV_TOKEN_BREAK)
            advance(&c);
        if (c.token.kind == MCV_TOKEN_END)
            return tail;
        if (later && find_binary(&c.token))
            return unexpected(&c, "a statement starts with an operator: to go on from the line above, end that line "
                                  "with the operator; for a new formula, put it in brackets");
        if (!(*tail = statement(&c)))
            return NULL;
        tail = &(*tail)->next;
        if (c.token.kind != MCV_TOKEN_BREAK && c.token.kind != MCV_TOKEN_END)
            return fail_after_formula(&c);
    }
}

struct mcv_syntax *mcv_parse_formula(struct mcv_parser *parser, const char *text)
{
    struct cursor c = {parser, mcv_next_token(text)};
    struct mcv_syntax *syntax = formula(&c, CHOICE);
    return syntax && c.token.kind != MCV_TOKEN_END ? fail_after_formula(&c) : syntax;
}

bool mcv_looks_like_binding(const char *text)
{
    struct mcv_token token = mcv_next_token(text);
    if (!is_name(&token))
        return false;
    token = following(&token);
    return mcv_token_is(&token, "=") || (mcv_token_is(&token, "[") && strstr(token.at, "]="));
}

struct mcv_statement *mcv_parse_binding(struct mcv_parser *parser, const char *text)
{
    struct cursor c = {parser, mcv_next_token(text)};
    struct mcv_statement *s = new_statement(&c);
    if (!s || !declared(&c, s))
        return NULL;
    if (!accept(&c, "="))
        return unexpected(&c, "expected =");
    if (!range(&c, s))
        return NULL;
    if (c.token.kind != MCV_TOKEN_END)
        return fail_after_formula(&c);
    if (s->formula && s->size)
        return reject(&c, s->formula->at, "expected a range, such as 0:1");
    s->kind = s->formula ? MCV_STATEMENT_DEFINE : MCV_STATEMENT_VAR;
    s->from_operand = true;
    return s;
}
