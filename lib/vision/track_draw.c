#include "vision/track_draw.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"

enum { GLYPH_COLUMNS = 3, GLYPH_ROWS = 5 };

/* The figures 0 to 9: an octal digit for each row, from the top. */
static const uint16_t glyphs[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111, 075757, 075717};

/* Bright, so as to stand out from footage. */
static const uint32_t colours[] = {0xffe000, 0x00e0ff, 0xff40d0, 0x40ff40, 0xff8020, 0xb090ff, 0xff4040, 0xffffff};

static int within(double place, int limit)
{
    return (int)fmax(0, fmin(round(place), limit));
}

static void fill(struct mcv_image *frame, double left, double top, double width, double height, uint32_t colour)
{
    int right = within(left + width, frame->width), bottom = within(top + height, frame->height);
    for (int y = within(top, frame->height); y < bottom; y++)
        for (int x = within(left, frame->width); x < right; x++)
            for (int c = 0; c < 3; c++)
                frame->bytes[((size_t)y * frame->width + x) * 3 + c] = (uint8_t)(colour >> (16 - 8 * c));
}

static void outline(struct mcv_image *frame, struct mcv_box box, double pen, bool dashed, uint32_t colour)
{
    double left = box.x - box.width / 2, top = box.y - box.height / 2;
    int pieces = dashed ? 9 : 1;
    double across = box.width / pieces, down = box.height / pieces;
    for (int i = 0; i < pieces; i += 2) {
        fill(frame, left + i * across, top, across, pen, colour);
        fill(frame, left + i * across, top + box.height - pen, across, pen, colour);
        fill(frame, left, top + i * down, pen, down, colour);
        fill(frame, left + box.width - pen, top + i * down, pen, down, colour);
    }
}

/* Black figures on a tab that stands on `bottom`, or as near as the frame allows. */
static void label(struct mcv_image *frame, double left, double bottom, double pen, int id, uint32_t colour)
{
    char text[16];
    int length = snprintf(text, sizeof text, "%d", id);
    double width = (length * (GLYPH_COLUMNS + 1) + 1) * pen, height = (GLYPH_ROWS + 2) * pen;
    double top = fmax(0, fmin(bottom, frame->height) - height);
    left = fmax(0, fmin(left, frame->width - width));
    fill(frame, left, top, width, height, colour);
    for (int i = 0; i < length; i++)
        for (int y = 1; y <= GLYPH_ROWS; y++)
            for (int x = 1; x <= GLYPH_COLUMNS; x++)
                if (glyphs[text[i] - '0'] >> ((GLYPH_ROWS - y + 1) * GLYPH_COLUMNS - x) & 1)
                    fill(frame, left + (i * (GLYPH_COLUMNS + 1) + x) * pen, top + y * pen, pen, pen, 0);
}

void mcv_track_draw(const struct mcv_track *track, int id, struct mcv_image *frame)
{
    uint32_t colour = colours[(size_t)(id - 1) % MCV_COUNT(colours)];
    double dot = 1 + floor(MCV_MIN(frame->width, frame->height) / 720.0), pen = 2 * dot;
    for (size_t i = 0; i < track->cloud.count; i++)
        fill(frame, track->cloud.particles[i].x - dot / 2, track->cloud.particles[i].y - dot / 2, dot, dot, colour);
    outline(frame, track->box, pen, track->confidence < 0.5, colour);
    label(frame, track->box.x - track->box.width / 2, track->box.y - track->box.height / 2,
          track->box.width < 16 * pen ? dot : pen, id, colour);
}
