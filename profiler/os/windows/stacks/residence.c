#include "os/stacks/residence.h"

#include "os/windows/system.h"

enum {
    PAGE = 4096,
    WORKING_SET = 4, /* what to ask about */
};

typedef NTSTATUS NTAPI querier(HANDLE process, void *address, int about, void *answer, SIZE_T size,
                               SIZE_T *written);

static querier *query;

/* QueryWorkingSetEx would put its own frames on the stack. */
__attribute__((constructor)) static void find_query(void)
{
    query = (querier *)cc_function_of(L"ntdll.dll", "NtQueryVirtualMemory");
}

bool cc_read_residence(uintptr_t start, size_t size, cc_residence *pages)
{
    size_t count = (size + PAGE - 1) / PAGE;
    for (size_t i = 0; i < count; i++)
        pages[i] = (cc_residence){.page = start + i * PAGE};
    return query(GetCurrentProcess(), NULL, WORKING_SET, pages, count * sizeof *pages, NULL) == 0;
}

/* Below the limit lies the guard page, and a read of that would make the stack grow. */
uintptr_t cc_lowest_mapped(uintptr_t known, uintptr_t bottom, cc_residence *room)
{
    (void)known, (void)room;
    uintptr_t limit = (uintptr_t)((const NT_TIB *)cc_thread_environment())->StackLimit;
    return limit > bottom ? limit : bottom;
}
