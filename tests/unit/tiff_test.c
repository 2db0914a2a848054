#include <stdio.h>
#include <tiffio.h>
#include <unistd.h>

#include "images.h"

static void start_page(TIFF *tiff, int width, int bits, int samples, int photometric)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, samples);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
}

START_TEST(tiff_keeps_sixteen_bits_in_tiles_and_planes)
{
    TIFF *tiff = TIFFOpen("a", "wb");
    start_page(tiff, 17, 16, 3, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, 16);
    for (int tile = 0; tile < 6; tile++)
        TIFFWriteTile(tiff, (uint16_t[256]){1000 * tile + 1}, tile % 2 * 16, 0, 0, tile / 2);
    TIFFClose(tiff);
    ASSERT_SAMPLES("a", MCV_READ_PICTURE, 1, 2001, 4001, [48] = 1001, 3001, 5001);
}
END_TEST

START_TEST(tiff_pages_are_images_but_thumbnails_are_not)
{
    TIFF *tiff = TIFFOpen("a", (const char *[]){"wl", "wb", "wl8", "wb8"}[_i]);
    for (int page = 0; page < 3; page++) {
        start_page(tiff, 2, 4, 1, PHOTOMETRIC_MINISWHITE);
        TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, page == 1 ? FILETYPE_REDUCEDIMAGE : 0);
        TIFFWriteScanline(tiff, (uint8_t[]){page}, 0, 0);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    ck_assert_int_eq(count_pages("a"), 2);
    struct mcv_image *image = read_last_page("a");
    ck_assert_mem_eq(image->bytes, "\xff\xdd", 2);
    mcv_image_free(image);
    ck_assert(!mcv_image_read(job, "a", MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "several images");
}
END_TEST

static const char *write_wide_tiff(int format, void *two_samples)
{
    TIFF *tiff = TIFFOpen("a", "w");
    start_page(tiff, 2, 32, 1, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format);
    TIFFWriteScanline(tiff, two_samples, 0, 0);
    TIFFClose(tiff);
    return "a";
}

START_TEST(wide_tiff_samples_are_read_if_they_fit)
{
    ASSERT_SAMPLES(write_wide_tiff(SAMPLEFORMAT_INT, (int32_t[]){3, 40000}), MCV_READ_VALUES, 3, 40000);
    ASSERT_SAMPLES(write_wide_tiff(SAMPLEFORMAT_IEEEFP, (float[]){0.2F, 1}), MCV_READ_PICTURE, 13107, 65535);
    ASSERT_SAMPLES(write_wide_tiff(SAMPLEFORMAT_IEEEFP, (float[]){0, 2}), MCV_READ_VALUES, 0, 2);
    ck_assert(!mcv_image_read(job, "a", MCV_READ_PICTURE, &err));
    ck_assert(!mcv_image_read(job, write_wide_tiff(SAMPLEFORMAT_INT, (int32_t[]){3, -1}), MCV_READ_VALUES, &err));
    assert_error(MCV_BAD_INPUT, "black and white are not known");
}
END_TEST

/* One pixel, whose last sample is of the kind `extra` unless that is negative. */
static TIFF *start_pixel(int bits, int samples, int photometric, int extra)
{
    TIFF *tiff = TIFFOpen("a", "w");
    start_page(tiff, 1, bits, samples, photometric);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    if (extra >= 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){extra});
    return tiff;
}

static const char *finish_pixel(TIFF *tiff, void *samples)
{
    TIFFWriteScanline(tiff, samples, 0, 0);
    TIFFClose(tiff);
    return "a";
}

#define PIXEL(type, photometric, extra, ...)                                                                           \
    finish_pixel(start_pixel(8 * sizeof(type), MCV_COUNT(((type[]){__VA_ARGS__})), photometric, extra),                \
                 (type[]){__VA_ARGS__})

