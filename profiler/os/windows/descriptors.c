#include "os/descriptors.h"

#include "base/hash.h"
#include "os/windows/system.h"

enum {
    STEP = 4, /* between two handles */
    MOST_EARLY = 256 * STEP,
    LONGEST_GAP = 16 * STEP,
    MOST_HANDLES = 1 << 24,
};

typedef NTSTATUS NTAPI querier(HANDLE handle, OBJECT_INFORMATION_CLASS about, void *answer,
                               ULONG size, ULONG *written);

static const DWORD streams[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
static querier *query;

__attribute__((constructor)) static void find_query(void)
{
    query = (querier *)cc_function_of(L"ntdll.dll", "NtQueryObject");
}

static bool describe(int file, PUBLIC_OBJECT_BASIC_INFORMATION *facts)
{
    return query((HANDLE)(intptr_t)file, ObjectBasicInformation, facts, sizeof *facts, NULL) == 0;
}

bool cc_is_descriptor_open(int file)
{
    return describe(file, &(PUBLIC_OBJECT_BASIC_INFORMATION){0});
}

/* An object has no number, but a handle's rights tell most kinds apart. A handle that SetStdHandle
 * has replaced is no longer what it was. */
uint64_t cc_descriptor_identity(int file)
{
    PUBLIC_OBJECT_BASIC_INFORMATION facts;
    if (!describe(file, &facts))
        return 0;
    return cc_mix(cc_mix(0, facts.GrantedAccess), (uint64_t)cc_standard_stream_of(file)) | 1;
}

int cc_standard_stream_of(int file)
{
    for (size_t i = 0; i < CC_LENGTH(streams); i++) {
        if (GetStdHandle(streams[i]) == (HANDLE)(intptr_t)file)
            return (int)i;
    }
    return -1;
}

/* One that is not inheritable cannot have been inherited. */
void cc_each_early_descriptor(void (*visit)(int file))
{
    for (int file = STEP, last = 0; file < MOST_EARLY && file - last <= LONGEST_GAP; file += STEP) {
        PUBLIC_OBJECT_BASIC_INFORMATION facts;
        if (!describe(file, &facts))
            continue;
        last = file;
        if (!(facts.Attributes & OBJ_INHERIT) && cc_standard_stream_of(file) < 0)
            visit(file);
    }
    for (size_t i = 0; i < CC_LENGTH(streams); i++) {
        int file = (int)(intptr_t)GetStdHandle(streams[i]);
        if (file > 0 && cc_is_descriptor_open(file))
            visit(file);
    }
}

uint64_t cc_descriptors_allowed(void)
{
    return MOST_HANDLES;
}
