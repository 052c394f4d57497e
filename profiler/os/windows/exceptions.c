#include "os/exceptions.h"

#include <stdio.h>
#include <string.h>

#include "os/thread.h"
#include "os/windows/loading/unresolved.h"
#include "os/windows/system.h"

#define MSVC_THROW 0xE06D7363U
#define GCC_THROW 0x20474343U

/* They lie in the importing DLL's own tables. */
static CC_THREAD_LOCAL ULONG_PTR unresolved_library, unresolved_symbol;

const char *cc_unresolved_function(void)
{
    static CC_THREAD_LOCAL char name[256];
    const char *library = (const char *)unresolved_library;
    if (!library)
        return "a function";
    if (unresolved_symbol <= UINT16_MAX)
        (void)snprintf(name, sizeof name, "%s.#%u", library, (unsigned)unresolved_symbol);
    else
        (void)snprintf(name, sizeof name, "%s.%s", library, (const char *)unresolved_symbol);
    return name;
}

int cc_watch_exception(void *exception, void *frame, void *registers, void *dispatch)
{
    (void)frame, (void)registers, (void)dispatch;
    const EXCEPTION_RECORD *record = exception;
    bool is_cxx = record->ExceptionCode == MSVC_THROW || record->ExceptionCode == GCC_THROW;
    if (record->ExceptionCode == CC_UNRESOLVED_CALL) {
        unresolved_library = record->NumberParameters == 2 ? record->ExceptionInformation[0] : 0;
        unresolved_symbol = record->ExceptionInformation[1];
    }
    DWORD last_error = GetLastError();
    cc_exception_passes(is_cxx ? CC_CXX_EXCEPTION : record->ExceptionCode,
                        record->ExceptionFlags & EXCEPTION_UNWIND);
    SetLastError(last_error);
    return ExceptionContinueSearch;
}

bool cc_is_throwing_library(const char *file)
{
    static const char *const starts[] = {"ntdll.",   "kernelbase.", "kernel32.",
                                         "ucrtbase", "vcruntime",   "msvcr",
                                         "msvcp",    "libgcc_s",    "libstdc++"};
    for (size_t i = 0; i < CC_LENGTH(starts); i++) {
        if (_strnicmp(file, starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return false;
}
