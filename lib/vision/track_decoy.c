#include "vision/track_decoy.h"

#include <math.h>
#include <string.h>

enum { FORGOTTEN = 12 }; /* frames */

/* In object sizes: how far apart two sightings of one thing may be, and how much farther with each frame between. */
static const double same_place = 0.35, straying = 0.15, farthest = 1.6;
/* A match that is so much better or worse than a decoy's is something else. */
static const double better = 1.35, worse = 0.65;

struct mcv_sighting mcv_decoy_place(const struct mcv_decoy *decoy)
{
    return (struct mcv_sighting){decoy->last.x + decoy->vx * (double)decoy->unseen,
                                 decoy->last.y + decoy->vy * (double)decoy->unseen, decoy->last.score};
}

void mcv_decoys_add(struct mcv_decoys *decoys, struct mcv_sighting seen, uint64_t frames_ago, double size)
{
    for (int i = 0; i < decoys->count; i++) {
        const struct mcv_decoy *known = &decoys->items[i];
        double since = (double)frames_ago - (double)known->unseen;
        if (seen.score < better * known->last.score &&
            hypot(known->last.x - known->vx * since - seen.x, known->last.y - known->vy * since - seen.y) <
                same_place * size)
            return;
    }
    int place = 0;
    while (place < decoys->count && decoys->items[place].last.score >= seen.score)
        place++;
    if (place == MCV_MAX_DECOYS)
        return;
    decoys->count += decoys->count < MCV_MAX_DECOYS;
    memmove(decoys->items + place + 1, decoys->items + place,
            (size_t)(decoys->count - 1 - place) * sizeof *decoys->items);
    decoys->items[place] = (struct mcv_decoy){seen, .unseen = frames_ago};
}

/* The nearest sighting that could be of the decoy, or -1. */
static int find_sighting(const struct mcv_decoy *decoy, const struct mcv_sightings *seen, double size)
{
    struct mcv_sighting place = mcv_decoy_place(decoy);
    double reach = size * fmin(same_place + straying * (double)decoy->unseen, farthest);
    int nearest = -1;
    for (int k = 0; k < seen->count; k++) {
        double distance = hypot(seen->items[k].x - place.x, seen->items[k].y - place.y);
        double ratio = seen->items[k].score / place.score;
        if (distance < reach && ratio < better && ratio > worse)
            reach = distance, nearest = k;
    }
    return nearest;
}

void mcv_decoys_claim(struct mcv_decoys *decoys, struct mcv_sightings *seen, double size)
{
    for (struct mcv_decoy *decoy = decoys->items; decoy < decoys->items + decoys->count; decoy++) {
        int k = find_sighting(decoy, seen, size);
        if (k < 0)
            continue;
        struct mcv_sighting now = seen->items[k];
        double frames = (double)decoy->unseen;
        if (decoy->unseen)
            *decoy = (struct mcv_decoy){{now.x, now.y, decoy->last.score + 0.1 * (now.score - decoy->last.score)},
                                        (now.x - decoy->last.x) / frames,
                                        (now.y - decoy->last.y) / frames};
        memmove(seen->items + k, seen->items + k + 1, (size_t)(--seen->count - k) * sizeof *seen->items);
        seen->items[seen->count] = (struct mcv_sighting){0};
    }
}

void mcv_decoys_age(struct mcv_decoys *decoys)
{
    int kept = 0;
    for (int i = 0; i < decoys->count; i++)
        if (++decoys->items[i].unseen <= FORGOTTEN)
            decoys->items[kept++] = decoys->items[i];
    decoys->count = kept;
}
