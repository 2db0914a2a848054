/* AdaBoost for many classes with confidence-rated trees (Schapire and Singer, 1999), in the logistic form of Collins,
 * Schapire and Singer (2002), which wrong labels upset less.
 *
 * The pair of a pixel and a class weighs 1 - p if the class is true and p if not, where p is its probability so far.
 * W+ and W- sum the true and the false pairs in a leaf. A tree's tests are chosen to make the sum of
 * (sqrt W+ - sqrt W-)^2 greatest, and a leaf adds a share of ln(W+ / W-) / 2 to the class's score. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "table/writer.h"
#include "vision/sample.h"

enum { PIXELS = 800000, ROUNDS = 300, DEPTH = 7, SEARCH_PIXELS = 1 << 16, CANDIDATES = 16, CHOOSING = 0xb001 };
enum { FEW_PIXELS = 1 << 13 }; /* which take less time than threads do to meet */

#define STEP 0.3F
#define SMOOTHING 10.0F /* the weight of both kinds that every leaf starts with */

static const char edge_filters[] =
    "smooth:2,gradient:1.4/2.8/5.6:luma/chroma,gradient:2/4/8:texture,salience:1/2/4,"
    "salience:2:chroma,crest:1/1.4,laplacian:1.4/2.8,hessian-max:1.4,hessian-min:1.4,texture:2/4/8/16/32,"
    "tensor-min:3/12:luma,coherence:3/6:luma,deviation:8/24:luma,deviation:16:chroma,separation:3/6,"
    "separation:12:luma,histogram:4/16,histogram:16:red/blue/texture";
static const char label_filters[] =
    "smooth:1/4/16:luma/red/blue,smooth:0.5/2/8,gradient:1/2/4/8:luma,gradient:2/8:chroma,laplacian:1/2/4/8,"
    "hessian-max:1/2/4/8,hessian-min:1/2/4/8,texture:2/4/8/16/32,derivative:4/16:90,derivative:16:90:blue/texture,"
    "deviation:4/16:luma,tensor-min:4/12:luma,coherence:4/12:luma,gabor:1/2:0/45/90/135";

struct booster {
    struct mcv_job *job;
    const struct mcv_lookup_kernels *kernels;
    struct mcv_lookup *lookup;
    struct mcv_sample sample;
    int width; /* W+ for each output, then W- */
    float class_weights[MCV_UNLABELLED + 1];
    float *scores, *probabilities;

    /* The pixels on which this round's tests are chosen. */
    size_t first, count;
    float *weights;
    uint8_t *leaves;
    int depth;
    float *histograms; /* one for each worker */
    struct candidate {
        size_t filter;
        int threshold;
        float gain;
    } candidates[CANDIDATES];
};

/* The parent's terms become ours, with its classes matched by name. */
static int inherit(struct mcv_lookup *lookup, const struct mcv_model *model, const struct mcv_model *parent,
                   struct mcv_error *err)
{
    if (parent->learner->load != mcv_lookup_load)
        return mcv_fail(err, MCV_BAD_USAGE, "--method boost starts only --from a hist or boost model");
    const struct mcv_lookup *old = parent->predictor;
    for (size_t f = 0; f < old->filters.count; f++) {
        if (mcv_filters_add(&lookup->filters, old->filters.items[f].name, err))
            return -1;
        lookup->inputs[f].levels = old->inputs[f].levels;
    }
    for (const struct mcv_term *from = old->terms; from < old->terms + old->term_count; from++) {
        struct mcv_term *term = mcv_lookup_add_term(lookup, from->depth, err);
        if (!term)
            return -1;
        memcpy(term->filters, from->filters, sizeof term->filters);
        memcpy(term->thresholds, from->thresholds, sizeof term->thresholds);
        for (int k = 0; k < lookup->outputs; k++) {
            int same = model->task == MCV_EDGES ? 0 : mcv_classes_find(&parent->classes, model->classes.names[k]);
            for (size_t row = 0; row < mcv_term_rows(term) && same >= 0 && !parent->absent[same]; row++) {
                const float *entries = from->table + row * mcv_lanes(old->outputs);
                float mean = 0; /* taken off, so that a new class at 0 starts level with the rest */
                for (int i = 0; i < old->outputs && old->outputs > 1; i++)
                    mean += entries[i] / (float)old->outputs;
                term->table[row * mcv_lanes(lookup->outputs) + k] = entries[same] - mean;
            }
        }
    }
    return 0;
}

