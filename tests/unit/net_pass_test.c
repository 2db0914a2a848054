#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "support.h"
#include "vision/net_batch.h"
#include "vision/net_matrix.h"
#include "vision/net_winograd_kernel.h"

static struct mcv_pool pool;
static struct mcv_rng rng;

static void start(void)
{
    mcv_rng_init(&rng, 1, 0, 0, 0);
}

static void finish(void)
{
    mcv_pool_release(&pool);
}

static void fill_normal(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)mcv_rng_normal(&rng);
}

static float *floats(size_t count)
{
    float *values = mcv_pool_alloc(&pool, count, sizeof *values, &err);
    assert_made(values);
    return values;
}

static float *normals(size_t count)
{
    float *values = floats(count);
    fill_normal(values, count);
    return values;
}

static struct mcv_tensor normal_tensor(int width, int height, int channels)
{
    return (struct mcv_tensor){normals((size_t)width * height * channels), width, height, channels};
}

/* The definitions, term by term: adds the convolution to `output`, and its gradient in the weights to `gradient`. */
static void convolve_slowly(const struct mcv_tensor *input, const float *weights, const struct mcv_tensor *slope,
                            float *output, float *gradient)
{
    int inputs = input->channels, outputs = slope->channels;
    for (int pixel = 0; pixel < input->width * input->height; pixel++)
        for (int tap = 0; tap < 9; tap++) {
            int x = pixel % input->width + tap % 3 - 1, y = pixel / input->width + tap / 3 - 1;
            if (x < 0 || y < 0 || x >= input->width || y >= input->height)
                continue;
            for (int pair = 0; pair < inputs * outputs; pair++) {
                float value = mcv_tensor_at(input, x, y)[pair / outputs];
                int out = pixel * outputs + pair % outputs, weight = tap * inputs * outputs + pair;
                output[out] += value * weights[weight];
                gradient[weight] += value * slope->data[out];
            }
        }
}

static float largest_gap(const float *a, const float *b, size_t count)
{
    float largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = isnan(a[i] - b[i]) ? INFINITY : fmaxf(largest, fabsf(a[i] - b[i]));
    return largest;
}

START_TEST(convolutions_match_their_definition_on_every_instruction_set)
{
    static const int cases[][4] = {{1, 1, 16, 16}, {23, 21, 16, 32}, {9, 10, 32, 48}, {32, 3, 16, 16}};
    const int width = cases[_i][0], height = cases[_i][1], inputs = cases[_i][2], outputs = cases[_i][3];
    const size_t pairs = (size_t)inputs * outputs, size = (size_t)width * height * outputs;
    struct mcv_tensor input = normal_tensor(width, height, inputs), slope = normal_tensor(width, height, outputs);
    float *weights = normals(9 * pairs), *bias = normals(outputs), *addend = normals(size);
    float *expected = floats(size), *expected_gradient = floats(9 * pairs);
    convolve_slowly(&input, weights, &slope, expected, expected_gradient);
    for (size_t i = 0; i < size; i++)
        expected[i] = fmaxf(0, expected[i] + bias[i % outputs] + addend[i]);

    for (int isa = 0; isa <= MCV_ISA_AVX512 && isa <= (int)mcv_isa(); isa++) {
        const struct mcv_winograd_kernels *kernels = MCV_KERNELS_FOR(mcv_winograd_kernels, isa);
        struct mcv_tensor output = normal_tensor(width, height, outputs);
        float *filters = floats(MCV_WINOGRAD_POINTS * mcv_winograd_filter_plane(pairs));
        float *scratch = floats(mcv_winograd_scratch(outputs)), *gradient = normals(9 * pairs);
        kernels->transform_filters(weights, pairs, filters);
        kernels->convolve(&(struct mcv_convolution){&input, &output, filters, bias, addend, true}, scratch);
        kernels->weight_gradient(&input, &slope, gradient, scratch);
        ck_assert_float_lt(largest_gap(output.data, expected, size), 2e-3);
        ck_assert_float_lt(largest_gap(gradient, expected_gradient, 9 * pairs), 2e-3);
    }
}
END_TEST

static const struct mcv_net_shape shapes[] = {
    {1, false, 2, 1, 3, {{16, 1, 1}, {32, 2, 0}, {16, 3, 0}}},
    {3, true, 5, 2, 2, {{16, 0, 2}, {32, 1, 0}}},
    {3, false, 19, 4, 3, {{16, 0, 0}, {16, 1, 1}, {32, 0, 0}}},
};

