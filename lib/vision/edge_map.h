/* Maps of edges, as edgeprob writes them. */
#pragma once
#include "vision/predict.h"

struct mcv_edge_style {
    bool thin;
    double threshold; /* negative to keep the probabilities */
    bool deep;        /* 16 bits */
};

/* The caller frees the result. */
struct mcv_image *mcv_edge_map(const struct mcv_model *model, const struct mcv_image *image,
                               const struct mcv_edge_style *style, struct mcv_workspace *workspace,
                               struct mcv_error *err) MCV_MUST_USE;
