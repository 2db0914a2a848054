#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>
#include <libexif/exif-data.h>

#include "image/formats.h"

enum { MARK = 0xff, START_OF_IMAGE = 0xd8, EXIF_SEGMENT = JPEG_APP0 + 1, MULTI_PICTURE_SEGMENT = JPEG_APP0 + 2 };
enum { MAX_SCANS = 500 }; /* each takes a pass over the image; real files have about ten */

struct decoder {
    struct jpeg_decompress_struct jpeg; /* first, so that callbacks can find the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    bool may_lack_end;
    struct mcv_image *image;
    struct mcv_error *err;
};

/* Copies up to and including the next marker, and returns its code; -1 at the end. */
static int copy_to_marker(struct mcv_feed *feed, struct mcv_text *bytes)
{
    for (size_t ready; (ready = mcv_feed_peek(feed, 2)) >= 2 && !bytes->failed;) {
        const uint8_t *next = feed->buffer + feed->next, *mark = memchr(next, MARK, ready - 1);
        int code = mark ? mark[1] : MARK;
        mcv_feed_append(feed, bytes, mark ? (size_t)(mark - next) + (code == MARK ? 1 : 2) : ready - 1);
        if (code != MARK && code != 0)
            return code;
    }
    mcv_feed_append(feed, bytes, 1);
    return -1;
}

/* The NumberOfImages field (CIPA DC-007) of a segment, in either byte order; 0 if there is none. */
static int pictures_listed(const char *segment, size_t size)
{
    enum { FIELD = 12, VALUE_AT = 8 };
    if (size < FIELD || memcmp(segment, "MPF", 4) != 0)
        return 0;
    bool little = segment[4] == 'I';
    const uint8_t *field = memmem(segment, size - FIELD + 4, little ? "\x01\xb0\x04\0" : "\xb0\x01\0\x04", 4);
    return field ? field[little ? VALUE_AT : FIELD - 1] : 0;
}

int mcv_jpeg_cut(struct mcv_feed *feed, struct mcv_text *bytes, struct mcv_error *err)
{
    int pictures = 0, code;
    while ((code = copy_to_marker(feed, bytes)) >= 0 && code != JPEG_EOI) {
        bool stands_alone = code == 1 || (code >= JPEG_RST0 && code <= START_OF_IMAGE);
        if (stands_alone || !mcv_feed_append(feed, bytes, 2))
            continue;
        const uint8_t *end = (const uint8_t *)bytes->data + bytes->length;
        size_t size = MCV_MAX(end[-2] << 8 | end[-1], 2) - 2;
        if (mcv_feed_append(feed, bytes, size) && code == MULTI_PICTURE_SEGMENT && !pictures)
            pictures = pictures_listed(bytes->data + bytes->length - size, size);
    }
    return bytes->failed ? mcv_fail_memory(err) : pictures;
}

static void on_error(j_common_ptr jpeg)
{
    struct decoder *decoder = (struct decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        mcv_fail_memory(decoder->err);
    else
        mcv_fail(decoder->err, MCV_BAD_INPUT, "truncated, damaged or unsupported JPEG: %s", message);
    longjmp(decoder->escape, 1);
}

/* libjpeg only warns of lost pixels, and makes some up. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    bool lost = code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_ARITH_BAD_CODE ||
                code == JWRN_MUST_RESYNC || (code == JWRN_JPEG_EOF && !((struct decoder *)jpeg)->may_lack_end);
    if (level < 0 && lost)
        on_error(jpeg);
}

static void limit_scans(j_common_ptr jpeg)
{
    struct decoder *decoder = (struct decoder *)jpeg;
    if (decoder->jpeg.input_scan_number > MAX_SCANS) {
        mcv_fail(decoder->err, MCV_BAD_INPUT, "the JPEG has more than the limit of %d scans", MAX_SCANS);
        longjmp(decoder->escape, 1);
    }
}

/* 0 if there is none, or -1. Without memory libexif leaves entries out in silence. */
static int exif_orientation(jpeg_saved_marker_ptr segment, struct mcv_error *err)
{
    while (segment && (segment->data_length < 6 || memcmp(segment->data, "Exif\0", 6) != 0))
        segment = segment->next;
    if (!segment)
        return 0;
    errno = 0;
    ExifData *exif = exif_data_new();
    if (!exif)
        return mcv_fail_memory(err);
    exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION); /* which would add and change entries */
    exif_data_load_data(exif, segment->data, segment->data_length);
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = 0;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
        orientation = (int)MCV_MIN(exif_get_long(entry->data, exif_data_get_byte_order(exif)), UINT16_MAX);
    else if (errno == ENOMEM)
        orientation = mcv_fail_memory(err);
    exif_data_unref(exif);
    return orientation;
}

static int read_pixels(struct decoder *decoder, const struct mcv_text *bytes)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)bytes->data, bytes->length);
    jpeg_save_markers(jpeg, EXIF_SEGMENT, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return mcv_fail(decoder->err, MCV_BAD_INPUT, "a JPEG of %d channels is not read", jpeg->num_components);
    struct mcv_image *image = decoder->image =
        mcv_image_new((int)jpeg->image_width, (int)jpeg->image_height, jpeg->num_components, 8, decoder->err);
    if (!image)
        return -1;
    /* Some cameras leave the last marker off. Only in one scan of Huffman codes would it show if more were missing. */
    decoder->may_lack_end = !jpeg_has_multiple_scans(jpeg) && !jpeg->arith_code;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = image->bytes + jpeg->output_scanline * mcv_image_row_bytes(image);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (image->channels == 4) /* inverted, as Photoshop writes them and other readers assume */
        mcv_image_mix_inks(image);
    int orientation = exif_orientation(jpeg->marker_list, decoder->err);
    return orientation < 0 ? -1 : mcv_image_turn_upright(image, orientation, decoder->err);
}

static int read_guarded(struct decoder *decoder, const struct mcv_text *bytes)
{
    if (setjmp(decoder->escape))
        return -1;
    return read_pixels(decoder, bytes);
}

struct mcv_image *mcv_jpeg_decode(const struct mcv_text *bytes, struct mcv_error *err)
{
    struct decoder decoder = {.progress.progress_monitor = limit_scans, .err = err};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    if (read_guarded(&decoder, bytes)) {
        mcv_image_free(decoder.image);
        decoder.image = NULL;
    }
    jpeg_destroy_decompress(&decoder.jpeg);
    return decoder.image;
}
