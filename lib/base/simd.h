/* Vectors of the native width, and maths on them. For *_kernel.c files: see isa.h. */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/isa.h"

#if defined(__AVX512F__)
#define MCV_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define MCV_VECTOR_BYTES 32
#else
#define MCV_VECTOR_BYTES 16
#endif

enum { MCV_DOUBLES = MCV_VECTOR_BYTES / 8, MCV_FLOATS = MCV_VECTOR_BYTES / 4 };

typedef double mcv_vd __attribute__((vector_size(MCV_VECTOR_BYTES)));
typedef float mcv_vf __attribute__((vector_size(MCV_VECTOR_BYTES)));
typedef uint64_t mcv_vu64 __attribute__((vector_size(MCV_VECTOR_BYTES)));
/* What comparisons give: all ones where true. */
typedef int64_t mcv_vd_mask __attribute__((vector_size(MCV_VECTOR_BYTES)));
typedef int32_t mcv_vf_mask __attribute__((vector_size(MCV_VECTOR_BYTES)));

#define MCV_INLINE static inline __attribute__((always_inline))

MCV_INLINE bool mcv_any_bit(mcv_vd_mask mask)
{
#if MCV_VECTOR_BYTES == 32 /* compilers would take the lanes out one by one */
    return __builtin_ia32_movmskps256((mcv_vf)mask);
#else
    int64_t any = 0;
    for (int i = 0; i < MCV_DOUBLES; i++)
        any |= mask[i];
    return any;
#endif
}

/* Defines mcv_vd_load, mcv_vf_load and so on. Addresses need no alignment. min and max give b if either is NaN. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define MCV_DEFINE_VECTOR(V, SCALAR, LANES, SQRT)                                                                      \
    MCV_INLINE V V##_load(const SCALAR *from)                                                                          \
    {                                                                                                                  \
        V v;                                                                                                           \
        memcpy(&v, from, sizeof v);                                                                                    \
        return v;                                                                                                      \
    }                                                                                                                  \
    MCV_INLINE void V##_store(SCALAR *to, V v)                                                                         \
    {                                                                                                                  \
        memcpy(to, &v, sizeof v);                                                                                      \
    }                                                                                                                  \
    MCV_INLINE V V##_all(SCALAR x)                                                                                     \
    {                                                                                                                  \
        return x - (V){0};                                                                                             \
    }                                                                                                                  \
    MCV_INLINE V V##_select(V##_mask mask, V yes, V no)                                                                \
    {                                                                                                                  \
        return (V)((mask & (V##_mask)yes) | (~mask & (V##_mask)no));                                                   \
    }                                                                                                                  \
    MCV_INLINE V V##_min(V a, V b)                                                                                     \
    {                                                                                                                  \
        return V##_select(a < b, a, b);                                                                                \
    }                                                                                                                  \
    MCV_INLINE V V##_max(V a, V b)                                                                                     \
    {                                                                                                                  \
        return V##_select(a > b, a, b);                                                                                \
    }                                                                                                                  \
    MCV_INLINE V V##_abs(V v)                                                                                          \
    {                                                                                                                  \
        return (V)((V##_mask)v & ~(V##_mask)V##_all(-(SCALAR)0));                                                      \
    }                                                                                                                  \
    MCV_INLINE V V##_sqrt(V v)                                                                                         \
    {                                                                                                                  \
        V root = v;                                                                                                    \
        for (int i = 0; i < (LANES); i++)                                                                              \
            root[i] = SQRT(v[i]);                                                                                      \
        return root;                                                                                                   \
    }                                                                                                                  \
    MCV_INLINE SCALAR V##_sum(V v)                                                                                     \
    {                                                                                                                  \
        SCALAR sum = 0;                                                                                                \
        for (int i = 0; i < (LANES); i++)                                                                              \
            sum += v[i];                                                                                               \
        return sum;                                                                                                    \
    }                                                                                                                  \
    MCV_INLINE bool V##_any(V##_mask mask)                                                                             \
    {                                                                                                                  \
        return mcv_any_bit((mcv_vd_mask)mask);                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

MCV_DEFINE_VECTOR(mcv_vd, double, MCV_DOUBLES, sqrt)
MCV_DEFINE_VECTOR(mcv_vf, float, MCV_FLOATS, sqrtf)

static inline double mcv_vd_dot(const double *a, const double *b, size_t count)
{
    mcv_vd parts[4] = {{0}};
    size_t i = 0;
    for (; i + 4 * MCV_DOUBLES <= count; i += 4 * MCV_DOUBLES)
        for (int p = 0; p < 4; p++)
            parts[p] += mcv_vd_load(a + i + p * MCV_DOUBLES) * mcv_vd_load(b + i + p * MCV_DOUBLES);
    for (; i + MCV_DOUBLES <= count; i += MCV_DOUBLES)
        parts[0] += mcv_vd_load(a + i) * mcv_vd_load(b + i);
    double sum = mcv_vd_sum(parts[0] + parts[1] + (parts[2] + parts[3]));
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* y += scale * x */
static inline void mcv_vd_add_scaled(double *restrict y, double scale, const double *restrict x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        y[i] += scale * x[i];
}

