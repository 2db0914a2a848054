/* Threads that meet thousands of times a second stall whenever one has to wait for a processor, and on a busy machine
 * are then many times slower than one thread alone. This notices, and uses one for as long as that is quicker. */
#pragma once
#include <stdbool.h>

/* Starts zeroed but for `threads`. */
struct mcv_pace {
    int threads;
    bool alone;
    double began, alone_since; /* in seconds; `began` is of the current spell of measuring */
    long steps, preemptions;
    double team_cost, alone_cost; /* seconds a step; 0 until measured */
};

/* Call at each of a series of like steps. Returns the threads to use for it. */
int mcv_pace_step(struct mcv_pace *pace);
