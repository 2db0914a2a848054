#include "sample/image_draw.h"

#include <stdlib.h>

#include "base/memory.h"
#include "image/source.h"
#include "sample/alias.h"
#include "sample/row_blocks.h"
#include "table/writer.h"

/* A draw picks a run of pixels and then one of them, which keeps the table small. */
enum { RUN = 16, DRAWS_PER_BLOCK = 1024 };

struct picture {
    struct mcv_image *image;
    size_t run_count;
    double *run_sums;
    struct mcv_alias *alias;
    int digits;
};

static size_t pick_pixel(const struct picture *p, struct mcv_rng *rng)
{
    size_t run = mcv_alias_pick(p->alias, p->run_count, mcv_rng_bits(rng)), picked = run * RUN;
    size_t end = MCV_MIN(picked + RUN, mcv_image_pixels(p->image));
    double left = mcv_rng_uniform(rng) * p->run_sums[run];
    for (size_t pixel = picked; pixel < end && left > 0; pixel++) {
        double grey = mcv_image_grey(p->image, pixel);
        picked = grey > 0 ? pixel : picked;
        left -= grey;
    }
    return picked;
}

/* With 32 random bits the sum is exact, so it cannot round into the next pixel. */
static double within(size_t index, struct mcv_rng *rng)
{
    return (double)index + ((double)(mcv_rng_bits(rng) >> 32) + 0.5) * 0x1p-32;
}

static int make_rows(void *context, int worker, struct mcv_rng *rng, size_t draws, struct mcv_text *rows,
                     struct mcv_error *err)
{
    const struct picture *p = context;
    (void)worker;
    for (size_t i = 0, width = (size_t)p->image->width; i < draws; i++) {
        size_t pixel = pick_pixel(p, rng);
        mcv_cell_number(rows, within(pixel % width, rng), p->digits);
        mcv_cell_number(rows, within(pixel / width, rng), p->digits);
        mcv_cell_number(rows, mcv_image_grey(p->image, pixel), p->digits);
        mcv_row_end(rows);
    }
    return rows->failed ? mcv_fail_memory(err) : 0;
}

static int sum_runs(struct picture *p, const char *path, struct mcv_error *err)
{
    size_t pixels = mcv_image_pixels(p->image);
    bool lit = false;
    p->run_count = (pixels + RUN - 1) / RUN;
    if (!(p->run_sums = mcv_alloc(p->run_count, sizeof *p->run_sums, err)))
        return -1;
    for (size_t pixel = 0; pixel < pixels; pixel++)
        lit |= (p->run_sums[pixel / RUN] += mcv_image_grey(p->image, pixel)) > 0;
    if (!lit)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the image is all black, so there is nothing to draw",
                        mcv_input_name(path));
    return (p->alias = mcv_alias_new(p->run_sums, p->run_count, err)) ? 0 : -1;
}

int mcv_image_draw(struct mcv_job *job, const char *path, uint64_t draws, int digits, struct mcv_output *output,
                   struct mcv_error *err)
{
    struct picture p = {mcv_image_read(job, path, MCV_READ_MAP, err), .digits = digits};
    struct mcv_row_blocks blocks = {draws, DRAWS_PER_BLOCK, make_rows, NULL, &p};
    int result = -1;
    if (p.image && !sum_runs(&p, path, err))
        result = mcv_row_blocks_write(job, &blocks, "x\ty\t.pixel\n", output, err);
    mcv_image_free(p.image);
    free(p.run_sums);
    free(p.alias);
    return result;
}
