/* A frame's work: search where the particles expect the object, move them by what was seen, fit the size at the most
 * probable place, and learn from it. The quality of a sighting is its score over the object's usual score. */
#include "vision/track.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "vision/track_decoy.h"

enum {
    WINDOWS = 5,              /* searched when the first shows no good match; */
    PIXELS_A_WINDOW = 250000, /* a lost object gets more in a large frame, */
    MOST_WINDOWS = 12,        /* up to this */
    LOST = 3,                 /* frames of doubt */
    WITNESS_FRAMES = 60,      /* for which the last sight of a lost object is kept */
    SMALLEST_SIZE = 6,
};

/* Qualities. A poor match where the object should be is still the object. Anywhere else it is clutter, which would win
 * in the end by staying put. Among good matches a better one is no more likely the object, so that motion decides
 * between look-alikes. */
static const double hidden_quality = 0.2, clutter_quality = 0.5, fair_quality = 0.6, good_quality = 0.9;
/* Log likelihoods: of a good match against none, and for each unit of quality between sizes. */
static const double good_match = 12, size_sharpness = 60;

struct mcv_track_state {
    struct mcv_look *look;
    struct mcv_rng rng;
    struct mcv_box first;
    struct mcv_track_particle estimate;
    double usual_score, jolt; /* running means; the jolt is in object sizes */
    double doubt;             /* about how many frames have passed since the object was plainly seen */
    struct mcv_sighting lead; /* the last frame's best, if it was not taken */
    uint64_t sightings, tiles_swept;
    struct mcv_decoys decoys;
    struct mcv_box witnessed; /* its box in the witness, */
    uint64_t since_witness;   /* so many frames ago */
};

static double ramp(double value, double from, double to)
{
    return fmax(0, fmin((value - from) / (to - from), 1));
}

static double size_of(struct mcv_box box)
{
    return sqrt(box.width * box.height);
}

static struct mcv_box box_of(const struct mcv_track_state *state, struct mcv_track_particle p)
{
    return (struct mcv_box){p.x, p.y, state->first.width * exp(p.size + p.aspect),
                            state->first.height * exp(p.size - p.aspect)};
}

int mcv_track_start(struct mcv_track *track, const struct mcv_image *frame, struct mcv_box box, size_t particles,
                    uint64_t seed, uint64_t id, struct mcv_error *err)
{
    struct mcv_track_state *state = mcv_alloc(1, sizeof *state, err);
    *track = (struct mcv_track){box, 1, .witness = frame, .state = state};
    if (!state)
        return -1;
    *state = (struct mcv_track_state){.first = box, .estimate = {box.x, box.y}, .jolt = 0.2, .witnessed = box};
    mcv_rng_init(&state->rng, seed, 0, id, 0);
    struct mcv_sightings seen = {0};
    if (mcv_cloud_init(&track->cloud, particles, box.x, box.y, err) ||
        !(state->look = mcv_look_new(box.width, box.height, err)) ||
        mcv_look_learn(state->look, frame, box, 1, &state->rng, err) ||
        mcv_look_search(state->look, frame, box, &seen, err))
        return -1;
    /* No later frame will match as well as the one that was learned. */
    state->usual_score = fmax(0.7 * seen.items[0].score, 0.05);
    return 0;
}

void mcv_track_release(struct mcv_track *track)
{
    if (track->state)
        mcv_look_free(track->state->look);
    free(track->state);
    mcv_cloud_release(&track->cloud);
    track->state = NULL;
}

struct mcv_box mcv_track_expect(const struct mcv_track *track)
{
    const struct mcv_track_particle *estimate = &track->state->estimate;
    return (struct mcv_box){estimate->x + estimate->vx, estimate->y + estimate->vy, track->box.width,
                            track->box.height};
}

/* The largest intersection over union of the box and a rival's. */
static double crowding(struct mcv_box box, struct mcv_rivals rivals)
{
    double most = 0;
    for (size_t i = 0; i < rivals.count; i++) {
        const struct mcv_box *other = &rivals.boxes[i];
        double across = (box.width + other->width) / 2 - fabs(box.x - other->x);
        double down = (box.height + other->height) / 2 - fabs(box.y - other->y);
        if (other == rivals.own || across <= 0 || down <= 0)
            continue;
        double shared = fmin(across, fmin(box.width, other->width)) * fmin(down, fmin(box.height, other->height));
        most = fmax(most, shared / (box.width * box.height + other->width * other->height - shared));
    }
    return most;
}

