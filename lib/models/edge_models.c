/* mcvision-models(5) says how each file is made, and from what. */
#include "vision/builtin.h"

MCV_EMBED(edges_net, "lib/models/edges-net.model");
MCV_EMBED(edges_boost, "lib/models/edges-boost.model");
MCV_EMBED(edges_hist, "lib/models/edges-hist.model");

const struct mcv_builtin mcv_edge_models[] = {
    {"net", edges_net, edges_net_end, "a small convolutional net, at two scales"},
    {"boost", edges_boost, edges_boost_end, "boosted trees on filters from the dictionary"},
    {"hist", edges_hist, edges_hist_end, "Bayes' rule on histograms of filter responses"},
    {0},
};
