/* Has every thread of a hung process describe itself. The harness asks for that with SIGSTKFLT,
 * just before it kills the process. */
#pragma once

void cc_roll_call_start(void);
/* For a process that is about to end by itself. The threads go on afterwards. */
void cc_roll_call_if_stuck(void);
