#include "table/writer.h"

#include <string.h>

void mcv_cell_text(struct mcv_text *rows, const char *text)
{
    if (!text) {
        mcv_text_string(rows, "NA");
    } else if (*text && !strpbrk(text, "\t\r\n\"") && !strchr("# ", *text) && text[strlen(text) - 1] != ' ') {
        mcv_text_string(rows, text);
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
