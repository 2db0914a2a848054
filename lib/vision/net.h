/* The learner whose filters are learned end to end: a small convolutional net. */
#pragma once
#include "vision/learner.h"

extern const struct mcv_learner mcv_net_learner;