/* A class counts as its size to the power 3/4, which keeps rare ones in play. */
static void weigh_classes(struct booster *booster)
{
    const struct mcv_sample *sample = &booster->sample;
    struct mcv_lookup *lookup = booster->lookup;
    double sizes[MCV_MAX_CLASSES] = {0}, sum = 0;
    for (int k = 0; k < sample->classes; k++)
        sum += sizes[k] = pow(sample->prior[k], 0.75);
    for (int k = 0; k < sample->classes; k++)
        booster->class_weights[k] = sample->share[k] > 0 ? (float)(sizes[k] / sum / sample->share[k]) : 0;
    for (int k = 0; k < lookup->outputs; k++)
        lookup->bias[k] = (float)log(lookup->outputs == 1 ? (sizes[1] + 1e-9) / (sizes[0] + 1e-9) : sizes[k] + 1e-9);
}

static size_t histogram_size(const struct booster *booster, int depth)
{
    return ((size_t)MCV_LEVELS << depth) * booster->width;
}

static int prepare(struct booster *booster, struct mcv_error *err)
{
    struct mcv_sample *sample = &booster->sample;
    const struct mcv_lookup *lookup = booster->lookup;
    size_t outputs = lookup->outputs;
    booster->width = outputs == 1 ? 2 : (int)mcv_round_up(2 * outputs, MCV_LANE_GROUP);
    booster->count = MCV_MIN(sample->count, SEARCH_PIXELS);
    booster->scores = mcv_pool_alloc(&sample->pool, sample->count, outputs * sizeof(float), err);
    booster->probabilities = mcv_pool_alloc(&sample->pool, sample->count, outputs * sizeof(float), err);
    booster->weights = mcv_pool_alloc(&sample->pool, booster->count, booster->width * sizeof(float), err);
    booster->leaves = mcv_pool_alloc(&sample->pool, sample->count, 1, err);
    booster->histograms = mcv_pool_alloc(&sample->pool, MCV_MIN(booster->job->threads, CANDIDATES),
                                         histogram_size(booster, DEPTH - 1) * sizeof(float), err);
    if (!booster->scores || !booster->probabilities || !booster->weights || !booster->leaves || !booster->histograms)
        return -1;
    weigh_classes(booster);
    for (size_t i = 0; i < outputs * sample->count; i++)
        booster->scores[i] = lookup->bias[i / sample->count];
    booster->kernels->add_terms(booster->scores, lookup->outputs, sample->count, sample->levels, sample->count,
                                lookup->terms, lookup->term_count);
    return 0;
}

/* Adds the weights of one pixel's pairs to a cell of W+ and W-. */
static inline void add_pairs(const struct booster *booster, size_t pixel, float *cell)
{
    int outputs = booster->lookup->outputs, truth = booster->sample.truth[pixel];
    float weight = booster->class_weights[truth];
    for (int k = 0; k < outputs; k++) {
        float probability = booster->probabilities[k * booster->sample.count + pixel];
        float yes = (float)(truth == k + (outputs == 1));
        cell[k] += weight * yes * (1 - probability);
        cell[booster->width / 2 + k] += weight * (1 - yes) * probability;
    }
}