/* A sighting on another object is that object, unless this one is expected there too. */
static void leave_to_rivals(struct mcv_sightings *seen, struct mcv_box expected, struct mcv_rivals rivals)
{
    struct mcv_sightings kept = {0};
    for (int k = 0; k < seen->count; k++) {
        struct mcv_box box = {seen->items[k].x, seen->items[k].y, expected.width, expected.height};
        if (crowding(box, rivals) < 0.3 || crowding(box, (struct mcv_rivals){&expected, 1}) > 0.3)
            kept.items[kept.count++] = seen->items[k];
    }
    *seen = kept;
}

/* How far the sighting is from where the object was expected, in object sizes. */
static double surprise(const struct mcv_track *track, const struct mcv_sighting *seen)
{
    struct mcv_box expected = mcv_track_expect(track);
    return hypot(seen->x - expected.x, seen->y - expected.y) / size_of(expected);
}

/* Looks in the witness around a good match that is far from where the object should be. */
static int unmask_decoys(struct mcv_track *track, const struct mcv_sighting *suspect, struct mcv_error *err)
{
    struct mcv_track_state *state = track->state;
    struct mcv_box box = {suspect->x, suspect->y, track->box.width, track->box.height};
    struct mcv_sightings then = {0};
    if (mcv_look_search(state->look, track->witness, box, &then, err))
        return -1;
    for (int k = 0; k < then.count && then.items[k].score > clutter_quality * state->usual_score; k++) {
        box.x = then.items[k].x, box.y = then.items[k].y;
        if (crowding(box, (struct mcv_rivals){&state->witnessed, 1}) < 0.15)
            mcv_decoys_add(&state->decoys, then.items[k], state->since_witness, size_of(box));
    }
    return 0;
}

/* `cleared` is the last suspect that was not a decoy, which need not be looked into again. */
static int leave_to_decoys(struct mcv_track *track, struct mcv_sightings *seen, struct mcv_sighting *cleared,
                           struct mcv_error *err)
{
    struct mcv_track_state *state = track->state;
    mcv_decoys_claim(&state->decoys, seen, size_of(track->box));
    for (int tries = 0; tries < MCV_MAX_SIGHTINGS; tries++) {
        struct mcv_sighting best = seen->items[0];
        if (!track->witness || best.score < clutter_quality * state->usual_score || surprise(track, &best) < 0.6 ||
            best.score == cleared->score)
            return 0;
        if (unmask_decoys(track, &best, err))
            return -1;
        mcv_decoys_claim(&state->decoys, seen, size_of(track->box));
        *cleared = best;
    }
    return 0;
}

static bool covered(const struct mcv_box *reaches, size_t count, const struct mcv_box *place)
{
    for (size_t i = 0; i < count; i++)
        if (fabs(place->x - reaches[i].x) < 0.4 * reaches[i].width &&
            fabs(place->y - reaches[i].y) < 0.4 * reaches[i].height)
            return true;
    return false;
}

/* Those worth a window of their own. */
static int count_close_decoys(const struct mcv_track_state *state)
{
    int count = 0;
    while (count < MCV_MIN(state->decoys.count, 4) && state->decoys.items[count].last.score > 0.7 * state->usual_score)
        count++;
    return count;
}

/* At first four windows make a ring round the first one. Once the object is lost, a window goes to the lead, a decoy or
 * a particle that none covers yet, or else to the next tile of a sweep over the whole frame. */
