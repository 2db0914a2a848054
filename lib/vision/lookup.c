#include "vision/lookup.h"

#include <math.h>
#include <stdlib.h>

#include "vision/bank.h"
#include "vision/bytes.h"

enum { MAX_BLUR = 16 };

double mcv_level_start(struct mcv_levels levels, int level)
{
    double root = levels.low + level / (double)levels.gain;
    return root * fabs(root);
}

struct mcv_term *mcv_lookup_add_term(struct mcv_lookup *lookup, int depth, struct mcv_error *err)
{
    struct mcv_term term = {depth};
    term.table = mcv_pool_alloc(&lookup->pool, mcv_term_rows(&term) * mcv_lanes(lookup->outputs), sizeof(float), err);
    if (!term.table || MCV_RESERVE(lookup->terms, lookup->term_capacity, lookup->term_count + 1, err))
        return NULL;
    lookup->terms[lookup->term_count] = term;
    return &lookup->terms[lookup->term_count++];
}

void mcv_lookup_free(void *predictor)
{
    struct mcv_lookup *lookup = predictor;
    if (!lookup)
        return;
    mcv_pool_release(&lookup->pool);
    free(lookup->filters.items);
    free(lookup->terms);
    free(lookup);
}

static void encode_term(const struct mcv_term *term, int outputs, const uint32_t *numbers, struct mcv_text *weights)
{
    mcv_put_u32(weights, term->depth);
    for (int i = 0; i < MCV_MAX(term->depth, 1); i++) {
        mcv_put_u32(weights, numbers[term->filters[i]]);
        mcv_put_u32(weights, term->thresholds[i]);
    }
    for (size_t row = 0; row < mcv_term_rows(term); row++)
        mcv_put_floats(weights, term->table + row * mcv_lanes(outputs), outputs);
}

void mcv_lookup_encode(const struct mcv_lookup *lookup, struct mcv_text *weights)
{
    bool used[MCV_MAX_FILTERS] = {0};
    uint32_t numbers[MCV_MAX_FILTERS] = {0}, count = 0;
    for (size_t t = 0; t < lookup->term_count; t++)
        for (int i = 0; i < MCV_MAX(lookup->terms[t].depth, 1); i++)
            used[lookup->terms[t].filters[i]] = true;
    for (size_t f = 0; f < lookup->filters.count; count += used[f++])
        numbers[f] = count;
    mcv_put_floats(weights, &lookup->blur, 1);
    mcv_put_floats(weights, lookup->bias, lookup->outputs);
    mcv_put_u32(weights, count);
    for (size_t f = 0; f < lookup->filters.count; f++)
        if (used[f]) {
            const struct mcv_input *input = &lookup->inputs[f];
            mcv_put_string(weights, lookup->filters.items[f].name);
            mcv_put_floats(weights, (float[]){input->levels.low, input->levels.gain, input->importance}, 3);
        }
    mcv_put_u32(weights, lookup->term_count);
    for (size_t t = 0; t < lookup->term_count; t++)
        encode_term(&lookup->terms[t], lookup->outputs, numbers, weights);
}

static int decode_filters(struct mcv_lookup *lookup, struct mcv_cursor *cursor, struct mcv_error *err)
{
    uint32_t count = mcv_get_u32(cursor, MCV_MAX_FILTERS);
    for (uint32_t f = 0; f < count && !cursor->bad; f++) {
        char name[MCV_FILTER_NAME_SIZE];
        float numbers[3];
        mcv_get_string(cursor, name, sizeof name);
        mcv_get_floats(cursor, numbers, MCV_COUNT(numbers));
        lookup->inputs[f] = (struct mcv_input){{numbers[0], numbers[1]}, numbers[2]};
        if (!cursor->bad && mcv_filters_add(&lookup->filters, name, err))
            return err->status == MCV_BAD_USAGE
                       ? mcv_fail(err, MCV_BAD_INPUT, "the model's filter '%s' is newer than this release", name)
                       : -1;
        cursor->bad |= lookup->filters.count != f + 1;
    }
    cursor->bad |= !count;
    return 0;
}

