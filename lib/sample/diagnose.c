#include "sample/diagnose.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "sample/linear_kernel.h"
#include "sample/sort.h"

/* One thread's view of one variable, without its missing draws. */
struct variable {
    size_t count, half_count;
    const double *values;
    double *kept;    /* room for the values, if some are missing */
    double *weights; /* NULL, or they sum to 1 */
    double *sorted, *work;
    uint32_t *order, *spare_order;
    struct mcv_span *chains, *halves;
    double *scores; /* normal scores of the lower half of the ranks, for `score_count` draws */
    size_t score_count;
    struct mcv_pool pool;
};

struct summarising {
    const struct mcv_draws *draws;
    const double *levels;
    size_t level_count;
    struct mcv_summary *summaries;
    struct variable *workers;
};

static void *take_room(struct variable *v, size_t count, size_t size, struct mcv_error *err)
{
    return mcv_pool_adopt(&v->pool, mcv_alloc_raw(count, size, err), err);
}

static int prepare(struct variable *v, const struct mcv_draws *draws, struct mcv_error *err)
{
    size_t count = draws->count;
    if (!(v->sorted = take_room(v, 2 * count + (count + 1) / 2, sizeof(double), err)) ||
        !(v->order = take_room(v, count, 2 * sizeof *v->order, err)) ||
        !(v->chains = take_room(v, draws->chain_count, 3 * sizeof *v->chains, err)) ||
        (draws->log_weights && !(v->weights = take_room(v, count, sizeof(double), err))))
        return -1;
    v->work = v->sorted + count;
    v->scores = v->work + count;
    v->spare_order = v->order + count;
    v->halves = v->chains + draws->chain_count;
    return 0;
}

static void normalise_weights(double *weights, const double *logs, size_t count)
{
    double largest = -INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++)
        largest = MCV_MAX(largest, logs[i]);
    for (size_t i = 0; i < count; i++)
        sum += weights[i] = exp(logs[i] - largest);
    for (size_t i = 0; i < count; i++)
        weights[i] /= sum;
}

static int load(struct variable *v, const struct mcv_draws *draws, const double *values, struct mcv_error *err)
{
    size_t count = 0;
    bool gaps = isnan(MCV_KERNELS(mcv_linear_kernels)->dot(values, values, draws->count));
    if (gaps && !v->kept && !(v->kept = take_room(v, draws->count, sizeof(double), err)))
        return -1;
    v->values = gaps ? v->kept : values;
    v->half_count = 0;
    for (size_t c = 0; c < draws->chain_count; c++) {
        size_t first = count;
        count += gaps ? 0 : draws->chains[c].length;
        for (size_t i = draws->chains[c].first, end = i + draws->chains[c].length; gaps && i < end; i++) {
            if (v->weights)
                v->weights[count] = draws->log_weights[i];
            v->kept[count] = values[i];
            count += !isnan(values[i]);
        }
        v->chains[c] = (struct mcv_span){first, count - first};
        size_t half = (count - first) / 2;
        if (half >= 2) {
            v->halves[v->half_count++] = (struct mcv_span){first, half};
            v->halves[v->half_count++] = (struct mcv_span){count - half, half};
        }
    }
    v->count = count;
    if (v->weights)
        normalise_weights(v->weights, gaps ? v->weights : draws->log_weights, count);
    return 0;
}

/* Blom's normal score of a rank counted from 0, by Halley's method from a near guess. */
static double score_near(double guess, double rank, size_t count)
{
    double level = (rank + 0.625) / (count + 0.25), step;
    do {
        step = (erfc(-guess * M_SQRT1_2) / 2 - level) * sqrt(2 * M_PI) * exp(guess * guess / 2);
        guess -= step / fmax(1 + guess * step / 2, 0.5);
    } while (fabs(step) > 1e-4);
    return guess;
}

static void tabulate_scores(struct variable *v)
{
    double score = 0;
    for (size_t rank = (v->count + 1) / 2; rank-- > 0 && v->score_count != v->count;)
        v->scores[rank] = score = score_near(score, (double)rank, v->count);
    v->score_count = v->count;
}

