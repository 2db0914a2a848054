/* The likelihood of a position is a floor, for an object that is hidden, with a narrow peak at each sighting. So the
 * optimal proposal has a closed form: a particle is weighed by how well it predicts all of these, and then moves to
 * one. No particle is wasted between the peaks, however far the object jumps. The size is drawn and weighed in a second
 * stage (MacCormick and Blake's partitioned sampling, 1999). */
#include "vision/track_cloud.h"

#include <math.h>
#include <stdlib.h>

#include "sample/resample.h"

/* Standard deviations for a frame: of the place around a sighting, in object sizes, and of the logarithms of the size
 * and aspect. */
static const double place_noise = 0.02, size_noise = 0.019, aspect_noise = 0.012;

struct mcv_cloud_space {
    struct mcv_track_particle *spare;
    double *logs;
    struct mcv_weights weights;
    struct mcv_resampler *resampler;
};

int mcv_cloud_init(struct mcv_cloud *cloud, size_t count, double x, double y, struct mcv_error *err)
{
    struct mcv_cloud_space *space = mcv_alloc(1, sizeof *space, err);
    *cloud = (struct mcv_cloud){count, .space = space};
    if (!space || !(cloud->particles = mcv_alloc_raw(count, sizeof *cloud->particles, err)) ||
        !(space->spare = mcv_alloc_raw(count, sizeof *space->spare, err)) ||
        !(space->logs = mcv_alloc_raw(count, sizeof *space->logs, err)) ||
        !(space->resampler = mcv_resampler_new(count, MCV_SYSTEMATIC, err)) ||
        mcv_weights_init(&space->weights, count, err))
        return -1;
    for (size_t i = 0; i < count; i++)
        cloud->particles[i] = (struct mcv_track_particle){x, y};
    return 0;
}

void mcv_cloud_release(struct mcv_cloud *cloud)
{
    if (cloud->space) {
        free(cloud->space->spare);
        free(cloud->space->logs);
        mcv_weights_release(&cloud->space->weights);
        mcv_resampler_free(cloud->space->resampler);
    }
    free(cloud->space);
    free(cloud->particles);
    *cloud = (struct mcv_cloud){0};
}

static void resample(struct mcv_cloud *cloud, struct mcv_rng *rng)
{
    struct mcv_cloud_space *space = cloud->space;
    mcv_weights_set(&space->weights, space->logs);
    const uint32_t *parents = mcv_resample(space->resampler, &space->weights, mcv_rng_bits(rng), 1);
    struct mcv_track_particle *children = space->spare;
    for (size_t i = 0; i < cloud->count; i++)
        children[i] = cloud->particles[parents[i]];
    space->spare = cloud->particles;
    cloud->particles = children;
}

/* Jolts follow Student's t with two degrees of freedom, whose heavy tails allow for a jerk of the camera. */
static double jolt_density(double dx, double dy, const struct mcv_cloud_step *step)
{
    double spread = 2 * (step->jolt * step->jolt + step->vagueness * step->vagueness),
           falloff = spread + dx * dx + dy * dy;
    return spread / (M_PI * falloff * falloff);
}

/* The weight of each sighting for this particle, and after them that of none. Returns their sum. */
static double weigh_choices(const struct mcv_track_particle *p, const struct mcv_cloud_step *step,
                            const struct mcv_sightings *sightings, const double *masses, double *choices)
{
    double sum = choices[sightings->count] = 1;
    for (int k = 0; k < sightings->count; k++) {
        const struct mcv_sighting *seen = &sightings->items[k];
        double density = jolt_density(seen->x - p->x - p->vx, seen->y - p->y - p->vy, step);
        sum += choices[k] = masses[k] * (density + step->reappearing);
    }
    return sum;
}

static void move_to(struct mcv_track_particle *p, const struct mcv_sighting *seen, const struct mcv_cloud_step *step,
                    struct mcv_rng *rng)
{
    double dx = seen->x - p->x - p->vx, dy = seen->y - p->y - p->vy, density = jolt_density(dx, dy, step);
    if (mcv_rng_uniform(rng) * (density + step->reappearing) > density) {
        *p = (struct mcv_track_particle){seen->x, seen->y, 0, 0, p->size, p->aspect, p->sighting};
        return;
    }
    /* The part of the surprise that is a real jolt: what the sighting's vagueness cannot explain. */
    double vague = step->vagueness * step->vagueness;
    double real = step->jolt * step->jolt + fmax(0, dx * dx + dy * dy - 4 * vague), gain = real / (real + vague);
    /* A jolt may last or not, and the next frames pick out the particles that guessed right. */
    double lasting = gain * gain * mcv_rng_uniform(rng) * 0.6;
    p->x += p->vx + gain * dx + place_noise * step->unit * mcv_rng_normal(rng);
    p->y += p->vy + gain * dy + place_noise * step->unit * mcv_rng_normal(rng);
    p->vx += lasting * dx;
    p->vy += lasting * dy;
}

