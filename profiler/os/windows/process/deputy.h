/* A thread that stands by to do another's work: where that may crash or hang, or the other has no
 * stack left, or is stuck. It borrows the other's thread-local variables, those of every DLL, so
 * the layer and the runtime take it for that thread. It is started early, since a new thread would
 * need the loader lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A thread's registers, as Windows has them. */
typedef struct _CONTEXT cc_registers; // NOLINT(bugprone-reserved-identifier,cert-dcl*): Windows'

typedef void cc_work(void *argument);

/* It calls `round` five times a second. */
void cc_deputy_start(void (*round)(void));
/* Call it before the other threads are killed. */
void cc_deputy_dismiss(void);

/* Has the deputy do `work` as the calling thread, and waits for some seconds at most. False if
 * there is no deputy. One caller at a time. */
bool cc_deputy_do(cc_work *work, void *argument);

/* Does `work`, and gives it up if it faults. */
void cc_attempt(cc_work *work, void *argument);
/* For a handler of faults. True if it has changed the registers so that an attempt ends. */
bool cc_give_up_attempt(cc_registers *registers);

typedef struct cc_stopped_thread {
    uint32_t id;
    char name[64];
} cc_stopped_thread;

/* For the deputy. Stops the other threads for good, but for one that is waiting for the deputy, and
 * shows each of them. It uses no heap: a thread may have been suspended with that locked. */
void cc_stop_all_threads(void (*visit)(const cc_stopped_thread *thread));
/* Attempts `work` as such a thread, whose registers are the argument. */
void cc_attempt_as(uint32_t thread, cc_work *work);
