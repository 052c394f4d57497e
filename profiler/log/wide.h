/* Fetches a UTF-16 string of any length from the runtime:
 *
 *     cc_wide name;
 *     for (cc_wide_begin(&name); cc_wide_pending(&name);)
 *         name.result = CC_CALL(info, GetThing, id, name.room, &name.length, name.units);
 *     cc_wide_finish(&name, out);
 *
 * Given too little room, some methods fail and others succeed with part of the string, so only
 * the length that they report is relied on. */
#pragma once

#include "api/types.h"
#include "base/buffer.h"

typedef struct cc_wide {
    WCHAR *units;
    uint32_t room;
    uint32_t length;
    HRESULT result;
    bool asked;
    WCHAR first[128];
} cc_wide;

void cc_wide_begin(cc_wide *wide);
bool cc_wide_pending(cc_wide *wide);
/* Appends the string to `out` as UTF-8 if the call succeeded, and says whether it did. */
bool cc_wide_finish(cc_wide *wide, cc_buffer *out);
