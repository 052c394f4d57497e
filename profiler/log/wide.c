#include "log/wide.h"

#include <stdlib.h>

#include "base/unicode.h"

static void free_units(cc_wide *wide)
{
    if (wide->units != wide->first)
        free(wide->units);
    wide->units = wide->first;
}

void cc_wide_begin(cc_wide *wide)
{
    *wide = (cc_wide){.units = wide->first, .room = CC_LENGTH(wide->first), .result = E_FAIL};
}

bool cc_wide_pending(cc_wide *wide)
{
    if (!wide->asked) {
        wide->asked = true;
        return true;
    }
    if (wide->length < wide->room)
        return false;
    free_units(wide);
    WCHAR *units = wide->length < INT32_MAX ? calloc(wide->length, 2 * sizeof *units) : NULL;
    if (!units) {
        wide->result = E_OUTOFMEMORY;
        return false;
    }
    wide->units = units;
    wide->room = 2 * wide->length;
    wide->length = 0;
    return true;
}

bool cc_wide_finish(cc_wide *wide, cc_buffer *out)
{
    if (SUCCEEDED(wide->result)) {
        /* The length counts a terminator, except for a string literal, which may hold zeros. */
        size_t length = wide->length;
        length -= length > 0 && wide->units[length - 1] == 0;
        cc_append_utf16_as_utf8(out, wide->units, length);
    }
    free_units(wide);
    return SUCCEEDED(wide->result);
}
