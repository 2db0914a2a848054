/* PBM, PGM and PPM: P1 to P3 are text, P4 to P6 binary. */
#include <ctype.h>
#include <limits.h>

#include "image/formats.h"

static int byte_outside_comments(struct mcv_feed *feed)
{
    int c = mcv_feed_byte(feed);
    if (c == '#')
        while (c >= 0 && c != '\n' && c != '\r')
            c = mcv_feed_byte(feed);
    return c;
}

static int first_after_blanks(struct mcv_feed *feed)
{
    int c = ' ';
    while (isspace(c))
        c = byte_outside_comments(feed);
    return c;
}

/* Takes the one blank after it too. Returns -1 if there is no number. */
static int read_number(struct mcv_feed *feed)
{
    int c = first_after_blanks(feed), number = 0;
    if (!isdigit(c))
        return -1;
    for (; isdigit(c) && number < INT_MAX / 10; c = byte_outside_comments(feed))
        number = 10 * number + c - '0';
    return c < 0 || isspace(c) ? number : -1;
}

/* A bitmap's 1 is black. */
static bool read_bitmap(struct mcv_feed *feed, struct mcv_image *image, bool text)
{
    int byte = 0;
    for (size_t i = 0; i < mcv_image_pixels(image); i++) {
        int bit = text ? 7 : (int)(i % image->width % 8);
        if (text)
            byte = first_after_blanks(feed) - '0';
        else if (bit == 0)
            byte = mcv_feed_byte(feed);
        if (byte < 0 || (text && byte > 1))
            return false;
        image->bytes[i] = !(byte >> (7 - bit) & 1);
    }
    return true;
}

static bool read_samples(struct mcv_feed *feed, struct mcv_image *image, int kind, int most)
{
    size_t count = mcv_image_pixels(image) * image->channels;
    if (kind % 3 == 1)
        return read_bitmap(feed, image, kind == 1);
    if (kind < 4) {
        for (size_t i = 0; i < count; i++) {
            int value = read_number(feed);
            if (value < 0 || value > most)
                return false;
            mcv_image_set_sample(image, i, value);
        }
        return true;
    }
    if (!mcv_feed_read(feed, image->bytes, count * (image->depth / 8)))
        return false;
    if (image->depth == 16)
        mcv_swap_bytes(image->bytes, count);
    return true;
}

static void stretch(struct mcv_image *image, uint32_t most)
{
    uint32_t white = mcv_image_white(image);
    if (most != white)
        for (size_t i = 0; i < mcv_image_pixels(image) * image->channels; i++)
            mcv_image_set_sample(image, i, (MCV_MIN(mcv_image_sample(image, i), most) * white + most / 2) / most);
}

struct mcv_image *mcv_pnm_read(struct mcv_feed *feed, enum mcv_read_mode mode, struct mcv_error *err)
{
    mcv_feed_byte(feed);
    int kind = mcv_feed_byte(feed) - '0';
    int width = read_number(feed);
    int height = read_number(feed);
    int most = kind % 3 == 1 ? 1 : read_number(feed);
    if (width < 0 || height < 0 || most < 1 || most > 65535) {
        mcv_fail(err, MCV_BAD_INPUT, "damaged PNM header");
        return NULL;
    }
    struct mcv_image *image = mcv_image_new(width, height, kind % 3 ? 1 : 3, most > 255 ? 16 : 8, err);
    if (!image)
        return NULL;
    if (!read_samples(feed, image, kind, most)) {
        mcv_fail(err, MCV_BAD_INPUT, "truncated or damaged PNM");
        mcv_image_free(image);
        return NULL;
    }
    image->bilevel = kind % 3 == 1;
    if (mode != MCV_READ_VALUES)
        stretch(image, most);
    return image;
}
