#include "os/windows/process/variables.h"

#include <wchar.h>

#include "os/windows/system.h"

void cc_append_variables(cc_buffer *out)
{
    wchar_t *block = GetEnvironmentStringsW();
    if (!block) {
        out->failed = true;
        return;
    }
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1) {
        cc_append_wide(out, entry);
        cc_buffer_append(out, "", 1);
    }
    FreeEnvironmentStringsW(block);
}
