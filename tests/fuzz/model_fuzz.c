/* Model files. The seal is mended first, so that changes reach the parsers, and a model that loads is run and dumped.
 */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "vision/learner.h"
#include "vision/predict.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { SEAL_AT = 12, HEAD_SIZE = 20 };

static void use(const struct mcv_model *model, int width, int height, struct mcv_error *err)
{
    struct mcv_image *image = mcv_image_new(width, height, 3, 16, err);
    struct mcv_workspace *workspace = mcv_workspaces_new(1, err);
    for (int i = 0; i < 3 * width * height; i++)
        image->words[i] = 7919 * i;
    mcv_image_free(mcv_predict_probability(model, 0, 16, image, workspace, err));
    struct mcv_image *map = model->task == MCV_LABELS ? mcv_predict_labels(model, image, workspace, err) : NULL;
    for (int i = 0; map && i < width * height; i++)
        if (map->bytes[i] >= model->classes.count)
            abort();
    struct mcv_text rows = {0};
    model->learner->dump(model->predictor, model, &rows);
    free(rows.data);
    mcv_image_free(map);
    mcv_workspaces_free(workspace);
    mcv_image_free(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct mcv_error err = {0};
    uint8_t *bytes = memcpy(malloc(size + !size), data, size);
    if (size >= HEAD_SIZE) {
        const uint32_t seal[] = {size - HEAD_SIZE, crc32_z(0, bytes + HEAD_SIZE, size - HEAD_SIZE)};
        memcpy(bytes + SEAL_AT, seal, sizeof seal);
    }
    struct mcv_model *model = mcv_model_decode(bytes, size, "model", &err);
    if (model)
        use(model, 1 + (int)(size % 7), 1 + (int)(size % 5), &err);
    else if (err.status != MCV_BAD_INPUT)
        abort();
    mcv_model_free(model);
    free(bytes);
    return 0;
}
