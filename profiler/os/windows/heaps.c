#include "os/windows/heaps.h"

#include <errno.h>

#include "os/windows/system.h"

void *cc_process_heap(void)
{
    return GetProcessHeap();
}

void cc_each_block_of(void *heap, void (*visit)(void *block))
{
    int saved_errno = errno;
    for (PROCESS_HEAP_ENTRY entry = {0}; HeapWalk(heap, &entry);) {
        if (entry.wFlags & PROCESS_HEAP_ENTRY_BUSY)
            visit(entry.lpData);
    }
    errno = saved_errno;
}
