/* Tells a leak from a cache, by how a holding has changed while things came and went. It is pure.
 *
 * Until a cache is full, nothing tells it from a leak. So growth counts only once it has outlasted
 * the largest bound that a cache is taken to have. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Samples of one holding. The first is the base. */
typedef struct cc_course {
    size_t count;
    const uint32_t *events; /* how many things had died */
    const int64_t *amounts; /* in bytes, if it `has_size` */
    int64_t blocks;         /* gained since the base */
    bool has_size;
    int64_t plenty; /* no cache would gain this amount */
    int64_t window; /* one or two blocks may grow by this amount, and be only a buffer */
} cc_course;

typedef enum cc_trend {
    CC_LEVEL,     /* it is small, has stopped growing, or has been emptied */
    CC_UNDECIDED, /* it grows, and more events will tell */
    CC_SUSPECT,   /* it still grows, but has too few entries to rule a cache out */
    CC_LEAKS,
    CC_FLOODS, /* a leak so large that the process may not bear more of it */
} cc_trend;

/* A cache is taken to be full after `bound` events. */
cc_trend cc_trend_of(const cc_course *course, uint32_t bound);
/* When there will be no more events. It is never CC_UNDECIDED. */
cc_trend cc_final_trend_of(const cc_course *course, uint32_t bound);
/* Whether growth at this rate could give a finding, if the time lasts for about so many events. */
bool cc_could_be_reported(const cc_course *course, uint32_t bound, double events);

/* The events after which all has been decided that can be: a vector has doubled by then. */
uint32_t cc_most_events(uint32_t bound);
/* When the next sample is due. */
uint32_t cc_next_sample(uint32_t events, uint32_t bound);
