/* A DLL registers its destructors within itself, so none is seen, and no object is known to be
 * destroyed. A use of what a destructor has freed is a use after free. */
#include "layer/watch/mem/statics.h"

_Atomic uintptr_t cc_destroyed_start, cc_destroyed_end;

void cc_statics_start(void)
{
}

void cc_statics_check_use(const void *address, cc_misuse misuse)
{
    (void)address, (void)misuse;
}

void cc_statics_check_all(void)
{
}
