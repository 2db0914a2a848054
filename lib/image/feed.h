/* Buffered bytes from a file or pipe. It never waits for more than it was asked for, so live streams flow. */
#pragma once
#include <stdint.h>

#include "base/text.h"

struct mcv_feed {
    int fd;
    int error; /* the errno of a failed read, after which the feed seems to have ended */
    size_t next, end;
    uint8_t buffer[65536];
};

/* Tries to have `count` bytes, which must fit the buffer, ready at buffer + next. Returns how many are ready. */
size_t mcv_feed_peek(struct mcv_feed *feed, size_t count);
/* These are false if the feed ends first. */
bool mcv_feed_read(struct mcv_feed *feed, void *to, size_t count);
bool mcv_feed_append(struct mcv_feed *feed, struct mcv_text *to, size_t count);

/* For regular files. */
uint64_t mcv_feed_position(const struct mcv_feed *feed);
void mcv_feed_seek(struct mcv_feed *feed, uint64_t position);

/* The next byte, or -1 at the end. */
static inline int mcv_feed_byte(struct mcv_feed *feed)
{
    return feed->next < feed->end || mcv_feed_peek(feed, 1) ? feed->buffer[feed->next++] : -1;
}