START_TEST(inks_and_alpha)
{
    ASSERT_SAMPLES(PIXEL(uint16_t, PHOTOMETRIC_SEPARATED, -1, 0, 535, 65535, 52428), MCV_READ_PICTURE, 13107, 13000, 0);
    ASSERT_SAMPLES(PIXEL(uint8_t, PHOTOMETRIC_SEPARATED, EXTRASAMPLE_UNASSALPHA, 0, 155, 255, 0, 51), MCV_READ_MAP, 51,
                   20, 0);
    ASSERT_SAMPLES(PIXEL(uint8_t, PHOTOMETRIC_RGB, EXTRASAMPLE_ASSOCALPHA, 51, 20, 0, 51), MCV_READ_VALUES, 255, 100,
                   0);
    ASSERT_SAMPLES(PIXEL(uint8_t, PHOTOMETRIC_RGB, EXTRASAMPLE_UNSPECIFIED, 1, 2, 3, 4), MCV_READ_PICTURE, 1, 2, 3);
    ASSERT_SAMPLES(PIXEL(uint16_t, PHOTOMETRIC_MINISWHITE, EXTRASAMPLE_UNASSALPHA, 1, 65535), MCV_READ_PICTURE, 65534);
    ck_assert(!mcv_image_read(job, PIXEL(uint8_t, PHOTOMETRIC_MINISBLACK, EXTRASAMPLE_UNSPECIFIED, 1, 2),
                              MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "has 2 channels");
    ck_assert(!mcv_image_read(job, finish_pixel(start_pixel(20, 1, PHOTOMETRIC_MINISBLACK, -1), (int[1]){0}),
                              MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "samples of this kind");
}
END_TEST

START_TEST(twelve_bits_fill_the_range)
{
    finish_pixel(start_pixel(12, 3, PHOTOMETRIC_RGB, -1), (uint8_t[]){0xff, 0xf3, 0x33, 0, 0x10});
    ASSERT_SAMPLES("a", MCV_READ_PICTURE, 65535, 13107, 16);
    ASSERT_SAMPLES("a", MCV_READ_VALUES, 4095, 819, 1);
}
END_TEST

/* With 8-bit and with 16-bit colours in the map. */
START_TEST(a_palette_with_alpha)
{
    uint16_t unit = _i ? 257 : 1, map[3][16] = {{0, 255 * unit}, {0, 100 * unit}};
    TIFF *tiff = start_pixel(4, 2, PHOTOMETRIC_PALETTE, EXTRASAMPLE_UNASSALPHA);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, map[0], map[1], map[2]);
    ASSERT_SAMPLES(finish_pixel(tiff, (uint8_t[]){0x13}), MCV_READ_MAP, 51, 20, 0);
    ASSERT_SAMPLES("a", MCV_READ_VALUES, 1);
}
END_TEST

/* Its lower half is light. libtiff converts YCbCr, and only warns if a strip of JPEG is cut short. */
START_TEST(jpeg_in_tiff_is_turned_and_must_be_whole)
{
    TIFF *tiff = start_pixel(8, 3, PHOTOMETRIC_YCBCR, -1);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 32);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_JPEG);
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_RIGHTTOP);
    for (int y = 0; y < 32; y++)
        TIFFWriteScanline(tiff, (uint8_t[]){y / 16 * 200, y / 16 * 200, y / 16 * 200}, y, 0);
    TIFFClose(tiff);
    tiff = TIFFOpen("a", "r");
    off_t end = (off_t)(TIFFGetStrileOffset(tiff, 0) + TIFFGetStrileByteCount(tiff, 0));
    TIFFClose(tiff);
    struct mcv_image *image = must_read("a", MCV_READ_PICTURE);
    ck_assert(image->width == 32 && image->bytes[0] == 200 && image->bytes[3 * 31] == 0);
    mcv_image_free(image);
    FILE *file = fopen("a", "r+");
    fseek(file, end - 10, SEEK_SET);
    fputs("\xff\xd9", file);
    fclose(file);
    ck_assert(!mcv_image_read(job, "a", MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "premature end");
    assert_ok(truncate("a", end));
    ck_assert(!mcv_image_read(job, "a", MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "a: truncated");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, tiff_keeps_sixteen_bits_in_tiles_and_planes);
    tcase_add_loop_test(tests, tiff_pages_are_images_but_thumbnails_are_not, 0, 4);
    tcase_add_test(tests, wide_tiff_samples_are_read_if_they_fit);
    tcase_add_test(tests, inks_and_alpha);
    tcase_add_test(tests, twelve_bits_fill_the_range);
    tcase_add_loop_test(tests, a_palette_with_alpha, 0, 2);
    tcase_add_test(tests, jpeg_in_tiff_is_turned_and_must_be_whole);
}
