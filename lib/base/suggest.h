/* "Did you mean": the known name nearest to one that was mistyped. */
#pragma once

/* Start with only `typed` set, offer every known name, then read `best`: NULL if none is close. */
struct mcv_suggestion {
    const char *typed, *best;
    int distance;
};

void mcv_suggest(struct mcv_suggestion *suggestion, const char *known);
