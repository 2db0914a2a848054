#include "vision/potts_kernel.h"

#include "base/memory.h"
#include "base/simd.h"

enum { IMPOSSIBLE = UINT16_MAX, FORBIDDING = 1 << 24, NO_CLASS = -1 };

/* A group is one vector or, where vectors are short, two. */
#define LANES (MCV_VECTOR_BYTES < 32 ? 4 : MCV_CLASS_GROUP)

typedef int32_t integers __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

#ifdef __clang__
#define SHUFFLE(v, ...) __builtin_shufflevector(v, v, __VA_ARGS__)
#else
#define SHUFFLE(v, ...) __builtin_shuffle(v, (integers){__VA_ARGS__})
#endif

static void set_costs(const struct mcv_potts *field, const struct mcv_score_row *row)
{
    const size_t first = (size_t)row->y * field->width + row->x, classes = row->outputs;
    for (int at = 0; at < row->count; at += MCV_FLOATS) {
        mcv_vf best = mcv_vf_load(row->values + at);
        for (size_t k = 1; k < classes; k++)
            best = mcv_vf_max(mcv_vf_load(row->values + k * row->pitch + at), best);
        for (size_t k = 0; k < classes; k++) {
            mcv_vf cost = (best - mcv_vf_load(row->values + k * row->pitch + at)) * (float)MCV_COST_UNIT + 0.5F;
            cost = mcv_vf_max(cost, (mcv_vf){0}); /* also where a score is not a number */
            mcv_vf_mask whole = __builtin_convertvector(mcv_vf_min(cost, mcv_vf_all(IMPOSSIBLE)), mcv_vf_mask);
            for (int i = 0; i < MCV_MIN(row->count - at, MCV_FLOATS); i++)
                field->costs[(first + at + i) * classes + k] = whole[i];
        }
    }
}

MCV_INLINE integers classes_from(int first)
{
    integers classes = {0};
    for (int i = 0; i < LANES; i++)
        classes[i] = i;
    return classes + first;
}

MCV_INLINE integers lesser(integers a, integers b)
{
    integers least = a;
#pragma omp simd
    for (int i = 0; i < LANES; i++)
        least[i] = MCV_MIN(a[i], b[i]);
    return least;
}

/* In every lane. */
MCV_INLINE integers least_of(integers v)
{
#if MCV_VECTOR_BYTES < 32
    v = lesser(v, SHUFFLE(v, 2, 3, 0, 1));
    return lesser(v, SHUFFLE(v, 1, 0, 3, 2));
#else
    v = lesser(v, SHUFFLE(v, 4, 5, 6, 7, 0, 1, 2, 3));
    v = lesser(v, SHUFFLE(v, 2, 3, 0, 1, 6, 7, 4, 5));
    return lesser(v, SHUFFLE(v, 1, 0, 3, 2, 5, 4, 7, 6));
#endif
}

/* Of the classes from `first`. Lanes past the last class cost as an impossible one does. */
MCV_INLINE integers load_costs(const uint16_t *costs, int first, int classes)
{
    uint16_t __attribute__((vector_size(2 * LANES))) narrow;
    memcpy(&narrow, costs + first, sizeof narrow);
    integers wide = __builtin_convertvector(narrow, integers);
    return wide | (((wide == IMPOSSIBLE) | (classes_from(first) >= classes)) & FORBIDDING);
}

MCV_INLINE int64_t total_line(const struct mcv_potts *field, struct mcv_potts_line line, int32_t bond, int32_t *totals,
                              int pitch)
{
    const int classes = field->classes;
    const uint8_t *label = field->labels + line.first;
    const uint16_t *costs = field->costs + line.first * classes;
    const integers bonds = (integers){0} + bond;
    integers carried[(MCV_MAX_CLASSES + 1) / LANES];
    memset(carried, 0, pitch * sizeof(int32_t));
    int64_t gain = 0;
    for (int i = 0; i < line.length; i++, totals += pitch, label += line.along, costs += line.along * classes) {
        int before = line.before ? label[line.before] : NO_CLASS, after = line.after ? label[line.after] : NO_CLASS;
        int own = *label, broken = (i && label[-line.along] != own) - (before == own) - (after == own);
        integers least = (integers){0} + INT32_MAX;
        for (int k = 0; k < pitch; k += LANES) {
            integers total = load_costs(costs, k, classes) - (bonds & (classes_from(k) == before)) -
                             (bonds & (classes_from(k) == after));
            least = lesser(least, carried[k / LANES] = total + lesser(carried[k / LANES], bonds));
        }
        least = least_of(least);
        for (int k = 0; k < pitch; k += LANES)
            *(integers *)(totals + k) = carried[k / LANES] -= least;
        gain += costs[own] + broken * bond - least[0];
    }
    return gain;
}

