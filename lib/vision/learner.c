#include "vision/learner.h"

#include <string.h>

#include "vision/lookup.h"
#include "vision/net.h"

static const struct mcv_learner *const learners[] = {
    &mcv_hist_learner,
    &mcv_boost_learner,
    &mcv_net_learner,
};

const struct mcv_learner *mcv_learner_find(const char *name)
{
    for (size_t i = 0; i < MCV_COUNT(learners); i++)
        if (strcmp(learners[i]->name, name) == 0)
            return learners[i];
    return NULL;
}