static int try_candidate(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)err;
    struct booster *booster = context;
    struct candidate *candidate = &booster->candidates[block];
    const uint8_t *levels = booster->sample.levels + candidate->filter * booster->sample.count;
    float *histogram = booster->histograms + worker * histogram_size(booster, DEPTH - 1), gains[MCV_LEVELS] = {0};
    memset(histogram, 0, histogram_size(booster, booster->depth) * sizeof *histogram);
    booster->kernels->tally(histogram, booster->leaves + booster->first, levels + booster->first, booster->weights,
                            booster->width, booster->count);
    for (int leaf = 0; leaf < 1 << booster->depth; leaf++)
        booster->kernels->add_gains(gains, histogram + leaf * histogram_size(booster, 0), booster->width, SMOOTHING);
    candidate->threshold = MCV_LEVELS - 1; /* which splits nothing */
    for (int level = 0; level < MCV_LEVELS; level++)
        if (gains[level] > gains[candidate->threshold])
            candidate->threshold = level;
    candidate->gain = gains[candidate->threshold] - gains[MCV_LEVELS - 1];
    return 0;
}

static void split_leaves(uint8_t *restrict leaves, const uint8_t *restrict levels, size_t count, uint8_t threshold,
                         uint8_t bit)
{
    for (size_t start = 0; start < count; start += MCV_BLOCK)
        for (size_t i = 0; i < MCV_BLOCK; i++)
            leaves[start + i] |= levels[start + i] > threshold ? bit : 0;
}

/* The best test among a few filters drawn at random, which is quicker than trying all and overfits less. */
static int add_test(struct booster *booster, struct mcv_term *term, struct mcv_rng *rng, struct mcv_error *err)
{
    const struct mcv_sample *sample = &booster->sample;
    size_t filters = booster->lookup->filters.count, count = MCV_MIN(filters, CANDIDATES);
    for (size_t f = 0, chosen = 0; chosen < count; f++)
        if (mcv_rng_below(rng, filters - f) < count - chosen)
            booster->candidates[chosen++].filter = f;
    int threads = booster->count < FEW_PIXELS ? 1 : booster->job->threads;
    if (mcv_parallel_for(threads, count, try_candidate, booster, err))
        return -1;
    const struct candidate *best = booster->candidates;
    for (size_t i = 1; i < count; i++)
        if (booster->candidates[i].gain > best->gain)
            best = &booster->candidates[i];
    term->filters[booster->depth] = best->filter;
    term->thresholds[booster->depth] = best->threshold;
    booster->lookup->inputs[best->filter].importance += best->gain;
    split_leaves(booster->leaves, sample->levels + best->filter * sample->count, sample->count, best->threshold,
                 1 << booster->depth);
    return 0;
}

/* The confidences come from all pixels, not only those that chose the tests. */
static void rate_leaves(struct booster *booster, struct mcv_term *term)
{
    int outputs = booster->lookup->outputs, lanes = mcv_lanes(outputs), width = booster->width;
    size_t count = booster->sample.count;
    float *cells = memset(booster->histograms, 0, mcv_term_rows(term) * width * sizeof *cells);
    for (size_t i = 0; i < count; i++)
        add_pairs(booster, i, cells + booster->leaves[i] * width);
    for (int k = 0; k < outputs; k++) {
        for (size_t leaf = 0; leaf < mcv_term_rows(term); leaf++) {
            const float *cell = cells + leaf * width;
            term->table[leaf * lanes + k] = STEP / 2 * logf((cell[k] + SMOOTHING) / (cell[width / 2 + k] + SMOOTHING));
        }
        for (size_t i = 0; i < count; i++)
            booster->scores[k * count + i] += term->table[booster->leaves[i] * lanes + k];
    }
}

