/* Any bytes as a program: loaded over a small table, then run and bounded. Its length picks the use and the routine. */
#include <string.h>

#include "input.h"
#include "lang/bounder.h"

/* A program may ask for long vectors. Here that is a lack of memory, which must be survived too. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier): the sanitizer's hook
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

static const char table[] = "y,n,g,w,X[1],X[2]\n1.5,1,a,NA,1,0\n-2,3,b,0.5,1,2\n0.25,2,a,1,1,-1\n";

static void run(const struct mcv_program *program, enum mcv_routine routine, unsigned wants, size_t lanes)
{
    struct mcv_error err;
    struct mcv_rng rng;
    struct mcv_machine *machine =
        mcv_machine_new(program, routine, wants | MCV_WANT_VALUES | MCV_WANT_OUTS, lanes, &err);
    if (!machine)
        return;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t i = 0; routine != MCV_FIRST && i < program->free_count * lanes; i++)
        machine->point[i] = mcv_rng_uniform(&rng);
    mcv_machine_run(machine, &rng);
    if (mcv_machine_settle(machine, lanes, &err) && !err.status)
        abort();
    mcv_machine_free(machine);
}

static void bound(const struct mcv_program *program, unsigned wants)
{
    struct mcv_error err;
    struct mcv_bounder *bounder = mcv_bounder_new(program, MCV_AT_BOX, wants, &err);
    struct mcv_interval *box = calloc(program->free_count, sizeof *box);
    for (size_t i = 0; box && i < program->free_count; i++)
        box[i] = MCV_SPAN(program->box_low[i], program->box_high[i]);
    if (bounder && box)
        mcv_bounder_run(bounder, box);
    free(box);
    mcv_bounder_free(bounder);
}

static void exercise(const struct mcv_program *program, enum mcv_program_use use, size_t choice)
{
    static const enum mcv_routine routines[] = {MCV_AT_FREE, MCV_AT_VALUES, MCV_AT_BOX, MCV_IMPORTANCE, MCV_PROPOSE};
    enum mcv_routine routine = routines[choice % 5];
    size_t lanes = choice & 1 ? 1 : 8;
    if (use == MCV_FOR_FILTERING) {
        run(program, choice & 2 ? MCV_FIRST : MCV_STEP, MCV_WANT_DENSITY, 8);
    } else if (!program->unknown_count) {
        run(program, MCV_AT_VALUES, MCV_WANT_FACTOR, 8);
    } else {
        run(program, routine, routine == MCV_AT_FREE ? MCV_WANT_GRADIENT : MCV_WANT_DENSITY, lanes);
        if (routine == MCV_AT_BOX)
            bound(program, choice & 2 ? MCV_WANT_FACTOR : MCV_WANT_DENSITY | MCV_WANT_GRADIENT);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct fuzz_file source, rows;
    static const struct mcv_option file_option = {"file", 'f'};
    struct mcv_argument piece = {&file_option, fuzz_file_fill(&source, data, size)};
    const struct mcv_program_arguments arguments = {{&piece, 1}};
    const char *operand = fuzz_file_fill(&rows, table, strlen(table));
    enum mcv_program_use use = memmem(data, size, "next", 4) ? MCV_FOR_FILTERING : MCV_FOR_INTEGRAL;
    struct mcv_job job = MCV_JOB_DEFAULTS;
    struct mcv_error err = {0};
    struct mcv_program *program = mcv_program_load(&job, &arguments, &operand, 1, use, &err);
    if (program)
        exercise(program, use, size);
    else if (!err.status || !*err.message)
        abort();
    mcv_program_free(program);
    mcv_job_release(&job);
    return 0;
}
