/* One thread at a time may use the graph of locks. That thread may be stopped in a signal handler
 * that waits for the caller, so entering gives up after a while. */
#pragma once

#include <stdbool.h>

bool cc_graph_enter(void);
void cc_graph_leave(void);
