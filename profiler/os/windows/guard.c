#include "os/guard.h"

#include <errno.h>

#include "os/file.h"
#include "os/memory.h"
#include "os/windows/guard.h"
#include "os/windows/process/first_handler.h"

static uintptr_t range_start;
static size_t range_size;
static cc_guard_trap *on_trap;

bool cc_is_guarded(uintptr_t address)
{
    return address - range_start < range_size;
}

static LONG NTAPI on_fault(EXCEPTION_POINTERS *fault)
{
    const EXCEPTION_RECORD *record = fault->ExceptionRecord;
    uintptr_t address = record->ExceptionInformation[1], page = cc_page_size();
    int saved_errno = errno;
    bool ours = record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION && cc_is_guarded(address) &&
                cc_guard_open((void *)(address - address % page), page);
    if (ours)
        on_trap(address);
    errno = saved_errno;
    return ours ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

void cc_guard_go_first(void)
{
    static void *_Atomic latest;
    if (on_trap)
        cc_put_handler_first(&latest, on_fault);
}

void *cc_guard_reserve(size_t size, cc_guard_trap *trap)
{
    void *start = cc_pages_reserve(size);
    if (!start)
        return NULL;
    range_start = (uintptr_t)start;
    range_size = size;
    on_trap = trap;
    cc_guard_go_first();
    return start;
}

bool cc_guard_open(void *start, size_t size)
{
    return cc_pages_commit(start, size);
}

void cc_guard_close(void *start, size_t size)
{
    VirtualFree(start, size, MEM_DECOMMIT);
}
