/* Bayes' rule on histograms: P(class | responses) is proportional to P(class) times the product over filters of
 * P(response | class)^w (Konishi, Yuille, Coughlan and Zhu, 2003, for edges). Plain naive Bayes has every w at 1, and
 * counts twice what two filters both see; here the w are fitted to the training pixels. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "table/writer.h"
#include "vision/sample.h"

enum { PIXELS = 400000, FIT_STEPS = 300, FIT_BATCH = 2048 };

#define LEAST_EXPONENT 0.01F /* a filter below it is dropped */

static const char edge_filters[] =
    "gradient:5.6:chroma,gradient:2/4/8:texture,salience:1/2,salience:2:chroma,texture:2,"
    "coherence:3,tensor-min:4,separation:12,histogram:8";
static const char label_filters[] = "smooth:1/4/16:luma/red/blue,gradient:1/2/4/8:luma,gradient:2:chroma,"
                                    "laplacian:1/2/4,hessian-max:1/2/4,hessian-min:2,texture:2/4/8/16,coherence:4/12";

/* Rows of the table are levels, and lanes are classes; for edges, it holds the log of their ratio. */
static int add_histogram(struct mcv_lookup *lookup, const struct mcv_sample *sample, size_t filter,
                         struct mcv_error *err)
{
    struct mcv_term *term = mcv_lookup_add_term(lookup, 0, err);
    double(*counts)[MCV_LEVELS] = term ? mcv_alloc(MCV_UNLABELLED + 1, sizeof *counts, err) : NULL;
    if (!counts)
        return -1;
    term->filters[0] = filter;
    double all[MCV_LEVELS] = {0};
    for (size_t i = 0; i < sample->count; i++) {
        int level = sample->levels[filter * sample->count + i];
        for (int side = -1; side <= 1; side++) { /* smoothed by 1 2 1 */
            int bin = MCV_MIN(MCV_MAX(level + side, 0), MCV_LEVELS - 1);
            counts[sample->truth[i]][bin] += side ? 0.25 : 0.5;
            all[bin] += (side ? 0.25 : 0.5) / (double)sample->count;
        }
    }
    for (int k = 0; k < sample->classes; k++) {
        /* Each class gets a little of all the others, so that no response is impossible. */
        double size = sample->share[k] * (double)sample->count, spread = 1e-3 * size + 1, sum = 0;
        for (int level = 0; level < MCV_LEVELS; level++)
            sum += counts[k][level] += spread * (all[level] + 1e-3);
        for (int level = 0; level < MCV_LEVELS; level++) {
            float logarithm = (float)log(counts[k][level] / sum);
            if (lookup->outputs == 1)
                term->table[level] += k ? logarithm : -logarithm;
            else
                term->table[level * mcv_lanes(lookup->outputs) + k] = logarithm;
        }
    }
    free(counts);
    return 0;
}

static void set_bias(struct mcv_lookup *lookup, const double *shares)
{
    for (int k = 0; k < lookup->outputs; k++)
        lookup->bias[k] =
            (float)log(lookup->outputs == 1 ? (shares[1] + 1e-9) / (shares[0] + 1e-9) : shares[k] + 1e-30);
}

/* Adds one pixel's part of the gradient of the log likelihood. */
static void add_slopes(const struct mcv_lookup *lookup, const struct mcv_sample *sample, size_t pixel, double *slopes)
{
    int outputs = lookup->outputs, lanes = mcv_lanes(outputs), truth = sample->truth[pixel];
    float errors[MCV_MAX_CLASSES], best = outputs == 1 ? 0 : -INFINITY;
    memcpy(errors, lookup->bias, outputs * sizeof *errors);
    for (size_t f = 0; f < lookup->term_count; f++)
        for (int k = 0; k < outputs; k++)
            errors[k] += lookup->inputs[f].importance *
                         lookup->terms[f].table[sample->levels[f * sample->count + pixel] * lanes + k];
    for (int k = 0; k < outputs; k++)
        best = MCV_MAX(best, errors[k]);
    float sum = outputs == 1 ? expf(-best) : 0;
    for (int k = 0; k < outputs; k++)
        sum += errors[k] = expf(errors[k] - best);
    for (int k = 0; k < outputs; k++)
        errors[k] = (float)(truth == (outputs == 1 ? 1 : k)) - errors[k] / sum;
    for (size_t f = 0; f < lookup->term_count; f++)
        for (int k = 0; k < outputs; k++)
            slopes[f] += errors[k] * lookup->terms[f].table[sample->levels[f * sample->count + pixel] * lanes + k];
}

