/* Chooses from the data what net to train, on what, and for how long. */
#pragma once
#include "vision/net_graph.h"
#include "vision/net_settings.h"
#include "vision/net_survey.h"

/* How crops differ from the pictures that they are cut from. */
struct mcv_net_variation {
    float zoom;      /* by up to this factor, either way */
    float turned;    /* the share of crops at any angle; the rest lean by a few degrees */
    float pasted;    /* the share of crops on which regions of another are laid */
    bool mirrored;   /* left and right may change places */
    bool photograph; /* light and camera change much; otherwise brightness and colour may be what defines a class */
};

struct mcv_net_plan {
    struct mcv_net_shape shape;
    int crop_width, crop_height; /* they fit the net */
    int steps;
    float rate, decay;
    struct mcv_net_variation variation;
    float class_power;                    /* crops are placed by mcv_survey_draw with this power */
    float class_weights[MCV_MAX_CLASSES]; /* in the loss */
};

/* `parent` is the net to start from, or NULL. */
void mcv_net_plan(struct mcv_net_plan *plan, const struct mcv_dataset *data, const struct mcv_survey *survey,
                  const struct mcv_net_settings *settings, const struct mcv_net *parent);

/* The learning rate at a step, counted from 0. */
float mcv_net_rate(const struct mcv_net_plan *plan, int step);