static int add_tree(struct booster *booster, int round, struct mcv_error *err)
{
    size_t count = booster->sample.count;
    struct mcv_term *term = mcv_lookup_add_term(booster->lookup, DEPTH, err);
    if (!term)
        return -1;
    struct mcv_rng rng;
    mcv_rng_init(&rng, booster->job->seed, CHOOSING, round, 0);
    booster->first = mcv_rng_below(&rng, count - booster->count + 1);
    booster->kernels->probabilities(booster->probabilities, booster->scores, booster->lookup->outputs, count);
    memset(booster->weights, 0, booster->count * booster->width * sizeof(float));
    for (size_t i = 0; i < booster->count; i++)
        add_pairs(booster, booster->first + i, booster->weights + i * booster->width);
    memset(booster->leaves, 0, count);
    for (booster->depth = 0; booster->depth < DEPTH; booster->depth++)
        if (add_test(booster, term, &rng, err))
            return -1;
    rate_leaves(booster, term);
    return 0;
}

static int learn(struct booster *booster, const struct mcv_model *model, const struct mcv_dataset *data,
                 const struct mcv_training *settings, struct mcv_error *err)
{
    struct mcv_lookup *lookup = booster->lookup;
    bool edges = model->task == MCV_EDGES;
    lookup->outputs = mcv_model_outputs(model);
    lookup->blur = edges ? 1 : 0;
    if (settings->from && inherit(lookup, model, settings->from, err))
        return -1;
    if ((!settings->from || settings->filters || settings->from->learner != model->learner) &&
        mcv_choose_filters(lookup, &model->view, settings->filters, edges ? edge_filters : label_filters, err))
        return -1;
    if (mcv_sample_draw(&booster->sample, booster->job, data, lookup, PIXELS, err) || prepare(booster, err))
        return -1;
    int rounds = settings->rounds ? settings->rounds : ROUNDS;
    for (int round = 0; round < rounds; round++) {
        if (add_tree(booster, round, err))
            return -1;
        mcv_progress(booster->job, "rounds", round + 1, rounds);
    }
    return 0;
}

static int train(struct mcv_job *job, const struct mcv_model *model, const struct mcv_dataset *data,
                 const struct mcv_training *settings, struct mcv_text *weights, struct mcv_error *err)
{
    struct booster booster = {job, MCV_KERNELS(mcv_lookup_kernels), mcv_alloc(1, sizeof *booster.lookup, err)};
    int result = booster.lookup ? learn(&booster, model, data, settings, err) : -1;
    if (!result)
        mcv_lookup_encode(booster.lookup, weights);
    mcv_pool_release(&booster.sample.pool);
    mcv_lookup_free(booster.lookup);
    return result;
}

struct use {
    size_t filter, tests;
    double importance;
};

static int compare_uses(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    if (a->importance != b->importance)
        return a->importance < b->importance ? 1 : -1;
    return (a->filter > b->filter) - (a->filter < b->filter);
}

static void dump(const void *predictor, const struct mcv_model *model, struct mcv_text *rows)
{
    (void)model;
    const struct mcv_lookup *lookup = predictor;
    struct use uses[MCV_MAX_FILTERS] = {0};
    double total = 1e-30;
    for (size_t f = 0; f < lookup->filters.count; f++) {
        uses[f] = (struct use){f, 0, lookup->inputs[f].importance};
        total += uses[f].importance;
    }
    for (size_t t = 0; t < lookup->term_count; t++)
        for (int i = 0; i < lookup->terms[t].depth; i++)
            uses[lookup->terms[t].filters[i]].tests++;
    qsort(uses, lookup->filters.count, sizeof *uses, compare_uses);
    mcv_text_string(rows, "filter\ttests\timportance\n");
    for (size_t f = 0; f < lookup->filters.count; f++) {
        mcv_cell_text(rows, lookup->filters.items[uses[f].filter].name);
        mcv_cell_number(rows, (double)uses[f].tests, 0);
        mcv_cell_number(rows, uses[f].importance / total, 4);
        mcv_row_end(rows);
    }
}

const struct mcv_learner mcv_boost_learner = {
    "boost", train, mcv_lookup_load, mcv_lookup_free, mcv_lookup_scratch_size, mcv_lookup_predict, dump,
};
