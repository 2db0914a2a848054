/* mcvision-models(5) says how each file is made, and from what. */
#include "vision/builtin.h"

MCV_EMBED(outdoor, "lib/models/outdoor.model");
MCV_EMBED(street, "lib/models/street.model");
MCV_EMBED(outdoor_hist, "lib/models/outdoor-hist.model");

const struct mcv_builtin mcv_label_models[] = {
    {"outdoor", outdoor, outdoor_end, "outdoor scenes, by a small convolutional net"},
    {"street", street, street_end, "streets seen from a car, by a small convolutional net"},
    {"hist", outdoor_hist, outdoor_hist_end, "outdoor scenes, by Bayes' rule on histograms of filter responses"},
    {0},
};
