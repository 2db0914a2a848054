/* Files of images: PNM, the cutting of PNG and JPEG from a stream, and our use of the libraries. */
#include "image/png_write.h"
#include "image/source.h"
#include "input.h"

/* A header may ask for gigabytes, and then reading must fail as it does without memory. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier)
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct fuzz_file file;
    struct mcv_job job = MCV_JOB_DEFAULTS;
    struct mcv_error err = {0};
    struct mcv_paths paths = {&(struct mcv_path){fuzz_file_fill(&file, data, size), ""}, 1};
    struct mcv_source *source = mcv_source_open(&job, &paths, size % (MCV_READ_VALUES + 1), &err);
    struct mcv_text png = {0};
    struct mcv_image *image;
    for (int count = 0; count < 20 && mcv_source_next(source, &image, &err) > 0; count++) {
        if ((image->channels != 1 && image->channels != 3) || (image->depth != 8 && image->depth != 16))
            abort();
        if (mcv_image_pixels(image) < 1000 && mcv_png_encode(image, &png, &err))
            abort();
        mcv_image_free(image);
    }
    free(png.data);
    mcv_source_free(source);
    mcv_job_release(&job);
    return 0;
}
