#include "image/sniff.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

enum { MOST_PADDING = 1 << 24 };

enum mcv_format mcv_sniff(struct mcv_feed *feed)
{
    for (size_t padding = 0; padding < MOST_PADDING && mcv_feed_peek(feed, 1); padding++, feed->next++)
        if (feed->buffer[feed->next] && !isspace(feed->buffer[feed->next]))
            break;
    size_t ready = mcv_feed_peek(feed, 3);
    const uint8_t *head = feed->buffer + feed->next;
    if (ready < 3)
        return ready ? MCV_UNKNOWN_FORMAT : MCV_NO_MORE;
    if (memcmp(head, "\x89PN", 3) == 0)
        return MCV_PNG;
    if (memcmp(head, "\xff\xd8\xff", 3) == 0)
        return MCV_JPEG;
    if (head[0] == 'P' && head[1] >= '1' && head[1] <= '6' && (isspace(head[2]) || head[2] == '#'))
        return MCV_PNM;
    bool tiff = memcmp(head, "II*", 3) == 0 || memcmp(head, "II+", 3) == 0 || memcmp(head, "MM", 3) == 0;
    return tiff ? MCV_TIFF : MCV_UNKNOWN_FORMAT;
}

/* Downloads and exports often have the name of another format. */
int mcv_fail_as_foreign(struct mcv_feed *feed, struct mcv_error *err)
{
    static const struct {
        size_t at;
        const char *mark, *name;
    } formats[] = {
        {8, "WEBP", "WebP"},
        {4, "ftyphei", "HEIC"},
        {4, "ftypavif", "AVIF"},
        {4, "ftyp", "video"},
        {0, "GIF8", "GIF"},
        {0, "BM", "BMP"},
        {0, "P7\n", "PAM"},
        {0, "%PDF", "PDF"},
        {0, "<!DOCTYPE h", "HTML"},
        {0, "<html", "HTML"},
        {0, "version https://git-lfs", "a pointer of Git LFS"},
    };
    for (size_t i = 0; i < MCV_COUNT(formats); i++) {
        size_t length = strlen(formats[i].mark);
        if (feed->end - feed->next >= formats[i].at + length &&
            memcmp(feed->buffer + feed->next + formats[i].at, formats[i].mark, length) == 0)
            return mcv_fail(err, MCV_BAD_INPUT, "not a PNG, JPEG, PNM or TIFF image, but %s", formats[i].name);
    }
    return mcv_fail(err, MCV_BAD_INPUT, "not a PNG, JPEG, PNM or TIFF image");
}

bool mcv_file_starts_as_image(const char *path)
{
    struct mcv_feed feed = {.fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (feed.fd < 0)
        return false;
    enum mcv_format format = mcv_sniff(&feed);
    close(feed.fd);
    return format > MCV_UNKNOWN_FORMAT && format != MCV_TIFF; /* raw photographs and the like begin as TIFF does */
}
