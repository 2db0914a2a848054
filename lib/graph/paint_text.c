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

/* Returns the letters beyond Latin-1 and common signs, for the caller to destroy; or NULL if there are none. */
static FcCharSet *copy_printable(const struct mcv_canvas *canvas, const char *text, char to[LONGEST_TEXT])
{
    FcCharSet *letters = NULL;
    const char *end = to + LONGEST_TEXT - 12;
    for (size_t left = strnlen(text, 2 * (size_t)LONGEST_TEXT); left && to < end;) {
        wchar_t c = 0;
        char *from = (char *)text, *decoded = (char *)&c;
        size_t rest = left, room = sizeof c;
        iconv(canvas->decoder, &from, &rest, &decoded, &room);
        size_t length = room ? 1 : left - rest;
        to = is_printable(c) ? mempcpy(to, text, length)
                             : stpcpy(to, c && c < 128 && strchr("\t\n\r", c) ? " " : REPLACEMENT);
        text += length, left -= length;
        if (is_printable(c) && c > 0xff && (c < 0x2000 || c > 0x2212) && (letters || (letters = FcCharSetCreate())))
            FcCharSetAddChar(letters, c);
    }
    *to = '\0';
    return letters;
}

/* Cairo takes every letter from one font, so this is the nearest to the one asked for that has them. */
static void select_font(const struct mcv_canvas *canvas, FcCharSet *letters)
{
    FcPattern *wanted = letters ? FcPatternCreate() : NULL, *font = NULL;
    FcChar8 *family = (FcChar8 *)canvas->font;
    FcResult result;
    if (wanted && FcPatternAddString(wanted, FC_FAMILY, family) && FcPatternAddCharSet(wanted, FC_CHARSET, letters) &&
        FcConfigSubstitute(NULL, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        if ((font = FcFontMatch(NULL, wanted, &result)))
            FcPatternGetString(font, FC_FAMILY, 0, &family);
    }
    bool readable = FcUtf8Len(family, (int)strlen((char *)family), &(int){0}, &(int){0});
    cairo_select_font_face(canvas->cairo, readable ? (char *)family : "", CAIRO_FONT_SLANT_NORMAL,
                           CAIRO_FONT_WEIGHT_NORMAL);
    if (font)
        FcPatternDestroy(font);
    if (wanted)
        FcPatternDestroy(wanted);
}

static double advance_of(cairo_t *cairo, const char *text)
{
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

/* Sets the font, leaves in `shown` what fits of the text, and returns its width. */
static double prepare(const struct mcv_canvas *canvas, const char *text, struct mcv_writing writing,
                      char shown[LONGEST_TEXT])
{
    FcCharSet *letters = copy_printable(canvas, text, shown);
    select_font(canvas, letters);
    if (letters)
        FcCharSetDestroy(letters);
    cairo_set_font_size(canvas->cairo, writing.size);
    double width = advance_of(canvas->cairo, shown);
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
        width = advance_of(canvas->cairo, shown);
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
    cairo_show_text(canvas->cairo, shown);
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
