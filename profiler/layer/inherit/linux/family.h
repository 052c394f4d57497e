/* The C library's ways to wait for a child, to send a signal and to exit, each with a note. */
#pragma once

/* Finds the C library's functions, which is not safe in the signal handlers that call them. */
void cc_family_start(void);