static int decode(struct mcv_lookup *lookup, struct mcv_cursor *cursor, struct mcv_error *err)
{
    mcv_get_floats(cursor, &lookup->blur, 1);
    mcv_get_floats(cursor, lookup->bias, lookup->outputs);
    if (decode_filters(lookup, cursor, err))
        return -1;
    for (uint32_t left = mcv_get_u32(cursor, MCV_MAX_TERMS); left && !cursor->bad; left--) {
        struct mcv_term *term = mcv_lookup_add_term(lookup, (int)mcv_get_u32(cursor, MCV_MAX_DEPTH), err);
        if (!term)
            return -1;
        for (int i = 0; i < MCV_MAX(term->depth, 1); i++) {
            term->filters[i] = mcv_get_u32(cursor, lookup->filters.count - 1);
            term->thresholds[i] = mcv_get_u32(cursor, MCV_LEVELS - 1);
        }
        for (size_t row = 0; row < mcv_term_rows(term); row++)
            mcv_get_floats(cursor, term->table + row * mcv_lanes(lookup->outputs), lookup->outputs);
    }
    if (cursor->bad || cursor->left || lookup->blur < 0 || lookup->blur > MAX_BLUR)
        return mcv_fail(err, MCV_BAD_INPUT, "the model is damaged");
    return 0;
}

void *mcv_lookup_load(const struct mcv_model *model, struct mcv_reach *reach, struct mcv_error *err)
{
    struct mcv_lookup *lookup = mcv_alloc(1, sizeof *lookup, err);
    if (!lookup)
        return NULL;
    lookup->outputs = mcv_model_outputs(model);
    if (decode(lookup, &(struct mcv_cursor){model->weights, model->weights_size}, err)) {
        mcv_lookup_free(lookup);
        return NULL;
    }
    *reach = (struct mcv_reach){mcv_filters_margin(&lookup->filters) + mcv_gaussian_radius(lookup->blur), 1, 1};
    return lookup;
}

/* Levels lie in one plane for each filter, with no gaps between rows. */
static size_t level_pitch(int width, int height)
{
    return (mcv_round_up((size_t)width * height, MCV_BLOCK) + MCV_BLOCK) | MCV_ALIGNMENT;
}

size_t mcv_lookup_scratch_size(const void *predictor, int width, int height, int threads)
{
    (void)threads;
    const struct mcv_lookup *lookup = predictor;
    return lookup->filters.count * level_pitch(width, height) + mcv_bank_scratch_size(&lookup->filters, width, height);
}

static void blur_scores(const struct mcv_bank *bank, float *scores, float scale)
{
    struct mcv_grid grid = bank->grid;
    for (int y = 0; y < grid.height; y++)
        memcpy(bank->part + y * grid.pitch, scores + (size_t)y * grid.width, grid.width * sizeof *scores);
    mcv_bank_blur(bank, bank->result, bank->part, scale);
    for (int y = 0; y < grid.height; y++)
        memcpy(scores + (size_t)y * grid.width, bank->result + y * grid.pitch, grid.width * sizeof *scores);
}

void mcv_lookup_predict(const void *predictor, const struct mcv_picture *picture, float *scores, void *scratch,
                        int threads)
{
    (void)threads;
    const struct mcv_lookup *lookup = predictor;
    const struct mcv_lookup_kernels *kernels = MCV_KERNELS(mcv_lookup_kernels);
    size_t pixels = (size_t)picture->width * picture->height, pitch = level_pitch(picture->width, picture->height);
    uint8_t *levels = scratch;
    struct mcv_bank bank;
    mcv_bank_start(&bank, &lookup->filters, picture, levels + lookup->filters.count * pitch);
    for (size_t f = 0; f < lookup->filters.count; f++) {
        const float *response = mcv_bank_apply(&bank, &lookup->filters.items[f]);
        for (int y = 0; y < picture->height; y++)
            kernels->quantise(levels + f * pitch + (size_t)y * picture->width, response + y * bank.grid.pitch,
                              picture->width, lookup->inputs[f].levels);
    }
    for (int k = 0; k < lookup->outputs; k++)
        for (size_t i = 0; i < pixels; i++)
            scores[k * pixels + i] = lookup->bias[k];
    kernels->add_terms(scores, lookup->outputs, pixels, levels, pitch, lookup->terms, lookup->term_count);
    for (int k = 0; k < lookup->outputs && lookup->blur > 0; k++)
        blur_scores(&bank, scores + k * pixels, lookup->blur);
}