/* MCV_VD_MATH(tanh) defines mcv_vd_libm_tanh, and MCV_VF_MATH(tanhf) defines mcv_vf_libm_tanhf. They are glibc's
 * libmvec where it is complete, which is good to 4 units in the last place, and plain libm elsewhere. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#if MCV_VECTOR_BYTES == 64
#define MCV_VD_ABI "_ZGVeN8"
#define MCV_VF_ABI "_ZGVeN16"
#elif MCV_VECTOR_BYTES == 32
#define MCV_VD_ABI "_ZGVdN4"
#define MCV_VF_ABI "_ZGVdN8"
#else
#define MCV_VD_ABI "_ZGVbN2"
#define MCV_VF_ABI "_ZGVbN4"
#endif
#define MCV_VD_MATH(name) __attribute__((const)) mcv_vd mcv_vd_libm_##name(mcv_vd x) __asm__(MCV_VD_ABI "v_" #name);
#define MCV_VF_MATH(name) __attribute__((const)) mcv_vf mcv_vf_libm_##name(mcv_vf x) __asm__(MCV_VF_ABI "v_" #name);
#define MCV_VD_MATH2(name)                                                                                             \
    __attribute__((const)) mcv_vd mcv_vd_libm_##name(mcv_vd x, mcv_vd y) __asm__(MCV_VD_ABI "vv_" #name);
#else
#define MCV_BY_LANE(V, LANES, name, parameters, arguments)                                                             \
    static inline V V##_libm_##name parameters                                                                         \
    {                                                                                                                  \
        for (int i = 0; i < (LANES); i++)                                                                              \
            x[i] = name arguments;                                                                                     \
        return x;                                                                                                      \
    }
#define MCV_VD_MATH(name) MCV_BY_LANE(mcv_vd, MCV_DOUBLES, name, (mcv_vd x), (x[i]))
#define MCV_VF_MATH(name) MCV_BY_LANE(mcv_vf, MCV_FLOATS, name, (mcv_vf x), (x[i]))
#define MCV_VD_MATH2(name) MCV_BY_LANE(mcv_vd, MCV_DOUBLES, name, (mcv_vd x, mcv_vd y), (x[i], y[i]))
#endif

MCV_VD_MATH(exp)
MCV_VD_MATH(log)
MCV_VF_MATH(expf)
MCV_VF_MATH(logf)

/* Results near or below the least normal number are 0: underflow would take libmvec ten times as long. */
MCV_INLINE mcv_vd mcv_vd_exp(mcv_vd x)
{
    mcv_vd_mask tiny = x < -708.0;
    return (mcv_vd)(~tiny & (mcv_vd_mask)mcv_vd_libm_exp((mcv_vd)(~tiny & (mcv_vd_mask)x)));
}

MCV_INLINE mcv_vf mcv_vf_exp(mcv_vf x)
{
    mcv_vf_mask tiny = x < -87.0F;
    return (mcv_vf)(~tiny & (mcv_vf_mask)mcv_vf_libm_expf((mcv_vf)(~tiny & (mcv_vf_mask)x)));
}

/* Zero, which is common in densities, is kept off libmvec's slow path. */
MCV_INLINE mcv_vd mcv_vd_log(mcv_vd x)
{
    mcv_vd_mask zero = x == 0.0;
    return mcv_vd_select(zero, mcv_vd_all(-INFINITY), mcv_vd_libm_log(mcv_vd_select(zero, mcv_vd_all(1), x)));
}
