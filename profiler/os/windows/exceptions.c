#include "os/exceptions.h"

#include <string.h>

#include "os/windows/system.h"

#define MSVC_THROW 0xE06D7363U
#define GCC_THROW 0x20474343U

int cc_watch_exception(void *exception, void *frame, void *registers, void *dispatch)
{
    (void)frame, (void)registers, (void)dispatch;
    const EXCEPTION_RECORD *record = exception;
    bool is_cxx = record->ExceptionCode == MSVC_THROW || record->ExceptionCode == GCC_THROW;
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
