/* Pauses too short for cc_sleep_milliseconds. */
#pragma once

/* May end early, at a signal. It is safe in a signal handler. */
void cc_sleep_microseconds(unsigned microseconds);
