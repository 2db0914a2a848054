/* Where an axis is marked, and with what words. */
#pragma once
#include "graph/chart.h"

enum { MCV_MAX_TICKS = 128, MCV_TICK_SIZE = 48 };

struct mcv_ticks {
    size_t count;
    struct mcv_tick {
        double value;
        const char *category; /* if NULL, the label is `text`, which is empty for a minor tick */
        char text[MCV_TICK_SIZE];
    } items[MCV_MAX_TICKS];
    bool slanted; /* the labels are too long to stand side by side */
};

/* `axis` is framed, and `length` is its length in heights of the labels' font. */
void mcv_ticks_make(struct mcv_ticks *ticks, const struct mcv_axis *axis, double length, bool horizontal);

static inline const char *mcv_tick_label(const struct mcv_tick *tick)
{
    return tick->category ? tick->category : tick->text;
}
