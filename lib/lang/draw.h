/* Independent draws of an unknown, from its proposal, its prior or its range. */
#pragma once
#include "lang/model.h"

struct mcv_draw {
    struct mcv_node *value;
    struct mcv_node *log_weight; /* of the prior against what was drawn from: a scalar */
    bool may_miss;               /* it may lie out of range */
};

/* `uniform` gives the draw by inversion where that is possible; if it is NULL all is drawn from the machine's stream.
 * Both set v's replacement, and read the replacements of the unknowns before it. A flat prior has density 1. */
struct mcv_draw mcv_draw_prior(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *uniform);
struct mcv_draw mcv_draw_proposal(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *uniform);

/* With the unknowns replaced. */
struct mcv_law mcv_law_substituted(struct mcv_graph *g, const struct mcv_law *law);
/* Names the noise of v's draws, so that building a routine again gives the same nodes. */
uint64_t mcv_draw_serial(const struct mcv_variable *v);