/* Stochastic ascent with steps scaled by their recent size. The likelihood is concave in the exponents. */
static void fit_exponents(struct mcv_lookup *lookup, const struct mcv_sample *sample)
{
    double momenta[MCV_MAX_FILTERS] = {0}, sizes[MCV_MAX_FILTERS] = {0};
    size_t count = lookup->term_count, next = 0;
    for (size_t f = 0; f < count; f++)
        lookup->inputs[f].importance = 1 / sqrtf((float)count);
    for (int step = 0; step < FIT_STEPS; step++) {
        double slopes[MCV_MAX_FILTERS] = {0}, rate = 0.04 * (FIT_STEPS - step) / FIT_STEPS;
        for (size_t i = 0; i < MCV_MIN(sample->count / 8, FIT_BATCH); i++, next = (next + 1) % sample->count)
            if (sample->truth[next] != MCV_UNLABELLED)
                add_slopes(lookup, sample, next, slopes);
        for (size_t f = 0; f < count; f++) {
            momenta[f] += 0.2 * (slopes[f] - momenta[f]);
            sizes[f] += fmax(0.05, 1.0 / (step + 1)) * (slopes[f] * slopes[f] - sizes[f]);
            double exponent = lookup->inputs[f].importance + rate * momenta[f] / sqrt(sizes[f] + 1e-6);
            lookup->inputs[f].importance = (float)fmin(fmax(exponent, 0), 1);
        }
    }
}

static void apply_exponents(struct mcv_lookup *lookup)
{
    size_t kept = 0;
    for (size_t f = 0; f < lookup->term_count; f++) {
        float *exponent = &lookup->inputs[f].importance;
        if (*exponent < LEAST_EXPONENT && (kept || f + 1 < lookup->term_count))
            continue;
        *exponent = fmaxf(*exponent, LEAST_EXPONENT);
        for (int i = 0; i < MCV_LEVELS * mcv_lanes(lookup->outputs); i++)
            lookup->terms[f].table[i] *= *exponent;
        lookup->terms[kept++] = lookup->terms[f];
    }
    lookup->term_count = kept;
}

static int learn(struct mcv_lookup *lookup, const struct mcv_sample *sample, struct mcv_error *err)
{
    for (size_t f = 0; f < lookup->filters.count; f++)
        if (add_histogram(lookup, sample, f, err))
            return -1;
    set_bias(lookup, sample->share);
    fit_exponents(lookup, sample);
    apply_exponents(lookup);
    set_bias(lookup, sample->prior);
    return 0;
}

static int train(struct mcv_job *job, const struct mcv_model *model, const struct mcv_dataset *data,
                 const struct mcv_training *settings, struct mcv_text *weights, struct mcv_error *err)
{
    if (settings->from)
        return mcv_fail(err, MCV_BAD_USAGE, "--method hist learns from nothing; boost can start --from a hist model");
    struct mcv_lookup *lookup = mcv_alloc(1, sizeof *lookup, err);
    if (!lookup)
        return -1;
    struct mcv_sample sample = {0};
    bool edges = model->task == MCV_EDGES;
    lookup->outputs = mcv_model_outputs(model);
    lookup->blur = edges ? 1 : 0;
    bool failed =
        mcv_choose_filters(lookup, &model->view, settings->filters, edges ? edge_filters : label_filters, err) ||
        mcv_sample_draw(&sample, job, data, lookup, PIXELS, err) || learn(lookup, &sample, err);
    if (!failed)
        mcv_lookup_encode(lookup, weights);
    mcv_pool_release(&sample.pool);
    mcv_lookup_free(lookup);
    return failed ? -1 : 0;
}

static void dump_table(const struct mcv_lookup *lookup, const struct mcv_term *term, int output, const char *class,
                       struct mcv_text *rows)
{
    const struct mcv_input *input = &lookup->inputs[term->filters[0]];
    for (int level = 0; level < MCV_LEVELS; level++) {
        mcv_cell_text(rows, lookup->filters.items[term->filters[0]].name);
        mcv_cell_number(rows, input->importance, 4);
        mcv_cell_text(rows, class);
        mcv_cell_number(rows, mcv_level_start(input->levels, level), 4);
        mcv_cell_number(rows, exp((double)term->table[level * mcv_lanes(lookup->outputs) + output] / input->importance),
                        4);
        mcv_cell_number(
            rows, lookup->outputs > 1 ? exp((double)lookup->bias[output]) : 1 / (1 + exp(-(double)lookup->bias[0])), 4);
        mcv_row_end(rows);
    }
}

static void dump(const void *predictor, const struct mcv_model *model, struct mcv_text *rows)
{
    const struct mcv_lookup *lookup = predictor;
    bool edges = model->task == MCV_EDGES;
    mcv_text_printf(rows, "filter\texponent\tclass\tresponse\t%s\tprior\n", edges ? "likelihood_ratio" : "likelihood");
    for (size_t t = 0; t < lookup->term_count; t++)
        for (int k = 0; k < lookup->outputs && !lookup->terms[t].depth; k++)
            if (!model->absent[k])
                dump_table(lookup, &lookup->terms[t], k, edges ? "edge" : model->classes.names[k], rows);
}

const struct mcv_learner mcv_hist_learner = {
    "hist", train, mcv_lookup_load, mcv_lookup_free, mcv_lookup_scratch_size, mcv_lookup_predict, dump,
};
