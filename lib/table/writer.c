#include "table/writer.h"

#include <string.h>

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
