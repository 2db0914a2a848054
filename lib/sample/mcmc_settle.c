/* The end of warm-up: measures how fast the chain mixes, and chooses the length of its trajectories and its thinning.
 * Costs come from a model and never from a clock, so that a seed fixes the choices. */
#include <math.h>

#include "sample/autocov.h"
#include "sample/mcmc_chain.h"

enum { MOST_THINNING = 100, SHORTEST_TRACE = 50, LONGEST_TRACE = 4096, MOST_WATCHED = 256, SLOW_TIME = 3 };

/* The nanoseconds up to which thinning may raise the cost of a draw. */
#define DRAW_EFFORT 1e6
/* And up to which it hardly shows, beside writing and checking the draw. */
#define SLIGHT_EFFORT 2e4

/* Some coordinates and the log density, over the last draws. The latest comes first. */
struct traces {
    double *values;
    size_t count, length;
    double time, place_time; /* the longest autocorrelation time, in draws, and that of a coordinate */
    size_t slowest;          /* that coordinate's trace */
    double work, far_work;   /* of an iteration, and the part of that which goes to long trajectories */
    double steps;            /* of a trajectory */
};

static int measure_times(struct traces *traces, struct mcv_error *err)
{
    size_t length = traces->length;
    traces->time = 0;
    for (size_t i = 0; i < traces->count && length >= SHORTEST_TRACE; i++) {
        struct mcv_mixing mixing;
        if (mcv_chains_mixing(traces->values + i * length, &(struct mcv_span){0, length}, 1, &mixing, err))
            return -1;
        double time = length / mixing.effective_size;
        traces->place_time = traces->time; /* the log density comes last */
        if (time > traces->time && i + 1 < traces->count)
            traces->slowest = i;
        traces->time = fmax(traces->time, time);
    }
    return 0;
}

static int trace(struct mcv_chain *chain, struct traces *traces, size_t draws, uint64_t thin, struct mcv_job *job,
                 struct mcv_error *err)
{
    size_t watched = traces->count - 1, length = traces->length;
    double iterations = (double)(draws * thin);
    traces->work = traces->far_work = traces->steps = 0;
    for (size_t k = draws; k-- > 0;) {
        for (uint64_t repeat = 0; repeat < thin; repeat++) {
            double work;
            bool far = mcv_chain_flies_far(chain);
            if (mcv_chain_practise(chain, job, &work, err))
                return -1;
            traces->work += work / iterations;
            traces->far_work += far ? work / iterations : 0;
            traces->steps += (double)chain->trajectory.steps / iterations;
        }
        for (size_t i = 0; i <= watched && k < length; i++)
            traces->values[i * length + k] =
                i < watched ? chain->point.x[i * chain->target->size / watched] : chain->point.log_density;
    }
    return measure_times(traces, err);
}

/* How far the long trajectories of an unthinned trace carried its slowest coordinate, in squared distance for their
 * cost, over the same for the others. */
static double gain_of_far(const struct mcv_chain *chain, const struct traces *traces)
{
    const double *x = traces->values + traces->slowest * traces->length;
    size_t latest_is_far = !mcv_chain_flies_far(chain);
    double squares[2] = {0};
    for (size_t k = 0; k + 1 < traces->length; k++)
        squares[(k + latest_is_far) % 2] += (x[k] - x[k + 1]) * (x[k] - x[k + 1]);
    return squares[1] / traces->far_work / (squares[0] / (traces->work - traces->far_work));
}

/* On a thin, curved ridge a trajectory seems to turn back when it has only crossed the ridge, and the chain creeps
 * along at random. Trajectories that ignore turns follow it. They also reach its thin ends, which a short trace seldom
 * shows, so they are kept unless they clearly lose, as they do in a funnel. */
static int try_far(struct mcv_chain *chain, struct traces *traces, struct mcv_job *job, struct mcv_error *err)
{
    int depth = (int)lround(log2(traces->steps)) + 2;
    chain->uneven = traces->place_time > SLOW_TIME && chain->splits > chain->iterations / 100;
    for (; traces->place_time > SLOW_TIME && chain->far_depth < chain->max_depth; depth += 2) {
        struct traces before = *traces;
        int kept = chain->far_depth;
        chain->far_depth = MCV_MIN(depth, chain->max_depth);
        if (ldexp(traces->work / traces->steps, chain->far_depth + 1) > DRAW_EFFORT) {
            chain->far_depth = kept;
            break;
        }
        if (trace(chain, traces, traces->length, 1, job, err))
            return -1;
        if (!(gain_of_far(chain, traces) > (kept ? 0.4 : 0.2))) {
            chain->far_depth = kept;
            *traces = before;
            break;
        }
    }
    return 0;
}

/* Draws are to be worth a third of as many independent ones or more, and all that they can be if that is cheap. Where
 * the curvature varies, the tails mix more slowly than a short trace shows. */
static double wanted_thinning(const struct mcv_chain *chain, const struct traces *traces)
{
    double thin = (double)chain->thin, time = traces->time * (1 + 10 * traces->time / (double)traces->length);
    double needed = thin * time / (chain->uneven ? 1.2 : 2.5) + 0.3;
    double ample = fmin((chain->walks ? 3 : 1) * thin * traces->place_time + 1, SLIGHT_EFFORT / traces->work);
    return fmax(fmax(needed, traces->place_time > 1.25 ? ample : 1), thin);
}

/* A short run understates a long autocorrelation, so a slow chain is measured again once thinned. */
static int choose_thinning(struct mcv_chain *chain, struct traces *traces, struct mcv_job *job, struct mcv_error *err)
{
    double hopeless = (double)traces->length / 8, most = fmax(fmin(DRAW_EFFORT / traces->work, MOST_THINNING), 1);
    if (chain->walks && traces->time == 0 && traces->length >= SHORTEST_TRACE) /* it never moved */
        chain->thin = (uint64_t)most;
    if (chain->proposes && traces->time > hopeless)
        return 0; /* thinning would only blur that the user's proposal does not work */
    for (int round = 0; traces->time > 0; round++) {
        uint64_t before = chain->thin;
        chain->thin = (uint64_t)fmin(wanted_thinning(chain, traces), most);
        if (traces->time < 7 || round == 2 || chain->thin == before)
            break;
        if (chain->splits > traces->length / 50)
            chain->least_acceptance = 0.93; /* changing curvature may be why it is slow */
        if (trace(chain, traces, traces->length, chain->thin, job, err))
            return -1;
        if (traces->time > hopeless && 2.0 * (double)chain->thin > most) {
            chain->thin = 1; /* the bad news may as well come soon */
            break;
        }
    }
    return 0;
}

int mcv_chain_settle(struct mcv_chain *chain, struct mcv_job *job, struct mcv_error *err)
{
    const struct mcv_mcmc_options *options = chain->options;
    size_t left = options->warmup - chain->iterations;
    struct traces traces = {.count = MCV_MIN(chain->target->size, MOST_WATCHED) + 1,
                            .length = MCV_MIN(left, LONGEST_TRACE)};
    traces.values = mcv_pool_alloc(&chain->pool, traces.count, (traces.length + 1) * sizeof(double), err);
    if (!traces.values || trace(chain, &traces, left, 1, job, err))
        return -1;
    if (options->method != MCV_MCMC_AUTO)
        return 0;
    if (chain->flies && chain->target->smooth_count > 1 && try_far(chain, &traces, job, err))
        return -1;
    return options->thin ? 0 : choose_thinning(chain, &traces, job, err);
}
