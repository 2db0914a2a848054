/* What the tests of image files share. */
#pragma once
#include <stdlib.h>

#include "image/source.h"
#include "support.h"

static inline struct mcv_image *must_read(const char *path, enum mcv_read_mode mode)
{
    struct mcv_image *image = mcv_image_read(job, path, mode, &err);
    assert_made(image);
    return image;
}

static inline size_t count_pages(const char *path)
{
    struct mcv_stack stack = {0};
    assert_ok(mcv_stack_index(&stack, job, path, &err));
    free(stack.starts);
    return stack.count;
}

static inline struct mcv_image *read_last_page(const char *path)
{
    struct mcv_stack stack = {0};
    assert_ok(mcv_stack_index(&stack, job, path, &err));
    struct mcv_image *image = mcv_image_read_from(job, path, &stack.starts[stack.count - 1], MCV_READ_PICTURE, &err);
    assert_made(image);
    free(stack.starts);
    return image;
}

static inline void assert_samples(const char *path, enum mcv_read_mode mode, const unsigned *samples, size_t count)
{
    struct mcv_image *image = must_read(path, mode);
    ck_assert_uint_eq(mcv_image_pixels(image) * image->channels, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(mcv_image_sample(image, i), samples[i]);
    mcv_image_free(image);
}

#define ASSERT_SAMPLES(path, mode, ...)                                                                                \
    assert_samples(path, mode, (unsigned[]){__VA_ARGS__}, MCV_COUNT(((unsigned[]){__VA_ARGS__})))