static int64_t total_costs(const struct mcv_potts *field, struct mcv_potts_line line, int32_t bond, int32_t *totals)
{
    if (field->classes <= MCV_CLASS_GROUP)
        return total_line(field, line, bond, totals, MCV_CLASS_GROUP);
    return total_line(field, line, bond, totals, (int)mcv_round_up(field->classes, MCV_CLASS_GROUP));
}

/* exp(-cost / MCV_COST_UNIT) to a few parts in a million, and 0 below 2^-100. */
MCV_INLINE mcv_vf weight_of(mcv_vf cost)
{
    mcv_vf power = cost * (float)(M_LOG2E / MCV_COST_UNIT);
    mcv_vf_mask whole = __builtin_convertvector(power + 0.5F, mcv_vf_mask), near = whole < 100;
    mcv_vf x = (__builtin_convertvector(whole, mcv_vf) - power) * (float)M_LN2;
    mcv_vf series = 1 + x * (1 + x * (1 / 2.0F + x * (1 / 6.0F + x * (1 / 24.0F + x * (1 / 120.0F)))));
    return (mcv_vf)(((mcv_vf_mask)series - ((whole & near) << 23)) & near);
}

/* A pixel to a lane. */
struct draws {
    int32_t costs[MCV_MAX_CLASSES][MCV_DRAWS], neighbours[4][MCV_DRAWS], classes[MCV_DRAWS];
    float uniforms[MCV_DRAWS];
};

MCV_INLINE mcv_vf_mask load_integers(const int32_t *from)
{
    mcv_vf_mask v;
    memcpy(&v, from, sizeof v);
    return v;
}

MCV_INLINE void draw_vector(struct draws *draws, int at, int classes, int32_t bond)
{
    mcv_vf totals[MCV_MAX_CLASSES], least = mcv_vf_all(INFINITY), sum = {0};
    for (int k = 0; k < classes; k++) {
        mcv_vf_mask cost = load_integers(draws->costs[k] + at), agreeing = {0};
        for (int side = 0; side < 4; side++)
            agreeing += load_integers(draws->neighbours[side] + at) == k;
        totals[k] = __builtin_convertvector((cost | ((cost == IMPOSSIBLE) & FORBIDDING)) + agreeing * bond, mcv_vf);
        least = mcv_vf_min(totals[k], least);
    }
    for (int k = 0; k < classes; k++)
        totals[k] = sum += weight_of(totals[k] - least);
    mcv_vf_mask class = {0};
    for (int k = 0; k < classes - 1; k++)
        class -= totals[k] < mcv_vf_load(draws->uniforms + at) * sum;
    memcpy(draws->classes + at, &class, sizeof class);
}

static void draw(const struct mcv_potts *field, int first, int y, const double uniforms[MCV_DRAWS])
{
    const int classes = field->classes, width = field->width, count = MCV_MIN((width - first + 1) / 2, MCV_DRAWS);
    const bool above = y > 0, below = y + 1 < field->height;
    uint8_t *row = field->labels + (size_t)y * width;
    struct draws draws;
    for (int i = 0; i < (int)mcv_round_up(count, MCV_FLOATS); i++) {
        int x = first + 2 * MCV_MIN(i, count - 1);
        const uint16_t *costs = field->costs + ((size_t)y * width + x) * classes;
#pragma GCC unroll 4
        for (int k = 0; k < classes; k++)
            draws.costs[k][i] = costs[k];
        draws.neighbours[0][i] = x ? row[x - 1] : NO_CLASS;
        draws.neighbours[1][i] = x + 1 < width ? row[x + 1] : NO_CLASS;
        draws.neighbours[2][i] = above ? row[x - width] : NO_CLASS;
        draws.neighbours[3][i] = below ? row[x + width] : NO_CLASS;
    }
    for (int i = 0; i < MCV_DRAWS; i++)
        draws.uniforms[i] = (float)uniforms[i];
    for (int at = 0; at < count; at += MCV_FLOATS)
        draw_vector(&draws, at, classes, mcv_potts_bond(field, 0));
    for (int i = 0; i < count; i++)
        row[first + 2 * i] = draws.classes[i];
}

const struct mcv_potts_kernels MCV_KERNELS_NAME(mcv_potts_kernels) = {set_costs, total_costs, draw};
