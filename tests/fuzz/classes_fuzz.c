/* Lists of classes. One that is read must be fit for a model file and a label map. */
#include <string.h>

#include "input.h"
#include "vision/class_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct mcv_class_list list;
    static struct mcv_classes classes;
    static struct fuzz_file file;
    struct mcv_job job = MCV_JOB_DEFAULTS;
    struct mcv_error err = {0};
    list.count = classes.count = 0;
    if (!mcv_class_list_read(&list, &job, fuzz_file_fill(&file, data, size), &classes, &err)) {
        for (int i = 0; i < list.count; i++)
            if (list.lines[i].class != MCV_UNLABELLED && list.lines[i].class >= classes.count)
                abort();
        for (int k = 0; k < classes.count; k++)
            if (!classes.names[k][0] || strchr(classes.names[k], '\n') || classes.colours[k] > 0xffffff)
                abort();
    }
    mcv_job_release(&job);
    return 0;
}
