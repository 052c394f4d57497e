#include "os/witness.h"

#include "os/windows/system.h"

static void *slot_named(const char *name)
{
    return (void *)(uintptr_t)cc_function_of(L"corcheck_witness.dll", name);
}

void cc_witness_consult(const cc_informant *informant)
{
    const cc_informant **slot = slot_named("corcheck_informant");
    if (slot)
        *slot = informant;
}
