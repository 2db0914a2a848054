/* Painting text, whatever its bytes. */
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

#include "graph/canvas.h"

enum { LONGEST_TEXT = 1024 };
#define ELLIPSIS "\u2026"
#define REPLACEMENT "\ufffd"

/* Cairo stops for good at anything but valid UTF-8, and counts Unicode's noncharacters as invalid. */
static bool is_printable(wchar_t c)
{
    return c >= ' ' && (c < 0x7f || c >= 0xa0) && c <= 0x10ffff && (c < 0xfdd0 || c > 0xfdef) && (c & 0xfffe) != 0xfffe;
}

static void copy_printable(const struct mcv_canvas *canvas, const char *text, char to[LONGEST_TEXT])
{
    const char *end = to + (LONGEST_TEXT - 12);
    for (size_t left = strnlen(text, 2 * (size_t)LONGEST_TEXT); left && to < end;) {
        wchar_t c = 0;
        char *from = (char *)text, *decoded = (char *)&c;
        size_t rest = left, room = sizeof c;
        iconv(canvas->decoder, &from, &rest, &decoded, &room);
        size_t length = room ? 1 : left - rest;
        to = is_printable(c) ? mempcpy(to, text, length) : stpcpy(to, c == '\t' || c == '\n' ? " " : REPLACEMENT);
        text += length, left -= length;
    }
    *to = '\0';
}

/* The nearest font to `family` that has the letters of the text, for the caller to destroy; or NULL. */
static FcPattern *find_font(const char *family, const char *text)
{
    FcCharSet *letters = FcCharSetCreate();
    FcPattern *wanted = letters ? FcPatternCreate() : NULL, *font = NULL;
    FcChar32 letter;
    FcResult result;
    for (int size; wanted && (size = FcUtf8ToUcs4((const FcChar8 *)text, &letter, (int)strlen(text))) > 0; text += size)
        FcCharSetAddChar(letters, letter);
    if (wanted && FcPatternAddString(wanted, FC_FAMILY, (const FcChar8 *)family) &&
        FcPatternAddCharSet(wanted, FC_CHARSET, letters) && FcConfigSubstitute(NULL, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        font = FcFontMatch(NULL, wanted, &result);
    }
    if (wanted)
        FcPatternDestroy(wanted);
    if (letters)
        FcCharSetDestroy(letters);
    return font;
}

/* Sets the canvas's own font, unless it lacks a letter of the text. */
static void select_font(const struct mcv_canvas *canvas, const char *text)
{
    char family[LONGEST_TEXT];
    cairo_glyph_t *glyphs = NULL;
    int count = 0, known = 0;
    copy_printable(canvas, canvas->font, family);
    cairo_select_font_face(canvas->cairo, family, CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    if (*text & 0x80)
        cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(canvas->cairo), 0, 0, text, -1, &glyphs, &count, NULL,
                                         NULL, NULL);
    while (known < count && glyphs[known].index)
        known++;
    cairo_glyph_free(glyphs);
    FcPattern *font = known < count ? find_font(family, text) : NULL;
    FcChar8 *name;
    if (font && FcPatternGetString(font, FC_FAMILY, 0, &name) == FcResultMatch)
        cairo_select_font_face(canvas->cairo, (char *)name, CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    if (font)
        FcPatternDestroy(font);
}

/* Returns the text's width. Cairo takes every letter of a string from one font, so stretches of ASCII and of other
 * letters are set apart. */
static double typeset(const struct mcv_canvas *canvas, const char *text, bool show)
{
    double width = 0;
    while (*text) {
        char stretch[LONGEST_TEXT];
        size_t length = 0;
        do
            stretch[length++] = *text++;
        while (*text && !((*text ^ *stretch) & 0x80));
        stretch[length] = '\0';
        select_font(canvas, stretch);
        cairo_text_extents_t extents;
        cairo_text_extents(canvas->cairo, stretch, &extents);
        width += extents.x_advance;
        if (show)
            cairo_show_text(canvas->cairo, stretch);
    }
    return width;
}

/* Sets the size, leaves in `shown` what fits of the text, and returns its width. */
static double prepare(const struct mcv_canvas *canvas, const char *text, struct mcv_writing writing,
                      char shown[LONGEST_TEXT])
{
    cairo_set_font_size(canvas->cairo, writing.size);
    copy_printable(canvas, text, shown);
    double width = typeset(canvas, shown, false);
    /* The middle gives way, since names often differ only at their ends. */
    char whole[LONGEST_TEXT];
    size_t length = strlen(shown);
    memcpy(whole, shown, length + 1);
    for (size_t kept = length; writing.room != 0 && width > writing.room + 1e-6 && kept;) {
        kept = (size_t)fmax(fmin((double)kept * writing.room / width, (double)kept - 1), 0);
        size_t head = (kept + 1) / 2, tail = length - kept / 2;
        while (head && (whole[head] & 0xc0) == 0x80)
            head--;
        while ((whole[tail] & 0xc0) == 0x80)
            tail++;
        memcpy(stpcpy(shown + head, ELLIPSIS), whole + tail, length - tail + 1);
        width = typeset(canvas, shown, false);
    }
    return width;
}

double mcv_canvas_measure(const struct mcv_canvas *canvas, const char *text, struct mcv_writing writing)
{
    char shown[LONGEST_TEXT];
    return prepare(canvas, text, writing, shown);
}

void mcv_canvas_write(const struct mcv_canvas *canvas, const char *text, double x, double y, struct mcv_writing writing)
{
    const double capital_height = 0.73;
    char shown[LONGEST_TEXT];
    double width = prepare(canvas, text, writing, shown);
    cairo_save(canvas->cairo);
    cairo_translate(canvas->cairo, x, y);
    cairo_rotate(canvas->cairo, writing.angle);
    cairo_move_to(canvas->cairo, -writing.along * width, (1 - writing.down) * capital_height * writing.size);
    typeset(canvas, shown, true);
    cairo_restore(canvas->cairo);
    cairo_new_path(canvas->cairo);
}

int mcv_fonts_load(struct mcv_error *err)
{
    const FcFontSet *fonts = FcInit() ? FcConfigGetFonts(NULL, FcSetSystem) : NULL;
    return fonts && fonts->nfont ? 0
                                 : mcv_fail(err, MCV_BAD_INPUT, "no font is installed: add one, such as DejaVu Sans");
}

void mcv_fonts_release(void)
{
    cairo_debug_reset_static_data();
    FcFini();
}