/* Of `ties` equal draws above `below` others: they share their mean rank. */
static inline double score_of(const struct variable *v, size_t below, size_t ties)
{
    size_t rank = below + (ties - 1) / 2;
    double score = 2 * rank < v->count ? v->scores[rank] : -v->scores[v->count - 1 - rank];
    return ties % 2 ? score : score_near(score, (double)rank + 0.5, v->count);
}

static inline void give_score(struct variable *v, size_t start, size_t end, double score)
{
    for (size_t i = start; i < end; i++)
        v->work[v->order[i]] = score;
}

/* Puts in `work` the score of each draw. */
static void score_ranks(struct variable *v)
{
    for (size_t start = 0, end; start < v->count; start = end) {
        for (end = start + 1; end < v->count && v->sorted[end] == v->sorted[start];)
            end++;
        give_score(v, start, end, score_of(v, start, end - start));
    }
}

/* Linear between the order statistics: Hyndman and Fan's type 7. */
static double plain_quantile(const struct variable *v, double level)
{
    double place = level * (v->count - 1), part = place - floor(place);
    const double *below = v->sorted + (size_t)place;
    if (part == 0 || below[0] == below[1] || isinf(below[0]))
        return below[0];
    return below[0] + part * (below[1] - below[0]);
}

/* The least draw with that share of the weight at or below it. */
static double weighted_quantile(const struct variable *v, double level)
{
    double below = 0, value = NAN;
    for (size_t i = 0; i < v->count && (below == 0 || below < level - 1e-12); i++) {
        below += v->weights[v->order[i]];
        value = v->weights[v->order[i]] > 0 ? v->sorted[i] : value;
    }
    return value;
}

/* The same, by distance from the median, which is finite: a merge of the draws on its two sides. */
static void score_distances(struct variable *v, double median)
{
    const double *sorted = v->sorted;
    for (size_t up = v->count / 2, down = up; up - down < v->count;) {
        double below = down ? median - sorted[down - 1] : INFINITY,
               above = up < v->count ? sorted[up] - median : INFINITY;
        double nearest = below < above ? below : above;
        size_t low = down, high = up, lower = below < above;
        if (down > 1 && up + 1 < v->count && below != above && median - sorted[down - 2] != below &&
            sorted[up + 1] - median != above) { /* no tie: the usual case, kept free of hard branches */
            v->work[v->order[up - lower * (up - down + 1)]] = score_of(v, up - down, 1);
            down -= lower, up += !lower;
            continue;
        }
        while (down && median - sorted[down - 1] == nearest)
            down--;
        while (up < v->count && sorted[up] - median == nearest)
            up++;
        double score = score_of(v, high - low, up - high + low - down);
        give_score(v, down, low, score);
        give_score(v, high, up, score);
    }
}

/* Leaves in `work` each draw's part in the error of the mean, in units of `unit`, which keeps squares in range.
 * Returns the sum of their squares. */
static double find_moments(struct variable *v, double unit, struct mcv_summary *summary)
{
    double origin = summary->mean, shift = 0, variance = 0, parts = 0, weight_squares = 0, even = 1.0 / v->count;
#pragma omp simd reduction(+ : shift)
    for (size_t i = 0; i < v->count; i++) {
        double weight = v->weights ? v->weights[i] : 1;
        shift += weight > 0 ? weight * (v->values[i] - origin) : 0;
    }
    summary->mean = origin + (v->weights ? shift : shift / v->count);
    for (size_t i = 0; i < v->count; i++) {
        double weight = v->weights ? v->weights[i] : even;
        double deviation = weight > 0 ? (v->values[i] - summary->mean) * (1 / unit) : 0;
        v->work[i] = weight * deviation;
        variance += v->work[i] * deviation;
        parts += v->work[i] * v->work[i];
        weight_squares += weight * weight;
    }
    summary->sd = unit * sqrt(variance / (1 - weight_squares));
    return parts / (1 - weight_squares);
}

static int summarise_mean(struct variable *v, struct mcv_summary *summary, struct mcv_error *err)
{
    double median = v->weights ? weighted_quantile(v, 0.5) : plain_quantile(v, 0.5);
    double range = v->sorted[v->count - 1] - v->sorted[0], unit = isnormal(range) ? ldexp(1, ilogb(range)) : 1;
    struct mcv_mixing mixing = {NAN};
    summary->mean = isfinite(median) ? median : 0;
    double parts = find_moments(v, unit, summary);
    if (v->half_count && mcv_chains_mixing(v->work, v->halves, v->half_count, &mixing, err))
        return -1;
    summary->mcse = parts == 0 ? 0 : unit * sqrt(parts * v->count / mixing.effective_size);
    return 0;
}

