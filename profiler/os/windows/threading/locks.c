#include "os/windows/threading/locks.h"

#include "os/loader.h"
#include "os/thread.h"
#include "os/windows/system.h"

enum {
    LOADER_LOCK = 0x110 /* in the process's environment block */
};

intptr_t c_librarys_heap(void) __asm__("_get_heap_handle");

uint32_t cc_critical_sections_owner(const void *section)
{
    return (uint32_t)(uintptr_t)((const volatile CRITICAL_SECTION *)section)->OwningThread;
}

uint32_t cc_loader_locks_owner(void)
{
    const char *process = (const char *)cc_thread_environment()->ProcessEnvironmentBlock;
    return cc_critical_sections_owner(*(const void *const *)(process + LOADER_LOCK));
}

bool cc_holds_loader_lock(void)
{
    uint32_t owner = cc_loader_locks_owner();
    return owner && owner == cc_thread_id();
}

bool cc_is_common_heap(const void *heap)
{
    return heap == GetProcessHeap() || heap == (void *)c_librarys_heap();
}

void cc_lock_common_heaps(void)
{
    HeapLock((HANDLE)c_librarys_heap());
    HeapLock(GetProcessHeap());
}

void cc_unlock_common_heaps(void)
{
    HeapUnlock(GetProcessHeap());
    HeapUnlock((HANDLE)c_librarys_heap());
}
