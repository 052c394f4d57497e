/* What the hoarder's files share. */
#pragma once

#include <stdbool.h>

/* Each of these is called for each exception. */
void keep_within_bounds(void);
void open_every_way(bool closes);

void start_flusher(void);
void stop_flusher(void);
void close_in_odd_ways(void);
