#include "image/feed.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

static size_t read_some(struct mcv_feed *feed, void *to, size_t most)
{
    ssize_t got = feed->error ? 0 : TEMP_FAILURE_RETRY(read(feed->fd, to, most));
    if (got < 0)
        feed->error = errno;
    return MCV_MAX(got, 0);
}

size_t mcv_feed_peek(struct mcv_feed *feed, size_t count)
{
    for (size_t got = 1; got && feed->end - feed->next < count; feed->end += got) {
        feed->end -= feed->next;
        memmove(feed->buffer, feed->buffer + feed->next, feed->end);
        feed->next = 0;
        got = read_some(feed, feed->buffer + feed->end, sizeof feed->buffer - feed->end);
    }
    return feed->end - feed->next;
}

bool mcv_feed_read(struct mcv_feed *feed, void *to, size_t count)
{
    size_t done = MCV_MIN(count, feed->end - feed->next);
    memcpy(to, feed->buffer + feed->next, done);
    feed->next += done;
    for (size_t got = 1; got && done < count; done += got)
        got = read_some(feed, (uint8_t *)to + done, count - done);
    return done == count;
}

bool mcv_feed_append(struct mcv_feed *feed, struct mcv_text *to, size_t count)
{
    while (count > 0 && !to->failed) {
        size_t ready = mcv_feed_peek(feed, 1);
        if (!ready)
            return false;
        ready = MCV_MIN(ready, count);
        mcv_text_append(to, feed->buffer + feed->next, ready);
        feed->next += ready;
        count -= ready;
    }
    return !to->failed;
}

uint64_t mcv_feed_position(const struct mcv_feed *feed)
{
    return lseek(feed->fd, 0, SEEK_CUR) - (feed->end - feed->next);
}

void mcv_feed_seek(struct mcv_feed *feed, uint64_t position)
{
    feed->next = feed->end = 0;
    if (lseek(feed->fd, (off_t)position, SEEK_SET) < 0)
        feed->error = errno;
}
