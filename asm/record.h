/* Direct hooks that append a call to the trace with no lock and no call into C.
 *
 * The client ID is the function's symbol. When a hook cannot do it alone, as when the chunk is
 * full, it goes on to the stub in hooks.h, whose target must be cc_trace_write_call. */
#pragma once

void cc_record_enter(void);
void cc_record_leave(void);
void cc_record_tailcall(void);

/* For a timed trace whose clock is the processor's counter. */
void cc_record_timed_enter(void);
void cc_record_timed_leave(void);
void cc_record_timed_tailcall(void);

/* Only counts, on one thread: the floor that recording is measured against. */
void cc_count_hook(void);