static void refresh(struct mcv_net *net)
{
    float *scratch = mcv_alloc_raw(net->parameter_count, sizeof *scratch, &err);
    mcv_net_refresh(net, scratch);
    free(scratch);
}

static struct mcv_net *random_net(const struct mcv_net_shape *shape, bool trainable)
{
    struct mcv_rng own;
    struct mcv_net *net = mcv_net_new(shape, trainable, &err);
    assert_made(net);
    mcv_rng_init(&own, 2, 0, 0, 0);
    mcv_net_randomise(net, &own);
    for (size_t i = 0; i < net->parameter_count; i++)
        net->parameters[i] += (i < net->layers[net->layer_count - 1].at ? 0.05F : 0.2F) * (float)mcv_rng_normal(&own);
    refresh(net);
    return net;
}

static void prepare(struct mcv_net_pass *pass, const struct mcv_net *net, int width, int height)
{
    mcv_net_pass_init(pass, net, width, height, 1, floats(mcv_net_pass_size(net, width, height, 1)));
    fill_normal(pass->input.data, mcv_tensor_size(&pass->input));
}

static const struct mcv_tensor *scores_of(const struct mcv_net_pass *pass)
{
    return &pass->values[pass->net->layer_count - 1];
}

static void prepare_batch(struct mcv_net_batch *batch, struct mcv_net *net, int width, int height)
{
    *batch = (struct mcv_net_batch){net, 1};
    assert_ok(mcv_net_batch_init(batch, width, height, &pool, &err));
    for (struct mcv_net_member *member = batch->members; member < batch->members + MCV_NET_BATCH; member++) {
        const struct mcv_net_pass *pass = &member->pass;
        const size_t cells = (size_t)scores_of(pass)->width * mcv_net_cells_per_pixel(&net->shape);
        fill_normal(pass->input.data, mcv_tensor_size(&pass->input));
        for (size_t i = 0; i < mcv_net_target_count(pass); i++)
            member->targets[i] = i % pass->row_stride < cells ? fmaxf((float)mcv_rng_normal(&rng), 0) : 0;
    }
}

static double loss_of(struct mcv_net_batch *batch)
{
    double loss = 0;
    refresh(batch->net);
    assert_ok(mcv_net_batch_forward(batch, &err));
    for (struct mcv_net_member *member = batch->members; member < batch->members + MCV_NET_BATCH; member++)
        loss += mcv_net_score_gradient(&member->pass, member->targets);
    return loss;
}

/* Compares the two slopes along a random part of the gradient of `count` parameters. */
static void assert_slope(struct mcv_net_batch *batch, const float *gradient, size_t first, size_t count)
{
    float *direction = floats(count);
    double slope = 0, squares = 0, losses[2];
    for (size_t i = 0; i < count; i++) {
        direction[i] = gradient[first + i] * (float)mcv_rng_uniform(&rng);
        slope += (double)direction[i] * gradient[first + i];
        squares += (double)direction[i] * direction[i];
    }
    ck_assert_double_gt(squares, 0);
    const double step = 2e-3 / sqrt(squares), moves[] = {step, -2 * step, step};
    for (int m = 0; m < 3; m++) {
        for (size_t i = 0; i < count; i++)
            batch->net->parameters[first + i] += (float)moves[m] * direction[i];
        if (m < 2)
            losses[m] = loss_of(batch);
    }
    ck_assert_double_eq_tol((losses[0] - losses[1]) / (2 * step) / slope, 1, 0.04);
}

START_TEST(gradients_match_finite_differences)
{
    static struct mcv_net_batch batch;
    struct mcv_net *net = random_net(&shapes[_i], true);
    double loss;
    prepare_batch(&batch, net, 21, 10);
    assert_ok(mcv_net_batch_forward(&batch, &err));
    assert_ok(mcv_net_batch_backward(&batch, &loss, &err));
    for (int i = 0; i < net->layer_count; i++) {
        const struct mcv_layer *layer = &net->layers[i];
        const float *gradient = mcv_net_batch_gradient(&batch, i, 1);
        if (layer->weight_count) {
            assert_slope(&batch, gradient, layer->at, layer->weight_count);
            assert_slope(&batch, gradient, layer->at + layer->weight_count, layer->outputs);
        }
        if (layer->rectify)
            assert_slope(&batch, gradient, layer->gains_at, layer->outputs);
    }
    mcv_net_free(net);
}
END_TEST

