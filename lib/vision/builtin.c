#include "vision/builtin.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "table/writer.h"

const struct mcv_builtin *mcv_builtin_find(const struct mcv_builtin *builtins, const char *name)
{
    for (; builtins->name; builtins++)
        if (!name || strcmp(builtins->name, name) == 0)
            return builtins;
    return NULL;
}

struct mcv_model *mcv_model_open(struct mcv_job *job, const struct mcv_builtin *builtins, const char *name,
                                 enum mcv_task_kind task, struct mcv_error *err)
{
    const struct mcv_builtin *builtin = mcv_builtin_find(builtins, name);
    if (builtin)
        return mcv_model_decode(builtin->bytes, builtin->end - builtin->bytes, builtin->name, err);
    struct mcv_model *model = mcv_model_read(job, name, err);
    if (!model && name && !strpbrk(name, "/.-") && access(name, F_OK))
        mcv_fail(err, MCV_BAD_INPUT, "%s: no such file, nor a built-in model (%s --models lists them)", name,
                 task == MCV_EDGES ? "edgeprob" : "pixlabel");
    if (!model || model->task == task)
        return model;
    mcv_model_free(model);
    mcv_fail(err, MCV_BAD_INPUT, "%s: %s", name,
             task == MCV_EDGES ? "is a model of labels, not of edges" : "is a model of edges, not of labels");
    return NULL;
}

int mcv_builtins_list(struct mcv_job *job, const struct mcv_builtin *builtins, const char *path, struct mcv_error *err)
{
    struct mcv_text rows = {0};
    mcv_text_string(&rows, "name\tdescription\n");
    for (; builtins->name; builtins++) {
        mcv_cell_text(&rows, builtins->name);
        mcv_cell_text(&rows, builtins->summary);
        mcv_row_end(&rows);
    }
    int result = rows.failed ? mcv_fail_memory(err) : mcv_output_save(job, path, rows.data, rows.length, err);
    free(rows.data);
    return result;
}
