#include "os/program.h"

#include <string.h>

#include "os/windows/system.h"

#include <psapi.h>

enum {
    LONGEST_PATH = 32768
};

bool cc_program_directory(cc_buffer *out)
{
    static wchar_t path[LONGEST_PATH];
    wchar_t *slash = GetModuleFileNameW(NULL, path, LONGEST_PATH) ? wcsrchr(path, L'\\') : NULL;
    if (!slash)
        return false;
    *slash = 0;
    cc_append_wide(out, path);
    return !out->failed;
}

bool cc_enter_any(cc_buffer *directory)
{
    cc_buffer pattern = {0}, room = {0};
    cc_buffer_printf(&pattern, "%s\\*", cc_buffer_text(directory));
    const wchar_t *wide = cc_wide(&room, cc_buffer_text(&pattern));
    WIN32_FIND_DATAW entry;
    HANDLE list = wide ? FindFirstFileW(wide, &entry) : INVALID_HANDLE_VALUE;
    cc_buffer_free(&room);
    cc_buffer_free(&pattern);
    if (list == INVALID_HANDLE_VALUE)
        return false;
    bool found = true;
    while (found && entry.cFileName[0] == L'.')
        found = FindNextFileW(list, &entry);
    FindClose(list);
    if (found) {
        cc_buffer_puts(directory, "/");
        cc_append_wide(directory, entry.cFileName);
    }
    return found && !directory->failed;
}

uint64_t cc_peak_resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS used;
    return GetProcessMemoryInfo(GetCurrentProcess(), &used, sizeof used) ? used.PeakWorkingSetSize
                                                                         : 0;
}
