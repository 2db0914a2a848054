#include "vision/potts.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "vision/potts_kernel.h"

enum { STAGES = 3, MOST_PASSES = 200, BAND_PIXELS = 1 << 14 };

void mcv_potts_take_row(void *potts, const struct mcv_score_row *row)
{
    const struct mcv_potts *field = potts;
    size_t first = (size_t)row->y * field->width + row->x;
    MCV_KERNELS(mcv_rows_kernels)->best_class(row, field->labels + first);
    MCV_KERNELS(mcv_potts_kernels)->set_costs(field, row);
}

/* Rows or columns. Those of one parity do not touch, so they are solved side by side. */
struct lines {
    int count, length;
    ptrdiff_t along, across;
    atomic_bool *stale; /* something in it or beside it has changed; with one spare at each end */
};

struct climb {
    struct mcv_potts *field;
    struct lines lines[2];
    int direction, parity;
    int32_t bond;
    int32_t *totals; /* for each worker: the least cost of a line's start that ends in each class */
    size_t totals_each;
    atomic_bool changed;
};

static void mark_stale(const struct lines *lines, int line)
{
    for (int i = line; i < line + 3; i++)
        atomic_store_explicit(&lines->stale[i], true, memory_order_relaxed);
}

static int64_t total_costs(const struct climb *climb, int line, int32_t *totals)
{
    const struct lines *lines = &climb->lines[climb->direction];
    struct mcv_potts_line one = {line * lines->across, lines->length, lines->along, line > 0 ? -lines->across : 0,
                                 line + 1 < lines->count ? lines->across : 0};
    return MCV_KERNELS(mcv_potts_kernels)->total_costs(climb->field, one, climb->bond, totals);
}

static void trace_back(struct climb *climb, int line, const int32_t *totals)
{
    const struct lines *lines = &climb->lines[climb->direction];
    for (int i = lines->length - 1, next = -1; i >= 0; i--) {
        const int32_t *here = totals + i * mcv_round_up(climb->field->classes, MCV_CLASS_GROUP);
        uint8_t *label = climb->field->labels + line * lines->across + i * lines->along;
        if (next < 0 || here[next] > climb->bond)
            for (next = 0; here[next];)
                next++;
        if (next != *label) {
            *label = next;
            mark_stale(&climb->lines[!climb->direction], i);
        }
    }
    mark_stale(lines, line);
    climb->changed = true;
}

static int solve_line(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)err;
    struct climb *climb = context;
    int line = 2 * (int)block + climb->parity;
    atomic_bool *stale = &climb->lines[climb->direction].stale[line + 1];
    int32_t *totals = climb->totals + worker * climb->totals_each;
    if (*stale && total_costs(climb, line, totals) > 0)
        trace_back(climb, line, totals);
    *stale = false;
    return 0;
}

static int climb_to_rest(struct climb *climb, int threads, struct mcv_error *err)
{
    for (int direction = 0; direction < 2; direction++)
        for (int line = 0; line < climb->lines[direction].count; line++)
            mark_stale(&climb->lines[direction], line);
    climb->changed = true;
    for (int pass = 0; pass < MOST_PASSES && atomic_exchange(&climb->changed, false); pass++)
        for (int quarter = 0; quarter < 4; quarter++) {
            climb->direction = quarter / 2;
            climb->parity = quarter % 2;
            size_t count = (climb->lines[climb->direction].count + 1 - climb->parity) / 2;
            if (mcv_parallel_for(threads, count, solve_line, climb, err))
                return -1;
        }
    return 0;
}

int mcv_potts_smooth(struct mcv_potts *potts, int threads, struct mcv_error *err)
{
    int width = potts->width, height = potts->height;
    struct climb climb = {potts, .totals_each = MCV_MAX(width, height) * mcv_round_up(potts->classes, MCV_CLASS_GROUP)};
    atomic_bool *stale = mcv_alloc(width + height + 4, sizeof *stale, err);
    climb.totals = mcv_alloc_raw(climb.totals_each, threads * sizeof *climb.totals, err);
    int result = stale && climb.totals ? 0 : -1;
    /* The strength rises in stages: in full from the start, it would freeze the noise that it should remove. */
    for (int stage = STAGES - 1; stage >= 0 && !result; stage--) {
        climb.lines[0] = (struct lines){height, width, 1, width, stale};
        climb.lines[1] = (struct lines){width, height, width, 1, stale + height + 2};
        climb.bond = mcv_potts_bond(potts, stage);
        result = climb_to_rest(&climb, threads, err);
    }
    free(climb.totals);
    free(stale);
    return result;
}

/* Half a sweep: the squares of one colour on a chessboard are independent, given the others. */
struct sweep {
    const struct mcv_potts *field;
    uint64_t seed, key, half;
    int band;
};

static int draw_band(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker;
    (void)err;
    const struct sweep *sweep = context;
    struct mcv_rng rng;
    mcv_rng_init(&rng, sweep->seed, sweep->key, sweep->half, block);
    double uniforms[MCV_DRAWS];
    for (int y = (int)block * sweep->band; y < MCV_MIN(((int)block + 1) * sweep->band, sweep->field->height); y++)
        for (int x = (int)((y + sweep->half) % 2); x < sweep->field->width; x += 2 * MCV_DRAWS) {
            mcv_rng_fill_uniform(&rng, uniforms, MCV_DRAWS);
            MCV_KERNELS(mcv_potts_kernels)->draw(sweep->field, x, y, uniforms);
        }
    return 0;
}

int mcv_potts_sweep(struct mcv_potts *potts, int threads, uint64_t seed, uint64_t key, uint64_t first, uint64_t count,
                    struct mcv_error *err)
{
    struct sweep sweep = {potts, seed, key, 2 * first, BAND_PIXELS / potts->width + 1};
    for (; sweep.half < 2 * (first + count); sweep.half++)
        if (mcv_parallel_for(threads, (potts->height + sweep.band - 1) / sweep.band, draw_band, &sweep, err))
            return -1;
    return 0;
}
