#include "vision/class_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/lines.h"

#define SEPARATORS " \t,;"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum column { VALUE, NAME, COLOUR, COLUMNS };

int32_t mcv_key_parse(const char *text)
{
    size_t length = strlen(text);
    if (*text == '#')
        return length == 7 && strspn(text + 1, HEX_DIGITS) == 6 ? MCV_COLOUR_KEY + (int32_t)strtol(text + 1, NULL, 16)
                                                                : MCV_NO_KEY;
    long number = length && strspn(text, DIGITS) == length ? strtol(text, NULL, 10) : MCV_NO_KEY;
    return number <= UINT16_MAX ? (int32_t)number : MCV_NO_KEY;
}

static char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    for (size_t length = strlen(text); length && strchr(unwanted, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* Reads three numbers to 255 with separators between, and moves past them. */
static int32_t scan_triple(char **text)
{
    int32_t colour = 0;
    char *next = *text;
    for (int c = 0; c < 3; c++) {
        next += strspn(next, SEPARATORS);
        long level = isdigit((unsigned char)*next) ? strtol(next, &next, 10) : -1;
        if (level < 0 || level > UINT8_MAX || !strchr(SEPARATORS "\")", *next))
            return MCV_NO_KEY;
        colour = colour << 8 | (int32_t)level;
    }
    *text = next;
    return MCV_COLOUR_KEY + colour;
}

/* Cuts the value off the front: a number, which a spreadsheet may have given decimals, or a colour. */
static int32_t take_value(char **text)
{
    int32_t value = scan_triple(text);
    if (value != MCV_NO_KEY)
        return value;
    char word[16] = "", *start = *text + (**text == '"');
    size_t length = strcspn(start, SEPARATORS "\".:=");
    if (length < sizeof word)
        memcpy(word, start, length);
    char *end = start + length;
    size_t zeros = *end == '.' || *end == ',' ? strspn(end + 1, "0") : 0;
    if (*end == '.' || (zeros && strchr(";\t", end[1 + zeros]) && end[1 + zeros]))
        end += 1 + zeros;
    end += *end == '"';
    *text = end;
    return strchr(SEPARATORS ":=", *end) ? mcv_key_parse(word) : MCV_NO_KEY;
}

/* All of the text, as #RRGGBB or three numbers, perhaps in quotes or brackets. */
static int32_t read_colour(char *text)
{
    text += *text == '"';
    char *end = text + (*text == '('), word[sizeof "#RRGGBB"] = "";
    int32_t colour = scan_triple(&end);
    if (*text == '#' && strspn(text + 1, HEX_DIGITS) == 6) {
        colour = mcv_key_parse(memcpy(word, text, sizeof word - 1));
        end = text + sizeof word - 1;
    }
    return end[strspn(end, "\")")] ? MCV_NO_KEY : colour;
}

/* Cuts a colour off the end. */
static int32_t take_colour(char *text)
{
    for (char *at = text; *at; at++) {
        bool starts_word = !strchr(SEPARATORS, *at) && (at == text ? *at == '#' : !!strchr(SEPARATORS, at[-1]));
        int32_t colour = starts_word ? read_colour(at) : MCV_NO_KEY;
        if (colour != MCV_NO_KEY) {
            *at = '\0';
            return colour;
        }
    }
    return MCV_NO_KEY;
}

static int fail_as_no_colour(const char *text, struct mcv_error *err)
{
    return mcv_fail(err, MCV_BAD_INPUT, "'%s' is no colour of the form #RRGGBB", text);
}

/* `separator` came after the value. Outside quotes, one more would start a column that has no meaning. */
static int read_name(char *text, char separator, struct mcv_class_entry *entry, struct mcv_error *err)
{
    char *name = trim(text, SEPARATORS), *last = name + strlen(name) - !!*name, *hash = strrchr(name, '#');
    entry->name = name;
    if (*name == '"' && last > name && *last == '"') {
        entry->name = mcv_cell_string(&(struct mcv_cell){name + 1, last, true, true});
        return 1;
    }
    if (*name == '"' || (isdigit((unsigned char)*name) && *last == '"') ||
        (separator && strchr(",;\t", separator) && strchr(name, separator)))
        return mcv_fail(err, MCV_BAD_INPUT,
                        "expected " MCV_CLASS_FORM ", but '%s' is several cells: quote it if it is one name, or name "
                        "the columns in a header",
                        name);
    return hash && strspn(hash + 1, HEX_DIGITS) >= 5 ? fail_as_no_colour(hash, err) : 1;
}

static int fail_as_no_value(struct mcv_error *err)
{
    return mcv_fail(err, MCV_BAD_INPUT, "expected " MCV_CLASS_FORM ", with a value from 0 to 65535 or a colour");
}

/* The words are in order of preference. */
static size_t find_column(const struct mcv_cells *cells, const char *const *words)
{
    for (; *words; words++)
        for (size_t i = 0; i < cells->count; i++)
            if ((size_t)(cells->items[i].end - cells->items[i].begin) == strlen(*words) &&
                strncasecmp(cells->items[i].begin, *words, strlen(*words)) == 0)
                return i;
    return SIZE_MAX;
}

/* Any other line above the classes is a title. */
static int look_for_header(struct mcv_class_layout *layout, char *text, struct mcv_error *err)
{
    static const char *const words[COLUMNS][4] = {
        {"value", "index", "id"}, {"name", "class", "label"}, {"colour", "color"}};
    char separator = text[strcspn(text, ",;\t")];
    if (!separator || mcv_cells_split(&layout->cells, text, text + strlen(text), separator, err))
        return separator ? -1 : 0;
    for (int i = 0; i < COLUMNS; i++)
        layout->columns[i] = find_column(&layout->cells, words[i]);
    bool in_order = layout->columns[VALUE] == 0 && layout->columns[NAME] == 1;
    if (in_order && layout->cells.used == 2 + (layout->columns[COLOUR] == 2))
        layout->past_titles = true;
    else if (layout->columns[VALUE] != SIZE_MAX && layout->columns[NAME] != SIZE_MAX)
        layout->separator = separator;
    return 0;
}

static int read_cells(struct mcv_class_layout *layout, char *text, struct mcv_class_entry *entry, struct mcv_error *err)
{
    char *end = text + strlen(text), *cells[COLUMNS];
    if (mcv_cells_split(&layout->cells, text, end, layout->separator, err))
        return -1;
    for (int i = 0; i < COLUMNS; i++)
        cells[i] = layout->columns[i] < layout->cells.count
                       ? (char *)mcv_cell_string(&layout->cells.items[layout->columns[i]])
                       : end;
    bool remark = text[strspn(text, " ")] == '#';
    *entry = (struct mcv_class_entry){take_value(&cells[VALUE]), read_colour(cells[COLOUR]), cells[NAME]};
    if (entry->value == MCV_NO_KEY)
        return remark ? 0 : fail_as_no_value(err);
    return *cells[COLOUR] && entry->colour == MCV_NO_KEY ? fail_as_no_colour(cells[COLOUR], err) : 1;
}

int mcv_class_line_read(struct mcv_class_layout *layout, char *text, struct mcv_class_entry *entry,
                        struct mcv_error *err)
{
    char *rest = text + strspn(text, SEPARATORS), *comment = strstr(rest, " # ");
    if (!rest[strspn(rest, SEPARATORS "\"")])
        return 0;
    if (layout->separator)
        return read_cells(layout, text, entry, err);
    if (comment && !strchr(comment, '"'))
        *comment = '\0';
    bool remark = rest[*rest == '"'] == '#' || mcv_line_is_comment(rest, rest + strlen(rest));
    bool title = !layout->past_titles && strcspn(rest, DIGITS) >= strcspn(rest, SEPARATORS);
    if ((entry->value = take_value(&rest)) == MCV_NO_KEY)
        return remark ? 0 : title ? look_for_header(layout, text, err) : fail_as_no_value(err);
    layout->past_titles = true;
    char separator = rest[strspn(rest, " ")];
    rest = trim(rest + strspn(rest, SEPARATORS ":="), SEPARATORS);
    entry->colour = take_colour(rest);
    return read_name(rest, separator, entry, err);
}
