#include "table/column_name.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Where the indices of a name such as z.1 or z.1.2 start, or NULL. */
static const char *find_indices(const char *name)
{
    const char *start = NULL;
    for (const char *c = name + strlen(name); c > name; start = c) {
        const char *end = c;
        while (c > name && isdigit((unsigned char)c[-1]))
            c--;
        if (c == end || *c == '0' || c - name < 2 || *--c != '.')
            break;
    }
    return isalpha((unsigned char)*name) || *name == '_' ? start : NULL;
}

void mcv_spell_column(struct mcv_text *name, const char *given, size_t position, const char *previous)
{
    const char *indices = find_indices(given);
    size_t stem = indices ? (size_t)(indices - given) : 0;
    mcv_text_clear(name);
    if (!*given) {
        mcv_text_printf(name, "$%zu", position + 1);
    } else if (!indices || (isdigit((unsigned char)indices[-1]) && strncmp(indices, ".1", 2) != 0 &&
                            strncmp(given, previous, stem + 1) != 0)) {
        mcv_text_string(name, given);
    } else {
        mcv_text_append(name, given, stem);
        for (const char *c = indices; *c; c++)
            mcv_text_char(name, c == indices ? '[' : *c == '.' ? ',' : *c);
        mcv_text_char(name, ']');
    }
}

ptrdiff_t mcv_find_column(const char *const *names, size_t count, const char *name)
{
    ptrdiff_t found = -1, alike = 0;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(names[i], name) == 0)
            return (ptrdiff_t)i;
        if (strcasecmp(names[i], name) == 0) {
            found = (ptrdiff_t)i;
            alike++;
        }
    }
    return alike == 1 ? found : -1;
}
