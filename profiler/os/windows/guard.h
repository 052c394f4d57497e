/* See os/guard.h. */
#pragma once

/* Call it once someone else has added a vectored handler. */
void cc_guard_go_first(void);
