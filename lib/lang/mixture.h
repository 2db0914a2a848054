/* The terms of the mixtures in a log density. A narrow term's basin is too small to hit by chance, but a climb up that
 * term alone leads straight to it. */
#pragma once
#include "lang/graph.h"

/* A vector of their logarithms, or NULL if there are none. Mixtures over more than `longest` elements are left out:
 * those are likelihoods of data. */
struct mcv_node *mcv_mixture_terms(struct mcv_graph *g, struct mcv_node *log_density, size_t longest);
