/* Models that are compiled into a tool. */
#pragma once
#include "vision/model.h"

/* A list of these ends with {0}, and its first is the default. */
struct mcv_builtin {
    const char *name;
    const char *bytes, *end;
    const char *summary;
};

/* In lib/models. A tool holds only the list that it names. */
extern const struct mcv_builtin mcv_edge_models[], mcv_label_models[];

/* Defines the arrays `symbol` and `symbol`_end around the bytes of a file. */
#define MCV_EMBED(symbol, path)                                                                                        \
    __asm__(".pushsection .rodata." #symbol ", \"a\"\n" #symbol ":\n.incbin \"" path "\"\n" #symbol                    \
            "_end:\n.popsection");                                                                                     \
    __attribute__((visibility("hidden"))) extern const char(symbol)[], symbol##_end[]

/* The built-in model of that name, or else the file; NULL gives the default. It must be for `task`. */
struct mcv_model *mcv_model_open(struct mcv_job *job, const struct mcv_builtin *builtins, const char *name,
                                 enum mcv_task_kind task, struct mcv_error *err) MCV_MUST_USE;
/* NULL if the list has none of that name. */
const struct mcv_builtin *mcv_builtin_find(const struct mcv_builtin *builtins, const char *name);
/* Writes a table of their names and summaries. */
int mcv_builtins_list(struct mcv_job *job, const struct mcv_builtin *builtins, const char *path, struct mcv_error *err);
