#include "table/writer.h"

#include <string.h>

#include "table/decimal.h"

void mcv_cell_number(struct mcv_text *rows, double value, int digits)
{
    char *room = mcv_text_room(rows, MCV_DECIMAL_ROOM), *end = room ? mcv_decimal_print(room, value, digits) : NULL;
    if (end) {
        *end = '\t';
        mcv_text_advance(rows, end + 1 - room);
    } else {
        mcv_text_number(rows, value, digits);
        mcv_text_char(rows, '\t');
    }
}

/* At the start, # could be a comment, = a spreadsheet's formula and ` a code fence. */
static bool needs_quotes(const char *text)
{
    return !*text || strpbrk(text, "\t\r\n\"") || strchr("#=` ", *text) || text[strlen(text) - 1] == ' ';
}

void mcv_cell_text(struct mcv_text *rows, const char *text)
{
    if (!text || !needs_quotes(text)) {
        mcv_text_string(rows, text ? text : "NA");
    } else {
        mcv_text_char(rows, '"');
        for (; *text; text++) {
            if (*text == '"')
                mcv_text_char(rows, '"');
            mcv_text_char(rows, *text);
        }
        mcv_text_char(rows, '"');
    }
    mcv_text_char(rows, '\t');
}
