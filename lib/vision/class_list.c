#include "vision/class_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/lines.h"

enum { MOST_LINES = 100000 };

int mcv_classes_add(struct mcv_classes *classes, const char *name, int32_t colour, struct mcv_error *err)
{
    int class = mcv_classes_find(classes, name);
    if (class >= 0)
        return class;
    if (classes->count == MCV_MAX_CLASSES)
        return mcv_fail(err, MCV_BAD_INPUT, "more than the limit of %d classes", MCV_MAX_CLASSES);
    if (strlen(name) >= MCV_CLASS_NAME_SIZE)
        return mcv_fail(err, MCV_BAD_INPUT, "a name is longer than the limit of %d bytes", MCV_CLASS_NAME_SIZE - 1);
    class = classes->count++;
    memcpy(classes->names[class], name, strlen(name) + 1);
    classes->colours[class] = colour == MCV_NO_KEY ? mcv_class_colour(class) : (uint32_t)colour - MCV_COLOUR_KEY;
    return class;
}

static bool means_unlabelled(const char *name, int32_t value)
{
    static const char *const words[] = {"unlabelled", "unlabeled", "void", "ignore"};
    for (size_t i = 0; i < MCV_COUNT(words) && value == MCV_UNLABELLED; i++)
        if (strcasecmp(name, words[i]) == 0)
            return true;
    return strcmp(name, "-") == 0;
}

static int add_entry(struct mcv_class_list *list, struct mcv_class_entry entry, struct mcv_classes *classes,
                     struct mcv_error *err)
{
    if (!*entry.name || strchr(entry.name, '\n'))
        return mcv_fail(err, MCV_BAD_INPUT, "the class needs a name, on one line");
    for (int i = 0; i < list->count; i++)
        if (list->lines[i].value == entry.value)
            return mcv_fail(err, MCV_BAD_INPUT, "the value is listed twice");
    if (list->count == MCV_MAX_KEYS)
        return mcv_fail(err, MCV_BAD_INPUT, "more than the limit of %d values", MCV_MAX_KEYS);
    if (entry.value >= MCV_COLOUR_KEY && entry.colour == MCV_NO_KEY)
        entry.colour = entry.value;
    int class = means_unlabelled(entry.name, entry.value) ? MCV_UNLABELLED
                                                          : mcv_classes_add(classes, entry.name, entry.colour, err);
    if (class >= 0)
        list->lines[list->count++] = (struct mcv_class_line){entry.value, entry.colour, class};
    return class < 0 ? -1 : 0;
}

static int read_lines(struct mcv_class_list *list, struct mcv_lines *lines, struct mcv_class_layout *layout,
                      struct mcv_classes *classes, struct mcv_error *err)
{
    struct mcv_line line;
    int more;
    lines->separator = MCV_SEPARATOR_NONE;
    while ((more = mcv_lines_next(lines, &line, err)) > 0) {
        if (line.number > MOST_LINES)
            return mcv_lines_fail(lines, line.number, err, "more than the limit of %d lines", MOST_LINES);
        *line.end = '\0';
        struct mcv_class_entry entry;
        int found = mcv_class_line_read(layout, line.begin, &entry, err);
        if (found < 0 || (found && add_entry(list, entry, classes, err)))
            return mcv_lines_fail(lines, line.number, err, "%s", err->message);
    }
    if (more || list->count)
        return more;
    return mcv_fail(err, MCV_BAD_INPUT, "%s: lists no class, as " MCV_CLASS_FORM, lines->name);
}

int mcv_class_list_read(struct mcv_class_list *list, struct mcv_job *job, const char *path, struct mcv_classes *classes,
                        struct mcv_error *err)
{
    struct mcv_lines lines;
    struct mcv_class_layout layout = {0};
    bool failed = mcv_lines_open(&lines, job, path, err) || read_lines(list, &lines, &layout, classes, err);
    mcv_lines_close(&lines);
    free(layout.cells.items);
    return failed ? -1 : 0;
}
