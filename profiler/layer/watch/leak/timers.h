/* The timers that the subject has created, by their IDs. Nothing here takes a lock. */
#pragma once

#include <stdint.h>

void cc_timer_created(uint64_t timer);
/* For anybody's timer. */
void cc_timer_deleting(uint64_t timer);
