#include "base/isa.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
/* The C library has asked the processor already. Asking again is slow in a virtual machine. */
#define HAS(glibc_name, gcc_name) CPU_FEATURE_ACTIVE(glibc_name)
#elif defined(__x86_64__)
#define HAS(glibc_name, gcc_name) __builtin_cpu_supports(gcc_name)
#else
#define HAS(glibc_name, gcc_name) 0
#endif

const char *mcv_isa_name(enum mcv_isa isa)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

static enum mcv_isa best_supported(void)
{
    if (!(HAS(AVX2, "avx2") && HAS(FMA, "fma") && HAS(BMI2, "bmi2")))
        return MCV_ISA_BASELINE;
    if (HAS(AVX512F, "avx512f") && HAS(AVX512DQ, "avx512dq") && HAS(AVX512BW, "avx512bw") && HAS(AVX512VL, "avx512vl"))
        return MCV_ISA_AVX512;
    return MCV_ISA_AVX2;
}

enum mcv_isa mcv_isa(void)
{
    static atomic_int chosen = -1;
    int isa = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (isa >= 0)
        return isa;
    const char *cap = getenv("MCVISION_ISA");
    isa = best_supported();
    for (int lower = MCV_ISA_BASELINE; cap && lower < isa; lower++)
        if (strcmp(cap, mcv_isa_name(lower)) == 0)
            isa = lower;
    chosen = isa;
    return isa;
}
