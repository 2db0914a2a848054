#include "vision/skeleton.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/thinning_kernel.h"

enum { PASSES = 2, VECTOR_WORDS = MCV_ALIGNMENT / sizeof(uint64_t) };

int mcv_skeleton_start(struct mcv_skeleton *skeleton, int width, int height, struct mcv_error *err)
{
    *skeleton = (struct mcv_skeleton){height, (ptrdiff_t)mcv_round_up(width / 64 + 1, VECTOR_WORDS)};
    size_t border = skeleton->pitch + VECTOR_WORDS, size = mcv_skeleton_size(skeleton);
    uint64_t *memory = skeleton->memory = mcv_alloc(2 * (border + size) + height / 8 + 2, sizeof *memory, err);
    if (!memory)
        return -1;
    skeleton->words = memory + border;
    skeleton->doomed = skeleton->words + size + border;
    skeleton->stale = (uint8_t *)(skeleton->doomed + size) + 1;
    return 0;
}

void mcv_skeleton_release(struct mcv_skeleton *skeleton)
{
    free(skeleton->memory);
}

/* All pixels are judged before any goes. Returns whether any row needed it. */
static bool pare_once(struct mcv_skeleton *skeleton, int pass)
{
    enum { HAS_DOOMED = 0x80 };
    const struct mcv_thinning_kernels *kernels = MCV_KERNELS(mcv_thinning_kernels);
    const ptrdiff_t pitch = skeleton->pitch;
    uint8_t *stale = skeleton->stale;
    bool busy = false;
    for (int y = 0; y < skeleton->height; y++)
        if (stale[y]) {
            busy = true;
            stale[y]--;
            stale[y] |=
                HAS_DOOMED * kernels->doom(skeleton->doomed + y * pitch, skeleton->words + y * pitch, pitch, pass);
        }
    for (int y = 0; y < skeleton->height; y++)
        if (stale[y] & HAS_DOOMED) {
            uint64_t *restrict words = skeleton->words + y * pitch;
            const uint64_t *restrict doomed = skeleton->doomed + y * pitch;
#pragma omp simd
            for (ptrdiff_t i = 0; i < pitch; i++)
                words[i] ^= doomed[i];
            stale[y - 1] = stale[y] = PASSES;
            stale[y + 1] = (stale[y + 1] & HAS_DOOMED) | PASSES;
        }
    return busy;
}

void mcv_skeleton_pare(struct mcv_skeleton *skeleton)
{
    memset(skeleton->stale, PASSES, skeleton->height);
    for (int pass = 0; pare_once(skeleton, pass);)
        pass ^= 1;
}
