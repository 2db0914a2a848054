/* mcvision-models(5) says how each file is made, and from what. */
#include "vision/builtin.h"

MCV_EMBED(edges_hist, "lib/models/edges-hist.model");

const struct mcv_builtin mcv_edge_models[] = {
    {"hist", edges_hist, edges_hist_end, "Bayes' rule on histograms of filter responses"},
    {0},
};
