/* A thread's alternate signal stack is small: the runtime's leaves a handler about 8 KiB. */
#pragma once

/* Calls `work`. If the thread is on that stack, the call is made on a larger one, with signals
 * blocked; no unwinder can then see the caller's frames. */
void cc_call_with_room(void (*work)(void *argument), void *argument);
