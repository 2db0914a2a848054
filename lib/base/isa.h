/* One kernel source, several instruction sets. The Makefile compiles each *_kernel.c once per set. Such a file exports
 * one table of functions, which callers pick at run time:
 *
 *     MCV_KERNELS_DECLARE(struct mcv_blur_kernels, mcv_blur_kernels);            in the header
 *     const struct mcv_blur_kernels MCV_KERNELS_NAME(mcv_blur_kernels) = {...};  in blur_kernel.c
 *     MCV_KERNELS(mcv_blur_kernels)->rows(...);                                  in a caller
 */
#pragma once

enum mcv_isa { MCV_ISA_BASELINE, MCV_ISA_AVX2, MCV_ISA_AVX512 };

/* The best set that the processor has, but none above the one that the environment's MCVISION_ISA names. */
enum mcv_isa mcv_isa(void);
const char *mcv_isa_name(enum mcv_isa isa);

#ifndef MCV_ISA
#define MCV_ISA baseline
#endif
#define MCV_JOIN_EXPANDED(name, isa) name##_##isa
#define MCV_JOIN(name, isa) MCV_JOIN_EXPANDED(name, isa)
#define MCV_KERNELS_NAME(name) MCV_JOIN(name, MCV_ISA)
#define MCV_KERNELS(name) MCV_KERNELS_FOR(name, mcv_isa())

#ifdef __x86_64__
#define MCV_KERNELS_DECLARE(type, name) extern const type name##_baseline, name##_avx2, name##_avx512
#define MCV_KERNELS_FOR(name, isa)                                                                                     \
    ((const __typeof__(name##_baseline) *[]){&name##_baseline, &name##_avx2, &name##_avx512}[isa])
#else
#define MCV_KERNELS_DECLARE(type, name) extern const type name##_baseline
#define MCV_KERNELS_FOR(name, isa) ((void)(isa), &name##_baseline)
#endif
