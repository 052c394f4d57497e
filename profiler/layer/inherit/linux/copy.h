/* A copy of the process with only the calling thread, for work that may crash, hang or do harm. */
#pragma once

/* Runs `work` in a copy, and waits for the copy to end. No thread is left there to release a lock,
 * so one that it waits for is broken if possible, and otherwise the copy is ended. */
void cc_in_copy(void (*work)(const void *argument), const void *argument);
/* In a copy: runs `work` on a large stack, from which no unwinder gets back. It does not return. */
void cc_copy_finish_with(void (*work)(void *unused));
