#include "image/classes.h"

#include <string.h>

#include "base/memory.h"

int mcv_classes_find(const struct mcv_classes *classes, const char *name)
{
    for (int k = 0; k < classes->count; k++)
        if (strcmp(classes->names[k], name) == 0)
            return k;
    return -1;
}

uint32_t mcv_class_colour(int index)
{
    /* Black, then Okabe and Ito's colours, which the colour-blind can tell apart. */
    static const uint32_t first[] = {0x000000, 0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442, 0x0072b2, 0xd55e00, 0xcc79a7};
    return (size_t)index < MCV_COUNT(first) ? first[index] : (uint32_t)index * 0x9e3779b1U >> 8;
}
