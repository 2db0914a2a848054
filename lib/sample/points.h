/* The geometry of a set of weighted points. Coordinate k of point i is points[k * count + i]. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Gives the points no mean, unit variances and no correlations. The shares sum to 1. Afterwards, the old coordinate k
 * is mean[k] plus the sum over j <= k of factor[k * size + j] times the new coordinate j. A coordinate that those
 * before it determine becomes 0, as does its column of the factor. `mean` and `factor` may be NULL. */
void mcv_points_whiten(double *points, size_t size, size_t count, const double *shares, double *mean, double *factor);

/* Moves the members whose values are below `limit` to the front, and returns how many they are. */
size_t mcv_points_split(const double *values, double limit, uint32_t *members, size_t count);

/* Sorts the points into the cells of a k-d tree, each of about `crowd` points or of equal ones. Sets the cell of each,
 * which is below `count`. `members` is space for `count` numbers. */
void mcv_points_partition(const double *points, size_t size, size_t count, size_t crowd, uint32_t *members,
                          uint32_t *cells);
