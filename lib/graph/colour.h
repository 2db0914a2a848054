/* Colours, as 0xRRGGBB, that readers with any common colour blindness can tell apart. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MCV_GROUP_COLOURS = 12, MCV_GREY = 0x9a9a9a, MCV_WHITE = 0xffffff };

/* A palette that is a ramp runs from tone 0 to MCV_LAST_TONE, and the tone after that is for missing values. */
enum { MCV_LAST_TONE = 254, MCV_NO_TONE = 255 };

enum mcv_ramp {
    MCV_RAMP_VIVID, /* purple, green, yellow: every part shows on white */
    MCV_RAMP_BLUES, /* from nearly white */
};

/* Groups past the last colour start again. */
uint32_t mcv_group_colour(size_t group, bool dark);
/* The colours of the page, and of text and curves on it. */
uint32_t mcv_paper_colour(bool dark);
uint32_t mcv_ink_colour(bool dark);
void mcv_ramp_fill(enum mcv_ramp ramp, uint32_t palette[256]);
/* The tone for a share of the ramp, which may be NaN or out of range. */
uint8_t mcv_ramp_tone(double share);
uint32_t mcv_colour_mix(uint32_t from, uint32_t to, double share);
bool mcv_colour_is_dark(uint32_t colour);
