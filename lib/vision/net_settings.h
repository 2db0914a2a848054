/* The user's choices for the net learner. Zero means the default. */
#pragma once
#include "base/option.h"

enum mcv_net_capacity { MCV_NET_AUTO, MCV_NET_SMALL, MCV_NET_MEDIUM, MCV_NET_LARGE };

struct mcv_net_settings {
    int steps;
    int capacity; /* an enum mcv_net_capacity */
    int scales;   /* edges are sought at this many: 1 or 2 */
    bool mirror;
    struct mcv_argument_list favours; /* each is CLASS=FACTOR */
    const char *checkpoint;           /* NULL keeps none */
    int checkpoint_every;
    bool any_seed; /* the user gave no seed, so a run may go on with that of its checkpoint */
};

static inline bool mcv_net_settings_given(const struct mcv_net_settings *settings)
{
    return settings->steps || settings->capacity || settings->scales || settings->mirror || settings->favours.count ||
           settings->checkpoint || settings->checkpoint_every;
}

/* Rows for a tool's table of options. */
// clang-format off
#define MCV_NET_OPTIONS(settings) \
    MCV_OPT_INT("steps", 0, &(settings)->steps, 1, 1e9, "N", "net: train for N steps (default: from the data)"), \
    MCV_OPT_CHOICE("capacity", 0, &(settings)->capacity, "auto|small|medium|large", "net: how many weights it has"), \
    MCV_OPT_INT("scales", 0, &(settings)->scales, 1, 2, "N", "net: 2 also looks for edges at half size"), \
    MCV_OPT_FLAG("mirror", 0, &(settings)->mirror, "net: predict each image and its mirror image, and average"), \
    MCV_OPT_LIST("favour", 0, &(settings)->favours, "CLASS=FACTOR", "net: multiply the odds of a class"), \
    MCV_OPT_STRING("checkpoint", 0, &(settings)->checkpoint, "FILE", \
                   "net: save progress here, and resume from it (default: OUTPUT.checkpoint)"), \
    MCV_OPT_INT("checkpoint-every", 0, &(settings)->checkpoint_every, 1, 1e9, "N", \
                "net: save progress every N steps (default: 500)")
// clang-format on
