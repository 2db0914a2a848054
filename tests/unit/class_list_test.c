#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "support.h"
#include "vision/class_list.h"

static struct mcv_class_list list;
static struct mcv_classes classes;

static int read_list(const char *text)
{
    list.count = classes.count = 0;
    return mcv_class_list_read(&list, job, write_file("list", text), &classes, &err);
}

static const char *const same_lists[] = {
    "0 sky #56b4e9\n7 red brick #D55E00",
    "\357\273\2770\tsky\t#56b4e9\r\n\r\n7\tred brick\t#d55e00\t\t\r\n",
    "My classes\r\r# a note\rvalue;name;colour\r0;sky;#56b4e9\r;;\r7;red brick;#d55e00\r",
    "\"0\",\"sky\",\"#56b4e9\"\n\"\",\"\"\n\"7\",\"red brick\",\"#d55e00\"\n",
    "  0.0, sky, #56b4e9 # above\n7,00;red brick;#d55e00\n",
    "```\n0: sky 86 180 233\n07 = red brick (213, 94, 0)\n```\n",
    ",Colour,notes,Name,ID\n1,#56b4e9,,sky,0\n# a note\n2,\"213,94,0\",\"a, b\",red brick,7\n",
};

START_TEST(every_spelling_gives_the_same_list)
{
    assert_ok(read_list(same_lists[_i]));
    ck_assert_int_eq(list.count, 2);
    ck_assert(list.lines[0].value == 0 && list.lines[1].value == 7 && list.lines[1].class == 1);
    ck_assert_str_eq(classes.names[0], "sky");
    ck_assert_str_eq(classes.names[1], "red brick");
    ck_assert(classes.colours[0] == 0x56b4e9 && classes.colours[1] == 0xd55e00);
}
END_TEST

START_TEST(names_stay_as_they_are_and_equal_ones_merge)
{
    assert_ok(read_list("1 cell #2\n2,\"a, \"\"b\"\"\"\n64 128 64\ttype 1 2\n#0000ff cell #2\n255 Void\n9 -\n"));
    ck_assert_int_eq(classes.count, 3);
    ck_assert_str_eq(classes.names[0], "cell #2");
    ck_assert_str_eq(classes.names[1], "a, \"b\"");
    ck_assert_str_eq(classes.names[2], "type 1 2");
    ck_assert(list.lines[2].value == MCV_COLOUR_KEY + 0x408040 && classes.colours[2] == 0x408040);
    ck_assert(list.lines[3].class == 0 && list.lines[4].class == MCV_UNLABELLED &&
              list.lines[5].class == MCV_UNLABELLED);
}
END_TEST

static const char *const bad_lists[][2] = {
    {"# nothing\nsky\nroad\n", "list: lists no class"},
    {"0 a\nb 1\n", "list:2: expected VALUE"},
    {"65536 a\n", "list:1: expected VALUE"},
    {"1.5 a\n", "list:1: expected VALUE"},
    {"value,name\nNA,a\n", "list:2: expected VALUE"},
    {"name,value\na\n", "list:2: expected VALUE"},
    {"0 a\n0 b\n", "list:2: the value is listed twice"},
    {"0\n", "needs a name"},
    {"0,,#ffffff\n", "needs a name"},
    {"0,0,sky\n", "'0,sky' is several cells"},
    {"\"1\" 0 \"sky\"\n", "several cells"},
    {"0 \"sky\n", "list:1"},
    {"0 sky #56b4e\n", "'#56b4e' is no colour"},
    {"name,id,color\nsky,0,blue\n", "'blue' is no colour"},
    {"0 aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n", "limit of 63 bytes"},
    {"\377\3760", "UTF-16"},
};

START_TEST(a_bad_list_is_refused_with_the_cause)
{
    ck_assert_int_eq(read_list(bad_lists[_i][0]), -1);
    assert_error(MCV_BAD_INPUT, bad_lists[_i][1]);
}
END_TEST

START_TEST(long_lists_meet_their_limits)
{
    static const char *const limits[] = {"255 classes", "1024 values", "100000 lines"};
    struct mcv_text text = {0};
    for (int i = 0; i <= 100000; i++)
        mcv_text_printf(&text, _i == 2 ? "# %d %d\n" : "%d c%d\n", i, _i ? 0 : i);
    ck_assert_int_eq(read_list(text.data), -1);
    assert_error(MCV_BAD_INPUT, limits[_i]);
    free(text.data);
}
END_TEST

START_TEST(a_damaged_list_is_refused_or_usable)
{
    static const char bytes[] = " \t,;\"#\n(.07a";
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (int trial = 0; trial < 1000; trial++) {
        char text[200];
        int length = snprintf(text, sizeof text, "%s", same_lists[trial % MCV_COUNT(same_lists)]);
        for (int i = 0; i < 3; i++)
            text[mcv_rng_below(&rng, length)] = bytes[mcv_rng_below(&rng, sizeof bytes - 1)];
        if (read_list(text))
            assert_error(MCV_BAD_INPUT, "list:");
        for (int k = 0; k < classes.count; k++)
            ck_assert(*classes.names[k] && !strchr(classes.names[k], '\n') && classes.colours[k] <= 0xffffff);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_spelling_gives_the_same_list, 0, MCV_COUNT(same_lists));
    tcase_add_test(tests, names_stay_as_they_are_and_equal_ones_merge);
    tcase_add_loop_test(tests, a_bad_list_is_refused_with_the_cause, 0, MCV_COUNT(bad_lists));
    tcase_add_loop_test(tests, long_lists_meet_their_limits, 0, 3);
    tcase_add_test(tests, a_damaged_list_is_refused_or_usable);
}
