/* Programs, for unit tests. */
#pragma once
#include "lang/machine.h"
#include "support.h"

/* The program, then its operands. NULL on failure, which is in `err`. */
#define try_program(use, ...) load_program(use, (const char *const[]){__VA_ARGS__, NULL})
struct mcv_program *load_program(enum mcv_program_use use, const char *const *operands);

/* The test fails if this does. */
struct mcv_machine *make_machine(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                 size_t lanes);
/* Runs and settles the machine with the same point in every lane. */
int run_at(struct mcv_machine *machine, const double *point, size_t length);
