/* Probability distributions. Each is one table entry of formulas, from which gradients and bounds follow. */
#pragma once
#include "lang/formula.h"

enum mcv_domain { MCV_REAL, MCV_POSITIVE, MCV_NONNEGATIVE, MCV_CHANCE, MCV_WHOLE_COUNT, MCV_CHANCES, MCV_ABOVE_FIRST };

enum {
    MCV_DISCRETE = 1,
    MCV_VECTOR_PARAMETER = 2, /* its parameter is one vector, not a value for each element */
    MCV_ON_SIMPLEX = 4,       /* and so is its value */
    MCV_CIRCULAR = 8,         /* its density repeats every 2 pi */
};

/* The parameters are a, b and c in the formulas. */
struct mcv_distribution {
    const char *name;
    struct {
        const char *name;
        enum mcv_domain domain;
    } parameters[3];
    unsigned traits;
    const char *low, *high;  /* the support; NULL is infinite */
    const char *log_density; /* at x, within the support */
    const char *cdf, *tail;  /* the chance of x or less, and of more; a NULL tail is 1 - cdf */
    const char *quantile;    /* at chance x, with r = 1 - x; may be NULL */
    const char *draw;        /* NULL to use the quantile */
};

/* Ends with an entry that has no name. */
extern const struct mcv_distribution mcv_distributions[];

/* A distribution with its parameters. */
struct mcv_law {
    const struct mcv_distribution *distribution;
    struct mcv_node *parameters[3];
    size_t count;
    const char *at;
};

/* By the first `length` bytes of `name`; NULL if there is none. */
const struct mcv_distribution *mcv_distribution_find(const char *name, size_t length);

/* Checks the number of parameters, and guards each with its domain. */
struct mcv_law mcv_law_make(struct mcv_graph *g, const struct mcv_distribution *distribution,
                            struct mcv_node **parameters, size_t count);
/* The number of values that it describes. */
size_t mcv_law_length(struct mcv_graph *g, const struct mcv_law *law);

struct mcv_node *mcv_law_low(struct mcv_graph *g, const struct mcv_law *law);
struct mcv_node *mcv_law_high(struct mcv_graph *g, const struct mcv_law *law);
/* Whether each element of x is a possible value. */
struct mcv_node *mcv_law_supports(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x);

/* For each element. The first takes x to be in the support; the second is -inf outside it. */
struct mcv_node *mcv_law_log_density_within(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x);
struct mcv_node *mcv_law_log_density(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x);
/* The chance of x or less; or, if `above`, of more. */
struct mcv_node *mcv_law_chance(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x, bool above);
/* `rest` is 1 - `chance`, to full precision. */
struct mcv_node *mcv_law_quantile(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *chance,
                                  struct mcv_node *rest);
/* Draws with the same `serial` are the same draws. */
struct mcv_node *mcv_law_draw(struct mcv_graph *g, const struct mcv_law *law, size_t length, uint64_t serial);
