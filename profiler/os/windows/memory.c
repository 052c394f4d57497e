#include "os/memory.h"

#include "os/windows/system.h"

enum {
    WRITABLE = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY,
    READABLE = WRITABLE | PAGE_READONLY | PAGE_EXECUTE_READ,
};

void *cc_pages_take(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *cc_pages_take_backed(size_t size)
{
    return cc_pages_take(size);
}

void *cc_pages_reserve(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_READWRITE);
}

bool cc_pages_commit(void *start, size_t size)
{
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE);
}

static bool allows(uintptr_t address, DWORD access)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery((const void *)address, &region, sizeof region) &&
           region.State == MEM_COMMIT && region.Protect & access && !(region.Protect & PAGE_GUARD);
}

bool cc_is_readable(uintptr_t address)
{
    return allows(address, READABLE);
}

bool cc_is_writable(uintptr_t address)
{
    return allows(address, WRITABLE);
}
