/* Pauses too short for cc_sleep_milliseconds. */
#pragma once

/* May end early, at a signal; on Windows, as late as the next tick of the timer. It is safe in a
 * signal handler. */
void cc_sleep_microseconds(unsigned microseconds);
