/* One file of the subject's does not open. fopen and its kin call CreateFileW. */
#include "layer/inject/shortage/stacks.h"
#include "layer/watch/askers_windows.h"

enum {
    TOO_MANY_OPEN_FILES = 4
};

#define OPENS(name, count)                                                                         \
    CC_SHORTAGE(CC_SHORT_OF_DESCRIPTORS, TOO_MANY_OPEN_FILES, name, void *, CC_WORDS_##count,      \
                CC_PASS_##count, cc_is_subjects_own(cc_approach_here()), (void *)-1)

OPENS(CreateFileA, 7)
OPENS(CreateFileW, 7)
OPENS(CreateFile2, 5)

static void intercept(void)
{
    CC_MAY_REFUSE_EVERYWHERE(CreateFileA);
    CC_MAY_REFUSE_EVERYWHERE(CreateFileW);
    CC_MAY_REFUSE_EVERYWHERE(CreateFile2);
}

CC_REGISTER_SHORTAGE("open", intercept)
