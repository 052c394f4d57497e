#include "layer/inject/openings.h"

#include "layer/core/thread.h"
#include "layer/state/hold.h"

void cc_count_opening(cc_openings *openings, cc_activity activity)
{
    cc_visit visit;
    if (!openings->counters[activity] && cc_work_begin(&visit)) {
        openings->counters[activity] = cc_inject_counter((cc_counter_meaning){
            .counts = CC_COUNTS_OPENING,
            .name = cc_text_of(openings->kind),
            .detail = cc_text_of(openings->detail),
            .place = cc_text_of(cc_bare_name(activity)),
        });
        cc_work_end(visit);
    }
    cc_inject_count(openings->counters[activity]);
}

void cc_note_openings(cc_point point, const cc_call *call)
{
    cc_note_older_info_opening(point, call);
    cc_note_buffers_opening(point, call);
    cc_note_junk_opening(point, call);
    cc_note_delay_opening(point, call);
    cc_note_barrier_opening(point, call);
    cc_note_shutdown_opening(point, call);
    cc_note_unload_opening(point, call);
}
