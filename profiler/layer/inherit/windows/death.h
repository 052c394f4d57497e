/* What a Windows process can say of its own end: its whole exit code, and where it crashed. */
#pragma once

#include <stdbool.h>

/* `started_as` is the harness's name for this process, or null. False if Windows will not have it.
 */
bool cc_death_watch(const char *started_as);
/* For the deputy's rounds. */
void cc_death_look_around(void);
