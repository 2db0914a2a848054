#include <math.h>

#include "sample/diagnose.h"
#include "table/samples.h"

/* Below these effective sizes the diagnostics are themselves unreliable, and then the means are rough. */
enum { LEAST_SIZE = 100, GOOD_SIZE = 400 };

/* Kish's effective size. */
static double size_of_weights(const struct mcv_draws *draws)
{
    double largest = -INFINITY, sum = 0, squares = 0;
    for (size_t i = 0; i < draws->count; i++)
        largest = fmax(largest, draws->log_weights[i]);
    for (size_t i = 0; i < draws->count; i++) {
        double weight = exp(draws->log_weights[i] - largest);
        sum += weight;
        squares += weight * weight;
    }
    return sum > 0 ? sum * sum / squares : 0;
}

/* Few draws are not a fault, but few effective draws among many are. */
static bool too_few(double size, double wanted, const struct mcv_draws *draws)
{
    return size < wanted && size < draws->count / 10.0;
}

/* The usual 1.01, plus what chance adds in short chains and among many variables. */
static double rhat_limit(const struct mcv_draws *draws)
{
    double half_length = draws->count / 2.0 / draws->chain_count;
    return 1.01 + (4 + 2 * log10((double)draws->variable_count) + 4.0 / draws->chain_count) / half_length;
}

static double least_size(const struct mcv_summary *summary)
{
    return fmin(summary->bulk_size, summary->tail_size);
}

int mcv_summaries_check(const struct mcv_draws *draws, const struct mcv_summary *summaries, struct mcv_job *job,
                        struct mcv_error *err)
{
    double weight_size = draws->log_weights ? size_of_weights(draws) : INFINITY;
    if (too_few(weight_size, LEAST_SIZE, draws))
        return mcv_fail(err, MCV_UNTRUSTED, "the weights have collapsed: %zu draws are worth %.3g", draws->count,
                        weight_size);
    size_t apart = 0, slow = 0;
    for (size_t i = 0; i < draws->variable_count; i++) {
        if (mcv_samples_is_bookkeeping(draws->names[i]))
            continue;
        if (summaries[i].stuck_chain)
            return mcv_fail(err, MCV_UNTRUSTED, "chain %zu of %zu is stuck: %s never changes in it",
                            summaries[i].stuck_chain, draws->chain_count, draws->names[i]);
        if (summaries[i].rhat > summaries[apart].rhat || isnan(summaries[apart].rhat))
            apart = i;
        if (least_size(&summaries[i]) < least_size(&summaries[slow]) || isnan(least_size(&summaries[slow])))
            slow = i;
    }
    if (summaries[apart].rhat > rhat_limit(draws))
        return mcv_fail(err, MCV_UNTRUSTED, "%s: R-hat of %s is %.3f, above %.3f",
                        draws->chain_count > 1 ? "the chains disagree" : "the two halves of the draws disagree",
                        draws->names[apart], summaries[apart].rhat, rhat_limit(draws));
    double size = least_size(&summaries[slow]);
    if (too_few(size, LEAST_SIZE, draws))
        return mcv_fail(err, MCV_UNTRUSTED, "the chains mix too slowly: %zu draws of %s are worth %.0f", draws->count,
                        draws->names[slow], size);
    if (too_few(size, GOOD_SIZE, draws))
        mcv_note(job, MCV_NOTE_WARNING, "%zu draws of %s are worth only %.0f", draws->count, draws->names[slow], size);
    return 0;
}