static void place_window(struct mcv_track *track, const struct mcv_image *frame, struct mcv_box *reaches, size_t count)
{
    struct mcv_track_state *state = track->state;
    struct mcv_box *next = &reaches[count];
    *next = (struct mcv_box){state->lead.x, state->lead.y, reaches[0].width, reaches[0].height};
    if (state->doubt < LOST) {
        next->x = reaches[0].x + (count % 2 ? 0.48 : -0.48) * next->width;
        next->y = reaches[0].y + (count > 2 ? 0.48 : -0.48) * next->height;
        return;
    }
    if (state->lead.score > clutter_quality * state->usual_score && !covered(reaches, count, next))
        return;
    for (int i = 0; i < count_close_decoys(state); i++) {
        struct mcv_sighting place = mcv_decoy_place(&state->decoys.items[i]);
        next->x = place.x, next->y = place.y;
        if (state->decoys.items[i].unseen > 1 && !covered(reaches, count, next))
            return;
    }
    for (int tries = 0; tries < 20 && count <= 2; tries++) {
        const struct mcv_track_particle *p = &track->cloud.particles[mcv_rng_below(&state->rng, track->cloud.count)];
        next->x = fmax(0, fmin(p->x + p->vx, frame->width));
        next->y = fmax(0, fmin(p->y + p->vy, frame->height));
        if (!covered(reaches, count, next))
            return;
    }
    uint64_t columns = (uint64_t)ceil(frame->width / next->width), rows = (uint64_t)ceil(frame->height / next->height);
    uint64_t column = state->tiles_swept % columns, row = state->tiles_swept / columns % rows;
    state->tiles_swept++;
    next->x = ((double)column + 0.5) * frame->width / (double)columns;
    next->y = ((double)row + 0.5) * frame->height / (double)rows;
}

static int search(struct mcv_track *track, const struct mcv_image *frame, struct mcv_rivals rivals,
                  struct mcv_sightings *seen, struct mcv_error *err)
{
    struct mcv_track_state *state = track->state;
    struct mcv_box expected = mcv_track_expect(track), reaches[MOST_WINDOWS];
    size_t windows =
        WINDOWS + (state->doubt < LOST ? 0 : mcv_image_pixels(frame) / PIXELS_A_WINDOW + count_close_decoys(state));
    struct mcv_sighting cleared = {0};
    reaches[0] = mcv_look_reach(state->look, expected);
    for (size_t i = 0; i < MCV_MIN(windows, MOST_WINDOWS); i++) {
        if (i)
            place_window(track, frame, reaches, i);
        struct mcv_box box = {reaches[i].x, reaches[i].y, expected.width, expected.height};
        if (mcv_look_search(state->look, frame, box, seen, err))
            return -1;
        leave_to_rivals(seen, expected, rivals);
        if (leave_to_decoys(track, seen, &cleared, err))
            return -1;
        if (i == 0 && seen->items[0].score >= fair_quality * state->usual_score)
            break;
    }
    return 0;
}

/* 1 for a good match, and 0 for one that leaves it as likely that the object is hidden. */
static double evidence(const struct mcv_track *track, const struct mcv_sighting *seen)
{
    const struct mcv_track_state *state = track->state;
    double far = ramp(surprise(track, seen) / (0.2 + 2 * state->jolt), 1, 2.5), long_lost = ramp(state->doubt, 2, 10);
    double least = hidden_quality + (clutter_quality - hidden_quality) * fmax(far, long_lost);
    return (fmin(seen->score / state->usual_score, good_quality) - least) / (good_quality - least);
}

/* Returns the most probable sighting, or -1 if the object is more probably unseen. */
static int move(struct mcv_track *track, const struct mcv_image *frame, struct mcv_sightings seen, double crowded,
                double *probability)
{
    struct mcv_track_state *state = track->state;
    double unit = size_of(track->box), shares[MCV_MAX_SIGHTINGS + 1];
    struct mcv_cloud_step step = {
        .unit = unit,
        .jolt = (0.08 + state->jolt) * unit,
        .vagueness = 0.3 * crowded * unit,         /* two objects that overlap make one peak between them */
        .coasting = 0.97 - fmin(state->jolt, 0.5), /* an erratic object's velocity is soon out of date */
        .reappearing = 0.005 * fmin(state->doubt, 20) / (double)mcv_image_pixels(frame),
        .frame = {frame->width / 2.0, frame->height / 2.0, frame->width, frame->height},
    };
    for (int k = 0; k < seen.count; k++)
        seen.items[k].score = good_match * evidence(track, &seen.items[k]);
    mcv_cloud_move(&track->cloud, &step, &seen, shares, &state->rng);
    int best = seen.count;
    for (int k = 0; k < seen.count; k++)
        best = shares[k] > shares[best] ? k : best;
    *probability = shares[best];
    return best < seen.count ? best : -1;
}

