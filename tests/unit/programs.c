#include "programs.h"

struct mcv_program *load_program(enum mcv_program_use use, const char *const *operands)
{
    static const struct mcv_program_arguments none;
    size_t count = 0;
    while (operands[count])
        count++;
    return mcv_program_load(job, &none, operands, count, use, &err);
}

struct mcv_machine *make_machine(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                 size_t lanes)
{
    assert_made(program);
    struct mcv_machine *machine = mcv_machine_new(program, routine, wants, lanes, &err);
    assert_made(machine);
    return machine;
}

int run_at(struct mcv_machine *machine, const double *point, size_t length)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t i = 0; i < length * machine->lanes; i++)
        machine->point[i] = point[i / machine->lanes];
    mcv_machine_run(machine, &rng);
    return mcv_machine_settle(machine, machine->lanes, &err);
}
