#include <windows.h>

#include "core.h"

/* A new thread gets the cores of its process, not those of its creator. */
void keep_to_one_core(void)
{
    SetProcessAffinityMask(GetCurrentProcess(), (DWORD_PTR)1 << GetCurrentProcessorNumber());
}