static int summarise_mixing(struct variable *v, struct mcv_summary *summary, struct mcv_error *err)
{
    struct mcv_mixing mixing;
    tabulate_scores(v);
    score_ranks(v);
    if (mcv_chains_mixing(v->work, v->halves, v->half_count, &mixing, err))
        return -1;
    summary->bulk_size = mixing.effective_size;
    double median = plain_quantile(v, 0.5);
    if (isfinite(median))
        score_distances(v, median);
    summary->rhat = fmax(mixing.rhat, mcv_chains_rhat(v->work, v->halves, v->half_count));
    for (int upper = 0; upper < 2; upper++) {
        double limit = plain_quantile(v, upper ? 0.95 : 0.05);
#pragma omp simd
        for (size_t i = 0; i < v->count; i++)
            v->work[i] = v->values[i] <= limit ? 1 : 0;
        if (mcv_chains_mixing(v->work, v->halves, v->half_count, &mixing, err))
            return -1;
        summary->tail_size = fmin(summary->tail_size, mixing.effective_size);
    }
    double squares = 0;
    for (size_t i = 0; v->weights && i < v->count; i++)
        squares += v->weights[i] * v->weights[i];
    summary->bulk_size /= v->weights ? squares * v->count : 1;
    summary->tail_size /= v->weights ? squares * v->count : 1;
    return 0;
}

/* A chain may well miss a rare value. It is stuck if the others, in as many draws, change 20 times. */
static size_t find_stuck_chain(const struct variable *v, size_t chain_count)
{
    size_t changes = 0, longest = 0, stuck = 0;
    for (size_t c = 0; c < chain_count; c++) {
        size_t own = 0;
        for (size_t i = v->chains[c].first + 1; i < v->chains[c].first + v->chains[c].length; i++)
            own += v->values[i] != v->values[i - 1];
        if (!own && v->chains[c].length > longest)
            longest = v->chains[c].length, stuck = c + 1;
        changes += own;
    }
    return changes && (double)changes * longest >= 20.0 * (v->count - longest) ? stuck : 0;
}

static int summarise_variable(void *context, size_t index, int worker, struct mcv_error *err)
{
    const struct summarising *task = context;
    struct variable *v = &task->workers[worker];
    struct mcv_summary *summary = &task->summaries[index];
    if ((!v->halves && prepare(v, task->draws, err)) || load(v, task->draws, task->draws->variables[index], err))
        return -1;
    *summary = (struct mcv_summary){NAN, NAN, NAN, {0}, NAN, NAN, NAN, task->draws->count - v->count};
    mcv_sort(v->values, v->count, (struct mcv_ranked){v->sorted, v->order},
             (struct mcv_ranked){v->work, v->spare_order});
    for (size_t i = 0; i < task->level_count; i++)
        summary->quantiles[i] = !v->count ? NAN : (v->weights ? weighted_quantile : plain_quantile)(v, task->levels[i]);
    if (!v->count || (v->weights && isnan(*v->weights)))
        return 0;
    if (summarise_mean(v, summary, err) || (v->half_count && summarise_mixing(v, summary, err)))
        return -1;
    summary->stuck_chain = find_stuck_chain(v, task->draws->chain_count);
    if (summary->stuck_chain)
        summary->mcse = summary->bulk_size = summary->tail_size = NAN;
    return 0;
}

struct mcv_summary *mcv_summarise(const struct mcv_draws *draws, const double *levels, size_t level_count, int threads,
                                  struct mcv_error *err)
{
    struct summarising task = {draws, levels, level_count,
                               mcv_alloc(draws->variable_count, sizeof *task.summaries, err),
                               mcv_alloc(threads, sizeof *task.workers, err)};
    if (!task.summaries || !task.workers ||
        mcv_parallel_for(threads, draws->variable_count, summarise_variable, &task, err)) {
        free(task.summaries);
        task.summaries = NULL;
    }
    for (int i = 0; task.workers && i < threads; i++)
        mcv_pool_release(&task.workers[i].pool);
    free(task.workers);
    return task.summaries;
}