START_TEST(a_folded_net_predicts_what_it_did_in_training_and_unfolds_to_the_same)
{
    static struct mcv_net_batch batch;
    struct mcv_net *trained = random_net(&shapes[_i], true), *finished = random_net(&shapes[_i], false);
    struct mcv_net_pass pass = {0};
    prepare_batch(&batch, trained, 21, 18);
    const double loss = loss_of(&batch);
    assert_ok(mcv_net_batch_measure(&batch, 0, &err));
    mcv_net_batch_fold(&batch);

    memcpy(finished->parameters, trained->parameters, finished->parameter_count * sizeof(float));
    refresh(finished);
    prepare(&pass, finished, 21, 18);
    memcpy(pass.input.data, batch.members->pass.input.data, mcv_tensor_size(&pass.input) * sizeof(float));
    mcv_net_forward(&pass);
    const struct mcv_tensor *expected = scores_of(&batch.members->pass);
    ck_assert_float_lt(largest_gap(scores_of(&pass)->data, expected->data, mcv_tensor_size(expected)), 2e-3);

    refresh(trained);
    assert_ok(mcv_net_batch_measure(&batch, 0, &err));
    mcv_net_batch_unfold(&batch);
    ck_assert_double_eq_tol(loss_of(&batch) / loss, 1, 1e-4);
    mcv_net_free(trained);
    mcv_net_free(finished);
}
END_TEST

START_TEST(a_window_gives_the_bits_of_the_whole)
{
    struct mcv_net *net = random_net(&shapes[_i], false);
    const int left = mcv_net_alignment(net), reach = mcv_net_reach(net), height = 9;
    const int width = (int)mcv_round_up(2 * reach + 8, left), scale = MCV_MAX(net->shape.cell, 2);
    struct mcv_net_pass whole = {0}, window = {0};
    prepare(&whole, net, left + width + 37, height);
    prepare(&window, net, width, height);
    for (int y = 0; y < whole.input.height; y++)
        memcpy(mcv_tensor_at(&window.input, 1, y), mcv_tensor_at(&whole.input, left + 1, y),
               sizeof(float) * width * whole.input.channels);
    mcv_net_forward(&whole);
    mcv_net_forward(&window);
    for (int y = 0; y < scores_of(&whole)->height; y++)
        ck_assert_mem_eq(mcv_tensor_at(scores_of(&window), reach / scale, y),
                         mcv_tensor_at(scores_of(&whole), (left + reach) / scale, y),
                         sizeof(float) * (width - 2 * reach) / scale * scores_of(&whole)->channels);
    mcv_net_free(net);
}
END_TEST

START_TEST(orthogonalising_lifts_weak_directions)
{
    enum { ROWS = 144, N = 16 };
    float *x = normals(ROWS * N), *result = floats(ROWS * N), *gram = floats(N * N);
    for (int i = 0; i < ROWS * N; i++)
        x[i] *= i % N ? 1e-4F : 1e-2F;
    mcv_matrix_orthogonalise(x, ROWS, N, result, floats(MCV_MATRIX_SCRATCH * N * N));
    for (int i = 0; i < ROWS * N * N; i++)
        gram[i % (N * N)] += result[i / N] * result[i / (N * N) * N + i % N];
    for (int i = 0; i < N * N; i++)
        ck_assert_float_eq_tol(gram[i], i % (N + 1) ? 0 : 0.9F, 0.5F);
    for (int column = 0; column < N; column++) {
        double agreement = 0;
        for (int i = column; i < ROWS * N; i += N)
            agreement += x[i] * result[i];
        ck_assert_double_gt(agreement, 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_loop_test(tests, convolutions_match_their_definition_on_every_instruction_set, 0, 4);
    tcase_add_loop_test(tests, gradients_match_finite_differences, 0, MCV_COUNT(shapes));
    tcase_add_loop_test(tests, a_folded_net_predicts_what_it_did_in_training_and_unfolds_to_the_same, 0,
                        MCV_COUNT(shapes));
    tcase_add_loop_test(tests, a_window_gives_the_bits_of_the_whole, 0, MCV_COUNT(shapes));
    tcase_add_test(tests, orthogonalising_lifts_weak_directions);
}