static int probe(struct mcv_track_state *state, const struct mcv_image *frame, double size_change, double aspect_change,
                 double *log_likelihood, struct mcv_error *err)
{
    struct mcv_track_particle at = state->estimate;
    double score;
    at.size += size_change;
    at.aspect += aspect_change;
    if (mcv_look_probe(state->look, frame, box_of(state, at), &score, err))
        return -1;
    *log_likelihood = size_sharpness * score / state->usual_score;
    return 0;
}

static int fit_size(struct mcv_track *track, const struct mcv_image *frame, struct mcv_error *err)
{
    const double spacing = 0.05;
    struct mcv_track_state *state = track->state;
    struct mcv_track_particle *estimate = &state->estimate;
    double first = size_of(state->first), whole_frame = sqrt((double)mcv_image_pixels(frame));
    struct mcv_profile size = {fmin(0, log(SMALLEST_SIZE / first)), fmax(0, log(whole_frame / first)), estimate->size,
                               spacing};
    struct mcv_profile aspect = {-M_LN2, M_LN2, estimate->aspect, spacing};
    for (int side = -1; side <= 1; side++)
        if (probe(state, frame, side * spacing, 0, &size.values[1 + side], err) ||
            (side && probe(state, frame, 0, side * spacing, &aspect.values[1 + side], err)))
            return -1;
    aspect.values[1] = size.values[1];
    mcv_cloud_resize(&track->cloud, &size, &aspect, &state->rng);
    struct mcv_track_particle mean = mcv_cloud_mean(&track->cloud, estimate->sighting);
    estimate->size = mean.size;
    estimate->aspect = mean.aspect;
    return 0;
}

/* `trust`, up to 1, is how far a sighting may change what is known of the object. */
static void note_habits(struct mcv_track *track, const struct mcv_sighting *seen, double trust, double crowded)
{
    struct mcv_track_state *state = track->state;
    state->jolt += 0.1 * trust * (1 - crowded) * (fmin(surprise(track, seen), 1) - state->jolt);
    state->doubt *= 1 - trust;
    state->sightings += trust > 0;
    state->usual_score += trust * fmax(0.015, 1 / (double)(state->sightings + 2)) * (seen->score - state->usual_score);
}

int mcv_track_follow(struct mcv_track *track, const struct mcv_image *frame, struct mcv_rivals rivals,
                     struct mcv_error *err)
{
    struct mcv_track_state *state = track->state;
    struct mcv_sightings seen = {0};
    mcv_decoys_age(&state->decoys);
    if (++state->since_witness > WITNESS_FRAMES)
        track->witness = NULL;
    if (search(track, frame, rivals, &seen, err))
        return -1;
    double crowded = ramp(crowding(mcv_track_expect(track), rivals), 0.1, 0.3), probability;
    int best = move(track, frame, seen, crowded, &probability);
    struct mcv_track_particle mean = mcv_cloud_mean(&track->cloud, best);
    struct mcv_sighting found = {mean.x, mean.y, 0};
    if (best >= 0)
        found = seen.items[best];
    double trust = probability * ramp(evidence(track, &found), 0.2, 0.6);
    track->confidence = probability * ramp(found.score / state->usual_score, 0.3, good_quality);
    state->lead = seen.items[0];
    state->lead.score *= best != 0;
    state->doubt++;
    note_habits(track, &found, trust, crowded);
    state->estimate = (struct mcv_track_particle){
        found.x, found.y, mean.vx, mean.vy, state->estimate.size, state->estimate.aspect, best};
    if (trust > 0 && fit_size(track, frame, err))
        return -1;
    track->box = box_of(state, state->estimate);
    if (track->confidence > 0.6) {
        track->witness = frame;
        state->witnessed = track->box, state->since_witness = 0, state->decoys.count = 0;
    }
    return trust > 0 ? mcv_look_learn(state->look, frame, track->box, trust * (1 - 0.8 * crowded), &state->rng, err)
                     : 0;
}
