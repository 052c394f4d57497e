#include "os/witness.h"

#include <dlfcn.h>

void cc_witness_consult(const cc_informant *informant)
{
    const cc_informant **slot = dlsym(RTLD_DEFAULT, "corcheck_informant");
    if (slot)
        *slot = informant;
}

bool cc_witness_set_trap(cc_trap *trap)
{
    cc_trap **slot = dlsym(RTLD_DEFAULT, "corcheck_trap");
    if (slot)
        *slot = trap;
    return slot;
}
