/* The cheapest clock that runs at one rate on every core. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct cc_clock {
    bool is_counter; /* the processor's own, which assembly can read; else the system's */
    uint64_t ticks_per_second;
} cc_clock;

/* Takes a few milliseconds, to measure the counter against the system's clock. */
cc_clock cc_clock_choose(void);
uint64_t cc_clock_read(const cc_clock *clock);
