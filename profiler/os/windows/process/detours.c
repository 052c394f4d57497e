#include "os/windows/process/detours.h"

#include <string.h>

#include "os/windows/system.h"

/* A stub is this long at most, and does not depend on its address. */
enum {
    STUB_SIZE = 32
};

static const uint8_t stub_start[] = {0x4c, 0x8b, 0xd1, 0xb8}; /* mov r10, rcx; mov eax, N */
static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0};       /* to the address that follows */

bool cc_detour_system_call(const char *name, cc_function *replacement, cc_function **original)
{
    uint8_t *stub = (uint8_t *)(uintptr_t)cc_function_of(L"ntdll.dll", name);
    if (!stub || memcmp(stub, stub_start, sizeof stub_start) != 0)
        return false;
    DWORD before;
    void *copy = VirtualAlloc(NULL, STUB_SIZE, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!copy ||
        !VirtualProtect(memcpy(copy, stub, STUB_SIZE), STUB_SIZE, PAGE_EXECUTE_READ, &before) ||
        !VirtualProtect(stub, STUB_SIZE, PAGE_EXECUTE_READWRITE, &before))
        return false;
    *original = (cc_function *)(uintptr_t)copy;
    memcpy(stub, jump, sizeof jump);
    memcpy(stub + sizeof jump, &replacement, sizeof replacement);
    VirtualProtect(stub, STUB_SIZE, before, &before);
    return FlushInstructionCache(GetCurrentProcess(), stub, STUB_SIZE);
}
