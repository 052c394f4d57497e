/* A thread of the profiler's own, from Initialize to Shutdown, that does a job while a callback
 * waits. So the two take turns, and no run hangs by chance. It takes no lock itself. */
#pragma once

#include "faults/fault.h"

#define CC_WITH_WORKER                                                                             \
    COR_PRF_MONITOR_EXCEPTIONS, .finish = cc_start_worker, .on.Shutdown = cc_stop_worker

HRESULT cc_start_worker(void);
HRESULT cc_stop_worker(ICorProfilerCallback11 *self);

/* Only the first callback to ask gets the worker. That fires the fault. */
bool cc_gets_worker(void);
void cc_give_job(void (*next)(void));
/* Waits for the job, and gives the worker back. */
void cc_await_job(void);

/* All three. Returns whether the job was done. */
bool cc_on_worker(void (*next)(void));
