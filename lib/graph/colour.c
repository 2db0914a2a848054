#include "graph/colour.h"

#include <math.h>

#include "base/memory.h"

uint32_t mcv_group_colour(size_t group, bool dark)
{
    /* Masataka Okabe and Kei Ito's set, then part of Paul Tol's muted one. */
    static const uint32_t colours[MCV_GROUP_COLOURS] = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00,
                                                        0x332288, 0x999933, 0x882255, 0x44aa99, 0xddcc77, 0x444444};
    uint32_t colour = colours[group % MCV_GROUP_COLOURS];
    return dark && mcv_colour_is_dark(colour) ? mcv_colour_mix(colour, MCV_WHITE, 0.3) : colour;
}

uint32_t mcv_paper_colour(bool dark)
{
    return dark ? 0x111111 : MCV_WHITE;
}

uint32_t mcv_ink_colour(bool dark)
{
    return dark ? 0xf0f0f0 : 0x1a1a1a;
}

void mcv_ramp_fill(enum mcv_ramp ramp, uint32_t palette[256])
{
    enum { STEPS = 6 };
    /* The first follows viridis, by Nathaniel Smith and Stefan van der Walt. */
    static const uint32_t stops[][STEPS + 1] = {
        [MCV_RAMP_VIVID] = {0x440154, 0x443983, 0x31688e, 0x21918c, 0x35b779, 0x90d743, 0xf4e11e},
        [MCV_RAMP_BLUES] = {0xf5f9fc, 0xcfe3f1, 0x9cc7e3, 0x5ca3cf, 0x1f7bb7, 0x0a5590, 0x06305c},
    };
    for (int tone = 0; tone <= MCV_LAST_TONE; tone++) {
        double place = (double)tone * STEPS / MCV_LAST_TONE;
        int stop = MCV_MIN((int)place, STEPS - 1);
        palette[tone] = mcv_colour_mix(stops[ramp][stop], stops[ramp][stop + 1], place - stop);
    }
    palette[MCV_NO_TONE] = 0xdddddd;
}

uint8_t mcv_ramp_tone(double share)
{
    return isnan(share) ? MCV_NO_TONE
           : share <= 0 ? 0
           : share >= 1 ? MCV_LAST_TONE
                        : (int)(share * (MCV_LAST_TONE + 1));
}

uint32_t mcv_colour_mix(uint32_t from, uint32_t to, double share)
{
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= (uint32_t)lrint((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;
    return mixed;
}

bool mcv_colour_is_dark(uint32_t colour)
{
    return 0.299 * (colour >> 16 & 255) + 0.587 * (colour >> 8 & 255) + 0.114 * (colour & 255) < 125;
}
