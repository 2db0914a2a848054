#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <jpeglib.h>

#include "base/random.h"
#include "image/png_write.h"
#include "image/source.h"
#include "images.h"
#include "support.h"

#define WRITE_LITERAL(name, text) write_bytes(name, text, sizeof(text) - 1)

START_TEST(reads_every_kind_of_pnm)
{
    ASSERT_SAMPLES(write_file("a", "P1 3 1 101"), MCV_READ_PICTURE, 0, 255, 0);
    ASSERT_SAMPLES(write_file("a", "P2\n# note\n3 1\n4\n0 1 4\n"), MCV_READ_PICTURE, 0, 64, 255);
    ASSERT_SAMPLES("a", MCV_READ_VALUES, 0, 1, 4);
    ASSERT_SAMPLES(write_file("a", "P3 1 1 255 1 2 3"), MCV_READ_PICTURE, 1, 2, 3);
    ASSERT_SAMPLES(WRITE_LITERAL("a", "P4 2 2\n\x80\x40"), MCV_READ_PICTURE, 0, 255, 255, 0);
    ASSERT_SAMPLES(WRITE_LITERAL("a", "P5 2 1 255\n\n "), MCV_READ_PICTURE, 10, 32);
    ASSERT_SAMPLES(WRITE_LITERAL("a", "P6 1 1 65535\n\1\2\3\4\5\6"), MCV_READ_PICTURE, 0x102, 0x304, 0x506);
    ck_assert(!mcv_image_read(job, write_file("a", "P5 2 2 255\nabc"), MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "a: truncated");
    ck_assert(!mcv_image_read(job, write_file("a", "P5 900000 900000 255\n"), MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "outside the limits");
}
END_TEST

START_TEST(png_keeps_samples_and_names)
{
    const struct mcv_classes classes = {2, {0x010203, 0xa0b0c0}, {"sky", "f\xc3\xb6hn\t\"wind\""}};
    const struct mcv_image map = {2, 1, 1, 8, .bytes = (uint8_t[]){1, 0}, (struct mcv_classes *)&classes};
    const struct mcv_image deep = {1, 1, 3, 16, .words = (uint16_t[]){1, 258, 65534}};
    struct mcv_text bytes = {0};
    assert_ok(mcv_png_encode(&map, &bytes, &err));
    ASSERT_SAMPLES(write_bytes("a", bytes.data, bytes.length), MCV_READ_PICTURE, 0xa0, 0xb0, 0xc0, 1, 2, 3);
    ASSERT_SAMPLES("a", MCV_READ_MAP, 1, 0);
    struct mcv_image *again = must_read("a", MCV_READ_LABELS);
    ck_assert_mem_eq(again->palette, &classes, sizeof classes);
    mcv_image_free(again);
    assert_ok(mcv_png_encode(&deep, &bytes, &err));
    ck_assert_int_eq(count_pages(write_bytes("a", bytes.data, bytes.length)), 2);
    again = read_last_page("a");
    ck_assert_mem_eq(again->words, deep.words, 3 * sizeof(uint16_t));
    mcv_image_free(again);
    free(bytes.data);
}
END_TEST

/* Blocks that are kept move each encoding to another address. */
START_TEST(png_bytes_do_not_depend_on_addresses)
{
    enum { PLACES = 1000 };
    static void *blocks[PLACES];
    struct mcv_image *image = mcv_image_new(8, 8, 1, 8, &err);
    memset(image->bytes, 0, mcv_image_pixels(image));
    struct mcv_text first = {0}, again = {0};
    assert_ok(mcv_png_encode(image, &first, &err));
    int different = 0;
    for (int i = 0; i < PLACES; i++) {
        blocks[i] = malloc(1 << 16);
        mcv_text_clear(&again);
        different += mcv_png_encode(image, &again, &err) || again.length != first.length ||
                     memcmp(again.data, first.data, first.length) != 0;
    }
    ck_assert_int_eq(different, 0);
    for (int i = 0; i < PLACES; i++)
        free(blocks[i]);
    free(first.data);
    free(again.data);
    mcv_image_free(image);
}
END_TEST

START_TEST(narrowing_rounds_to_the_nearest)
{
    struct mcv_image *image = mcv_image_new(256, 256, 1, 16, &err);
    for (int i = 0; i <= UINT16_MAX; i++)
        image->words[i] = i;
    mcv_image_narrow(image);
    int wrong = 0;
    for (int i = 0; i <= UINT16_MAX; i++)
        wrong += image->bytes[i] != (i + 128) / 257;
    ck_assert_int_eq(wrong, 0);
    mcv_image_free(image);
}
END_TEST

/* 24x16, in flat blocks of 8x8 whose greys are 0 40 80 over 120 160 200. `segment` may be NULL. */
static void append_jpeg(FILE *file, int marker, const char *segment, size_t size)
{
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = 24;
    jpeg.image_height = 16;
    jpeg.input_components = 1;
    jpeg.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    if (segment)
        jpeg_write_marker(&jpeg, marker, (const JOCTET *)segment, size);
    for (int y = 0; y < 16; y++) {
        JSAMPLE row[24];
        for (int x = 0; x < 24; x++)
            row[x] = 40 * (y / 8 * 3 + x / 8);
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
}

START_TEST(jpeg_is_turned_upright)
{
    /* The blocks in reading order, from the Exif standard's table of where row 0 and column 0 belong. */
    static const char *const upright[] = {"",       "012345", "210543", "543210", "345012",
                                          "031425", "304152", "524130", "251403"};
    char exif[] = "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0\0\0\0\0";
    exif[25] = (char)_i;
    FILE *file = fopen("a", "w");
    append_jpeg(file, JPEG_APP0 + 1, exif, sizeof exif);
    fclose(file);
    struct mcv_image *image = must_read("a", MCV_READ_PICTURE);
    int across = _i < 5 ? 3 : 2;
    ck_assert_int_eq(image->width, 8 * across);
    for (int block = 0; block < 6; block++)
        ck_assert_int_eq(image->bytes[8 * (block / across * image->width + block % across)],
                         40 * (upright[_i][block] - '0'));
    mcv_image_free(image);
}
END_TEST

START_TEST(what_cameras_append_is_no_image)
{
    static const char two_pictures[] = "MPF\0MM\0*\0\0\0\x08\0\1\xb0\1\0\4\0\0\0\1\0\0\0\2";
    FILE *file = fopen("a", "w");
    append_jpeg(file, JPEG_APP0 + 2, two_pictures, sizeof two_pictures);
    append_jpeg(file, 0, NULL, 0);
    append_jpeg(file, JPEG_COM, "\xff\xd9", 2);
    fputs("a video clip", file);
    fclose(file);
    ck_assert_int_eq(count_pages("a"), 2);
}
END_TEST

START_TEST(jpeg_may_lack_its_end_marker_but_no_more)
{
    FILE *file = fopen("a", "w");
    append_jpeg(file, 0, NULL, 0);
    long size = ftell(file);
    fclose(file);
    assert_ok(truncate("a", size - 2));
    mcv_image_free(must_read("a", MCV_READ_PICTURE));
    assert_ok(truncate("a", size - 7));
    ck_assert(!mcv_image_read(job, "a", MCV_READ_PICTURE, &err));
    assert_error(MCV_BAD_INPUT, "a: truncated");
}
END_TEST

static const char *write_cmyk_jpeg(bool progressive)
{
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    FILE *file = fopen("a", "w");
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = jpeg.image_height = 1;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_scanlines(&jpeg, (JSAMPROW[]){(JSAMPLE[]){255, 100, 0, 51}}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
    return "a";
}

static struct mcv_text bytes_of(const char *path)
{
    struct mcv_text bytes = {0};
    assert_ok(mcv_input_slurp(job, path, 1 << 20, &bytes, &err));
    return bytes;
}

static struct mcv_text sample_file(int kind)
{
    struct mcv_text bytes = {0};
    if (kind == 0)
        return bytes_of(write_cmyk_jpeg(true));
    if (kind == 1)
        assert_ok(
            mcv_png_encode(&(struct mcv_image){3, 2, 1, 8, .bytes = (uint8_t[]){1, 2, 3, 4, 5, 6}}, &bytes, &err));
    else
        mcv_text_string(&bytes, (const char *[]){"P6 2 1 999\n\1a\1b\1c\1d\1e\1f", "P3 #\n1 1 9 1 2 3", "P4 9 2 abcd",
                                                 "P1 2 2 0110"}[kind - 2]);
    return bytes;
}

START_TEST(jpeg_inks_are_mixed)
{
    ASSERT_SAMPLES(write_cmyk_jpeg(_i), MCV_READ_PICTURE, 51, 20, 0);
}
END_TEST

/* A progressive JPEG that is cut between two scans would decode, to a blurred picture. */
START_TEST(a_file_cut_anywhere_is_refused)
{
    struct mcv_text bytes = sample_file(_i);
    for (size_t size = 0; size < bytes.length; size++) {
        ck_assert_msg(!mcv_image_read(job, write_bytes("b", bytes.data, size), MCV_READ_PICTURE, &err), "%zu", size);
        assert_error(MCV_BAD_INPUT, "b: ");
    }
    free(bytes.data);
}
END_TEST

START_TEST(a_damaged_file_is_refused_or_gives_an_image)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, _i, 0);
    struct mcv_text bytes = sample_file(_i);
    for (int trial = 0; trial < 200; trial++) {
        char *byte = bytes.data + mcv_rng_below(&rng, bytes.length), was = *byte;
        *byte = (char)(was ^ 1 << mcv_rng_below(&rng, 8));
        struct mcv_image *image = mcv_image_read(job, write_bytes("b", bytes.data, bytes.length), trial % 4, &err);
        ck_assert(image ? _i != 1 || memcmp(image->bytes, "\1\2\3\4\5\6", 6) == 0 : err.status == MCV_BAD_INPUT);
        mcv_image_free(image);
        *byte = was;
    }
    free(bytes.data);
}
END_TEST

/* Noise needs several chunks, and several bands of rows. */
START_TEST(a_large_png_comes_back_whole)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    struct mcv_image *image = mcv_image_new(_i ? 50000 : 301, _i ? 3 : 400, 3, 16, &err);
    size_t size = image->height * mcv_image_row_bytes(image);
    mcv_rng_fill_bits(&rng, (uint64_t *)(void *)image->bytes, size / 8);
    struct mcv_text bytes = {0};
    assert_ok(mcv_png_encode(image, &bytes, &err));
    struct mcv_image *again = must_read(write_bytes("a", bytes.data, bytes.length), MCV_READ_PICTURE);
    ck_assert(memcmp(image->bytes, again->bytes, size) == 0);
    mcv_image_free(image);
    mcv_image_free(again);
    free(bytes.data);
}
END_TEST

/* The writing end stays open, so a reader that wanted more would hang. */
START_TEST(a_live_pipe_gives_each_image_at_once)
{
    int ends[2];
    char path[32];
    assert_ok(pipe(ends));
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    FILE *file = fdopen(ends[1], "w");
    struct mcv_paths paths = {&(struct mcv_path){path, ""}, 1};
    struct mcv_source *source = mcv_source_open(job, &paths, MCV_READ_PICTURE, &err);
    struct mcv_image *image;
    for (int frame = 0; frame < 4; frame++) {
        if (frame % 2)
            fputs("P5 1 1 255 a", file);
        else
            append_jpeg(file, 0, NULL, 0);
        fflush(file);
        ck_assert_int_eq(mcv_source_next(source, &image, &err), 1);
        ck_assert_int_eq(image->width, frame % 2 ? 1 : 24);
        mcv_image_free(image);
    }
    fclose(file);
    ck_assert_int_eq(mcv_source_next(source, &image, &err), 0);
    mcv_source_free(source);
    close(ends[0]);
}
END_TEST

START_TEST(names_sort_naturally)
{
    static const char *const names[] = {"", "01", "1", "2", "10", "a", "a2", "a2b", "a10", "a099999999999999999999",
                                        "b"};
    for (size_t i = 0; i < MCV_COUNT(names); i++)
        for (size_t k = 0; k < MCV_COUNT(names); k++)
            ck_assert_int_eq(mcv_compare_naturally(names[i], names[k]) < 0, i < k);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_every_kind_of_pnm);
    tcase_add_test(tests, png_keeps_samples_and_names);
    tcase_add_test(tests, png_bytes_do_not_depend_on_addresses);
    tcase_add_test(tests, narrowing_rounds_to_the_nearest);
    tcase_add_loop_test(tests, jpeg_is_turned_upright, 1, 9);
    tcase_add_test(tests, what_cameras_append_is_no_image);
    tcase_add_test(tests, jpeg_may_lack_its_end_marker_but_no_more);
    tcase_add_loop_test(tests, jpeg_inks_are_mixed, 0, 2);
    tcase_add_loop_test(tests, a_file_cut_anywhere_is_refused, 0, 6);
    tcase_add_loop_test(tests, a_damaged_file_is_refused_or_gives_an_image, 0, 6);
    tcase_add_loop_test(tests, a_large_png_comes_back_whole, 0, 2);
    tcase_add_test(tests, a_live_pipe_gives_each_image_at_once);
    tcase_add_test(tests, names_sort_naturally);
}
