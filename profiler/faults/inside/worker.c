#include "faults/inside/worker.h"

#include "os/plain_thread.h"

typedef enum stage {
    FREE,
    TAKEN,
    GIVEN,
    DONE,
    SPENT,
    ENDING
} stage;

static cc_own_thread worker;
static _Atomic stage now;
static void (*job)(void);

static bool advance(stage from, stage to)
{
    return atomic_compare_exchange_strong(&now, &from, to);
}

static void *work(void *unused)
{
    for (; now != ENDING; cc_sleep_milliseconds(1)) {
        if (now == GIVEN) {
            job();
            now = DONE;
        }
    }
    return unused;
}

HRESULT cc_start_worker(void)
{
    now = FREE;
    return cc_plain_thread_start(&worker, work, NULL) ? S_OK : E_FAIL;
}

HRESULT cc_stop_worker(ICorProfilerCallback11 *self)
{
    while (!advance(FREE, ENDING) && !advance(SPENT, ENDING))
        cc_sleep_milliseconds(1);
    cc_plain_thread_join(worker);
    return cc_reference_shutdown(self);
}

bool cc_gets_worker(void)
{
    if (!advance(FREE, TAKEN))
        return false;
    cc_fault_fires();
    return true;
}

void cc_give_job(void (*next)(void))
{
    job = next;
    now = GIVEN;
}

void cc_await_job(void)
{
    while (!advance(DONE, SPENT))
        cc_sleep_milliseconds(1);
}

bool cc_on_worker(void (*next)(void))
{
    if (!cc_gets_worker())
        return false;
    cc_give_job(next);
    cc_await_job();
    return true;
}
