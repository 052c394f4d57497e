/* libcorcheck_probe.so: proves whether a profiler is active, and then gets out of the way.
 *
 * A library in memory is no proof, since many stay there after the runtime has refused them. So the
 * probe asks for the one slot of a main profiler, after the subject has had its turn. The runtime
 * calls Initialize only if that slot is free, and the probe then declines it.
 *
 * When a main profiler declines, the runtime wrongly counts one notification-only profiler fewer,
 * and at a count of 0 calls none of them. So the probe is listed again for each such loss. If it
 * has declined, those entries load as notification-only profilers that ask for nothing.
 *
 * Its notes:
 *   start   the time, and whether the library CORCHECK_PROBED, if set, is in the process
 *   free    no main profiler is active
 *   exit    the time, and the most bytes that were ever resident */

#include <stdlib.h>

#include "minimal/subject.h"
#include "os/environment.h"
#include "os/loader.h"
#include "os/program.h"
#include "os/thread.h"
#include "repro/notes.h"

static bool has_started, has_declined;

static void note_exit(void)
{
    notes_add("exit", cc_nanoseconds(), cc_peak_resident_bytes());
}

static HRESULT choose_role(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = has_declined;
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    if (has_declined) {
        /* The runtime added up the profilers' masks while its count was wrong. It now does again.
         */
        ICorProfilerInfo *info = subject_query(runtime, &IID_ICorProfilerInfo);
        return info ? CC_CALL(info, SetEventMask, 0) : E_NOINTERFACE;
    }
    has_declined = true;
    notes_add("free", 0, 0);
    return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.LoadAsNotificationOnly = choose_role;
    subject->callbacks.Initialize = initialize;
    const char *probed = cc_variable("CORCHECK_PROBED");
    if (!has_started && notes_open() && atexit(note_exit) == 0)
        notes_add("start", cc_nanoseconds(), probed && cc_library_is_loaded(probed));
    has_started = true;
}
