/* An opening is something that the subject does in a run with nothing injected, and that an awkward
 * runtime or a schedule could turn against it. The harness makes its plans from them. */
#pragma once

#include "layer/inject/injector.h"

/* The counters of one injector's openings, by method. */
typedef struct cc_openings {
    const char *kind;   /* the injector's */
    const char *detail; /* which of its variants, or null */
    cc_counter *_Atomic counters[CC_METHOD_COUNT];
} cc_openings;

/* Call it outside cc_work_begin. */
void cc_count_opening(cc_openings *openings, cc_activity activity);

/* For every point of the run that learns. */
void cc_note_openings(cc_point point, const cc_call *call);

/* Its parts, each beside its injector. */
void cc_note_older_info_opening(cc_point point, const cc_call *call);
void cc_note_buffers_opening(cc_point point, const cc_call *call);
void cc_note_junk_opening(cc_point point, const cc_call *call);
void cc_note_delay_opening(cc_point point, const cc_call *call);
void cc_note_barrier_opening(cc_point point, const cc_call *call);
void cc_note_shutdown_opening(cc_point point, const cc_call *call);
void cc_note_unload_opening(cc_point point, const cc_call *call);
