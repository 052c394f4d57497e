#include "os/windows/system.h"

#include <wchar.h>

#include "base/unicode.h"

const wchar_t *cc_wide(cc_buffer *room, const char *text)
{
    cc_append_utf8_as_utf16(room, text);
    return room->failed ? NULL : CC_ITEMS(room, wchar_t);
}

void cc_append_wide(cc_buffer *out, const wchar_t *text)
{
    cc_append_utf16_as_utf8(out, text, wcslen(text));
}

void (*cc_function_of(const wchar_t *library, const char *name))(void)
{
    HMODULE module = GetModuleHandleW(library);
    return module ? (void (*)(void))GetProcAddress(module, name) : NULL;
}
