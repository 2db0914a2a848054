/* Knowing a format by its first bytes. */
#pragma once
#include "image/feed.h"

enum mcv_format { MCV_NO_MORE, MCV_UNKNOWN_FORMAT, MCV_PNG, MCV_JPEG, MCV_PNM, MCV_TIFF };

/* What comes next, after any padding. */
enum mcv_format mcv_sniff(struct mcv_feed *feed);
/* Says what the feed holds, where that is no format of ours. */
int mcv_fail_as_foreign(struct mcv_feed *feed, struct mcv_error *err);
/* Whether a regular file begins as one of our formats does. */
bool mcv_file_starts_as_image(const char *path);
