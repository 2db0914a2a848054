/* Sums over data, made cheap where the data enter linearly. */
#pragma once
#include "lang/graph.h"

/* The sum of the elements. A sum of squares of |A c|, for constant columns A and few coefficients c, becomes that of
 * |R c| with R the triangle of A's QR factorisation: its cost no longer depends on the rows, and unlike the Gram matrix
 * it loses no precision. */
struct mcv_node *mcv_sum(struct mcv_graph *g, struct mcv_node *a);

/* The same, after splitting a log density into its terms, so that what is common to all elements is computed once. */
struct mcv_node *mcv_sum_terms(struct mcv_graph *g, struct mcv_node *a);
