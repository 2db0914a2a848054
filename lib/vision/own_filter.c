#include "vision/own_filter.h"

#include <math.h>

#include "base/file.h"
#include "base/memory.h"
#include "table/table.h"
#include "vision/planes_kernel.h"

enum { MAX_OWN_SIDE = 2 * MCV_MAX_RADIUS + 1 };

static int copy_weights(struct mcv_weights *own, const struct mcv_table *table, const char *name, struct mcv_error *err)
{
    size_t width = table->column_count, height = width ? table->columns->length : 0;
    if (width % 2 == 0 || height % 2 == 0 || MCV_MAX(width, height) > MAX_OWN_SIDE)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: is %zux%zu, but a kernel needs a centre: odd sides of at most %d",
                        name, width, height, MAX_OWN_SIDE);
    *own = (struct mcv_weights){(int)width, (int)height, mcv_alloc(width * height, sizeof(float), err)};
    for (size_t i = 0; own->values && i < width * height; i++) {
        const struct mcv_column *column = &table->columns[i % width];
        own->values[i] = (float)column->values[i / width];
        if (column->level_count || !isfinite(own->values[i])) {
            struct mcv_place place =
                mcv_table_place(table, i % width, column->level_count ? column->first_text : i / width);
            return mcv_fail(err, MCV_BAD_INPUT, "%s:%ju: weight %zu is not a number", place.file, (uintmax_t)place.line,
                            i % width + 1);
        }
    }
    return own->values ? 0 : -1;
}

int mcv_weights_read(struct mcv_weights *own, struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct mcv_table *table = mcv_table_read(job, &path, 1, &(struct mcv_table_format){.fractions = true}, err);
    int result = table ? copy_weights(own, table, mcv_input_name(path), err) : -1;
    mcv_table_free(table);
    return result;
}
