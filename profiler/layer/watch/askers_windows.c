#include "layer/watch/askers_windows.h"

#include <string.h>

#include "base/pattern.h"
#include "os/windows/stacks/listing.h"

static bool is_languages(uintptr_t address)
{
    enum {
        UNKNOWN,
        NO,
        YES
    };
    static _Atomic uint8_t answers[CC_MOST_LIBRARIES];
    unsigned number = cc_known_library_at(address);
    if (answers[number] == UNKNOWN)
        answers[number] = cc_is_languages_library(cc_libraries[number].path) ? YES : NO;
    return answers[number] == YES;
}

bool cc_is_subjects_own(cc_approach approach)
{
    return cc_is_subjects(approach.origin) &&
           (!approach.go_between ||
            (is_languages(approach.go_between) && is_languages(approach.asker)));
}

bool cc_is_named(const cc_library *library, const char *name)
{
    return _stricmp(cc_file_name(library->path), name) == 0;
}
