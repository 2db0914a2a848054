#include "vision/thinning_kernel.h"

#include "base/simd.h"

enum { FLANK = 12 };

typedef uint8_t byte_vector __attribute__((vector_size(MCV_VECTOR_BYTES)));

static void above(uint64_t *words, const uint8_t *grades, size_t count, uint8_t least)
{
    for (size_t i = 0; i < 8 * count; i += MCV_DOUBLES) {
        byte_vector bytes;
        memcpy(&bytes, grades + 8 * i, sizeof bytes);
#if MCV_VECTOR_BYTES == 32
        int bits = __builtin_ia32_pmovmskb256((char __attribute__((vector_size(32))))(bytes > least));
#else /* a product gathers one bit from each of eight bytes */
        uint8_t __attribute__((vector_size(MCV_DOUBLES))) bits = __builtin_convertvector(
            ((mcv_vu64)(bytes > least) & 0x8040201008040201) * 0x0101010101010101 >> 56, __typeof__(bits));
#endif
        memcpy((uint8_t *)words + i, &bits, sizeof bits);
    }
}

MCV_INLINE mcv_vu64 load_words(const uint64_t *from)
{
    mcv_vu64 words;
    memcpy(&words, from, sizeof words);
    return words;
}

MCV_INLINE mcv_vu64 neighbours(const uint64_t *at, int dx)
{
    if (dx > 0)
        return load_words(at) >> 1 | load_words(at + 1) << 63;
    return load_words(at) << 1 | load_words(at - 1) >> 63;
}

MCV_INLINE mcv_vu64 two_or_more(mcv_vu64 a, mcv_vu64 b, mcv_vu64 c, mcv_vu64 d)
{
    return (a & b) | (c & d) | ((a | b) & (c | d));
}

/* A pixel goes if its neighbours form one piece, with two or three arms, and it is on the side that this pass takes.
 * The second pass is the first, turned half round. */
MCV_INLINE mcv_vu64 removable(const uint64_t *at, ptrdiff_t pitch, int east)
{
    const uint64_t *over = at - east * pitch, *below = at + east * pitch;
    mcv_vu64 e = neighbours(at, east), ne = neighbours(over, east), n = load_words(over);
    mcv_vu64 nw = neighbours(over, -east), w = neighbours(at, -east), sw = neighbours(below, -east);
    mcv_vu64 s = load_words(below), se = neighbours(below, east);
    mcv_vu64 a = ~e & (ne | n), b = ~n & (nw | w), c = ~w & (sw | s), d = ~s & (se | e);
    mcv_vu64 one_piece = (a | b | c | d) & ~two_or_more(a, b, c, d);
    mcv_vu64 two_arms = two_or_more(e | ne, n | nw, w | sw, s | se) & two_or_more(ne | n, nw | w, sw | s, se | e);
    mcv_vu64 four_arms = (e | ne) & (n | nw) & (w | sw) & (s | se) & (ne | n) & (nw | w) & (sw | s) & (se | e);
    mcv_vu64 sheltered = e & (ne | n | ~se);
    return load_words(at) & one_piece & two_arms & ~four_arms & ~sheltered;
}

static bool doom(uint64_t *doomed, const uint64_t *row, ptrdiff_t pitch, int pass)
{
    mcv_vu64 any = {0};
    for (ptrdiff_t i = 0; i < pitch; i += MCV_DOUBLES) {
        mcv_vu64 going = pass ? removable(row + i, pitch, -1) : removable(row + i, pitch, 1);
        memcpy(doomed + i, &going, sizeof going);
        any |= going;
    }
    return mcv_vd_any(any != 0);
}

/* Bilinear, for |dx| and |dy| up to 1. */
MCV_INLINE mcv_vf beside(const float *at, ptrdiff_t pitch, mcv_vf dx, mcv_vf dy)
{
    mcv_vf rows[3];
    for (int i = 0; i < 3; i++) {
        const float *row = at + (i - 1) * pitch;
        mcv_vf across = mcv_vf_select(dx < 0, mcv_vf_load(row - 1), mcv_vf_load(row + 1));
        rows[i] = mcv_vf_load(row) + mcv_vf_abs(dx) * (across - mcv_vf_load(row));
    }
    return rows[1] + mcv_vf_abs(dy) * (mcv_vf_select(dy < 0, rows[0], rows[2]) - rows[1]);
}

MCV_INLINE mcv_vf difference(const float *at, ptrdiff_t step)
{
    return mcv_vf_load(at + step) - mcv_vf_load(at - step);
}

MCV_INLINE mcv_vf curvature(const float *at, ptrdiff_t step)
{
    return mcv_vf_load(at - 2 * step) + mcv_vf_load(at + 2 * step) - 2 * mcv_vf_load(at);
}

/* The published form takes the ratio of the two curvatures for the tangent of the normal's angle, and allows 1%. Ours
 * takes the direction of the strongest downward curvature. On the flank of a curved ridge that runs along the ridge,
 * but there it is small beside the slope. */
MCV_INLINE mcv_vf_mask is_crest(const float *light, const float *broad, ptrdiff_t pitch, bool as_published)
{
    const mcv_vf zero = {0};
    mcv_vf xx = curvature(broad, 1), yy = curvature(broad, pitch);
    mcv_vf xy = difference(broad + pitch, 1) - difference(broad - pitch, 1), dx, dy;
    mcv_vf_mask ridge = ~(mcv_vf_mask){0};
    if (as_published) {
        dx = xx + 4e-5F * UINT16_MAX;
        dy = mcv_vf_select(xy > 0, -yy, mcv_vf_select(xy < 0, yy, zero));
    } else {
        mcv_vf least = (xx + yy) / 2 - mcv_vf_sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
        mcv_vf gx = difference(broad, 1), gy = difference(broad, pitch);
        ridge = (least < 0) & ((float)(FLANK * FLANK) * least * least >= gx * gx + gy * gy);
        dx = mcv_vf_select(xx < yy, least - yy, xy);
        dy = mcv_vf_select(xx < yy, xy, least - xx);
    }
    mcv_vf length = mcv_vf_sqrt(dx * dx + dy * dy), height = mcv_vf_load(light) * (as_published ? 1.01F : 1);
    dx = mcv_vf_select(length > 0, dx / length, mcv_vf_all(1));
    dy = mcv_vf_select(length > 0, dy / length, zero);
    return ridge & (height >= beside(light, pitch, dx, dy)) & (height >= beside(light, pitch, -dx, -dy));
}

static void crests(float *to, const float *light, const float *broad, ptrdiff_t pitch, int width, bool as_published)
{
    for (int x = 0; x < width; x += MCV_FLOATS)
        mcv_vf_store(to + x, mcv_vf_select(is_crest(light + x, broad + x, pitch, as_published), mcv_vf_load(light + x),
                                           mcv_vf_all(-1)));
}

const struct mcv_thinning_kernels MCV_KERNELS_NAME(mcv_thinning_kernels) = {above, doom, crests};
