/* Reports a ledger's accounts that are CC_SUSPECT, as warnings, or worse. The stacks of one cause,
 * such as those of a structure's parts, make one finding. Call these inside cc_work_begin. */
#pragma once

#include "layer/watch/leak/ledger.h"

typedef struct cc_leak_wording {
    const char *thing;   /* "thread that ended", as in "16 bytes for each thread that ended" */
    const char *doubt;   /* why a warning is no more than that */
    cc_buffer *standing; /* if not null, the numbers of findings that these are to replace */
} cc_leak_wording;

void cc_report_leaks(cc_ledger *ledger, cc_leak_wording wording);
bool cc_was_reported(cc_resource resource, cc_stack stack);
