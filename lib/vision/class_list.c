#include "vision/class_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

#define SEPARATORS " \t\r,;"

enum { MAX_FILE_SIZE = 1 << 20 };

int32_t mcv_key_parse(const char *text)
{
    size_t length = strlen(text);
    if (*text == '#')
        return length == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6
                   ? MCV_COLOUR_KEY + (int32_t)strtol(text + 1, NULL, 16)
                   : MCV_NO_KEY;
    long number = length && strspn(text, "0123456789") == length ? strtol(text, NULL, 10) : MCV_NO_KEY;
    return number <= UINT16_MAX ? (int32_t)number : MCV_NO_KEY;
}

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

static char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    for (size_t length = strlen(text); length && strchr(unwanted, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* Cuts a final colour off the text. */
static int32_t take_colour(char *text)
{
    char *hash = strrchr(trim(text, SEPARATORS "\""), '#');
    int32_t colour = hash && hash > text && strchr(SEPARATORS "\"", hash[-1]) ? mcv_key_parse(hash) : MCV_NO_KEY;
    if (colour != MCV_NO_KEY)
        *hash = '\0';
    return colour;
}

static bool means_unlabelled(const char *name, int32_t value)
{
    static const char *const words[] = {"unlabelled", "unlabeled", "void", "ignore"};
    for (size_t i = 0; i < MCV_COUNT(words) && value == MCV_UNLABELLED; i++)
        if (strcasecmp(name, words[i]) == 0)
            return true;
    return strcmp(name, "-") == 0;
}

/* `first` allows a header, such as pixlabel --list writes. */
static int read_line(struct mcv_class_list *list, char *text, bool first, struct mcv_classes *classes,
                     struct mcv_error *err)
{
    text = trim(text, SEPARATORS);
    char *word = strsep(&text, SEPARATORS);
    struct mcv_class_line line = {mcv_key_parse(trim(word, "\""))};
    if (line.value == MCV_NO_KEY && (!*word || *word == '#' || (first && !strpbrk(word, "0123456789"))))
        return 0;
    if (line.value == MCV_NO_KEY || !text)
        return mcv_fail(err, MCV_BAD_INPUT, "expected VALUE NAME [#RRGGBB], with a value from 0 to 65535 or a colour");
    line.colour = take_colour(text);
    if (line.value >= MCV_COLOUR_KEY && line.colour == MCV_NO_KEY)
        line.colour = line.value;
    const char *name = trim(text, SEPARATORS "\"");
    if (!*name)
        return mcv_fail(err, MCV_BAD_INPUT, "the class has no name");
    line.class = means_unlabelled(name, line.value) ? MCV_UNLABELLED : mcv_classes_add(classes, name, line.colour, err);
    if (line.class < 0)
        return -1;
    for (int i = 0; i < list->count; i++)
        if (list->lines[i].value == line.value)
            return mcv_fail(err, MCV_BAD_INPUT, "%s is listed twice", word);
    if (list->count == MCV_MAX_KEYS)
        return mcv_fail(err, MCV_BAD_INPUT, "more than the limit of %d lines", MCV_MAX_KEYS);
    list->lines[list->count++] = line;
    return 0;
}

int mcv_class_list_read(struct mcv_class_list *list, struct mcv_job *job, const char *path, struct mcv_classes *classes,
                        struct mcv_error *err)
{
    struct mcv_text text = {0};
    int result = mcv_input_slurp(job, path, MAX_FILE_SIZE, &text, err), number = 1;
    if (!result && strlen(text.data) < text.length)
        result = mcv_fail(err, MCV_BAD_INPUT, "%s: is UTF-16, or not text: save it as UTF-8", path);
    char *rest = result ? NULL : text.data + (strncmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    const char *ends = rest && !strchr(rest, '\n') ? "\r" : "\n";
    for (; rest && !result; number++)
        if (read_line(list, strsep(&rest, ends), number == 1, classes, err))
            result = mcv_fail(err, err->status, "%s:%d: %s", path, number, err->message);
    if (!result && !list->count)
        result = mcv_fail(err, MCV_BAD_INPUT, "%s: lists no class", path);
    free(text.data);
    return result;
}