static double confine(double value, double centre, double length)
{
    return fmax(centre - length / 2, fmin(value, centre + length / 2));
}

static void move_unseen(struct mcv_track_particle *p, const struct mcv_cloud_step *step, struct mcv_rng *rng)
{
    double dx = step->jolt * mcv_rng_normal(rng), dy = step->jolt * mcv_rng_normal(rng);
    double x = p->x + p->vx + dx, y = p->y + p->vy + dy;
    /* One that leaves waits just outside the frame. */
    p->x = confine(x, step->frame.x, step->frame.width + 2 * step->unit);
    p->y = confine(y, step->frame.y, step->frame.height + 2 * step->unit);
    double wander = 0.1, kept = p->x == x && p->y == y ? step->coasting : 0;
    p->vx = kept * p->vx + wander * dx;
    p->vy = kept * p->vy + wander * dy;
}

void mcv_cloud_move(struct mcv_cloud *cloud, const struct mcv_cloud_step *step, const struct mcv_sightings *sightings,
                    double *shares, struct mcv_rng *rng)
{
    const double peak_area = 0.05 * step->unit * step->unit;
    double masses[MCV_MAX_SIGHTINGS], choices[MCV_MAX_SIGHTINGS + 1];
    for (int k = 0; k < sightings->count; k++)
        masses[k] = peak_area * exp(sightings->items[k].score);
    for (size_t i = 0; i < cloud->count; i++)
        cloud->space->logs[i] = log(weigh_choices(&cloud->particles[i], step, sightings, masses, choices));
    resample(cloud, rng);
    for (int k = 0; k <= sightings->count; k++)
        shares[k] = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        struct mcv_track_particle *p = &cloud->particles[i];
        double sum = weigh_choices(p, step, sightings, masses, choices), left = sum * mcv_rng_uniform(rng);
        for (int k = 0; k <= sightings->count; k++)
            shares[k] += choices[k] / (sum * (double)cloud->count);
        int chosen = 0;
        while (chosen < sightings->count && (left -= choices[chosen]) > 0)
            chosen++;
        p->sighting = chosen < sightings->count ? chosen : -1;
        if (p->sighting < 0)
            move_unseen(p, step, rng);
        else
            move_to(p, &sightings->items[chosen], step, rng);
    }
}

static double profile_at(const struct mcv_profile *profile, double place)
{
    const double *v = profile->values;
    double u = confine((place - profile->middle) / profile->spacing, 0, 2);
    return u * (v[2] - v[0]) / 2 + u * u * ((v[0] + v[2]) / 2 - v[1]);
}

void mcv_cloud_resize(struct mcv_cloud *cloud, const struct mcv_profile *size, const struct mcv_profile *aspect,
                      struct mcv_rng *rng)
{
    /* The particles are kept near the places that were probed, and the shape returns slowly to the first. */
    const double pull = 0.2, homing = 0.005;
    for (size_t i = 0; i < cloud->count; i++) {
        struct mcv_track_particle *p = &cloud->particles[i];
        p->size += size_noise * mcv_rng_normal(rng) - pull * (p->size - size->middle);
        p->aspect += aspect_noise * mcv_rng_normal(rng) - pull * (p->aspect - aspect->middle) - homing * p->aspect;
        p->size = fmax(size->least, fmin(p->size, size->most));
        p->aspect = fmax(aspect->least, fmin(p->aspect, aspect->most));
        cloud->space->logs[i] = profile_at(size, p->size) + profile_at(aspect, p->aspect);
    }
    resample(cloud, rng);
}

struct mcv_track_particle mcv_cloud_mean(const struct mcv_cloud *cloud, int sighting)
{
    struct mcv_track_particle sum = {0};
    double total = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        const struct mcv_track_particle *p = &cloud->particles[i];
        double w = p->sighting == sighting ? 1 : 1e-12;
        sum = (struct mcv_track_particle){sum.x + w * p->x,   sum.y + w * p->y,       sum.vx + w * p->vx,
                                          sum.vy + w * p->vy, sum.size + w * p->size, sum.aspect + w * p->aspect};
        total += w;
    }
    return (struct mcv_track_particle){sum.x / total,    sum.y / total,      sum.vx / total, sum.vy / total,
                                       sum.size / total, sum.aspect / total, sighting};
}
