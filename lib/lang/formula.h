/* The functions of the language, and the formulas in which our own tables are written. */
#pragma once
#include "base/suggest.h"
#include "lang/graph.h"

/* What the names in a formula stand for. */
struct mcv_scope {
    struct mcv_node *a, *b, *c, *x, *r;
    /* For _uniform(), _normal() and the other draws: how many, and which stream. */
    size_t draws;
    uint64_t serial;
};

/* `text` must be a string constant: its parse is kept under its address. */
struct mcv_node *mcv_formula_in(struct mcv_graph *g, const char *text, const struct mcv_scope *scope);
/* The operands are a, b and c. */
#define mcv_formula(g, text, ...) mcv_formula_in(g, text, &(struct mcv_scope){__VA_ARGS__})

/* A function or operator by name, or NULL if there is none. The wrong number of arguments is a failure. */
struct mcv_node *mcv_function(struct mcv_graph *g, const char *name, struct mcv_node **arguments, size_t count);
/* The names of the functions, for i from 0; then NULL. Those of operators and of our own helpers are among them. */
const char *mcv_function_name(size_t i);
void mcv_suggest_function(struct mcv_suggestion *suggestion);
