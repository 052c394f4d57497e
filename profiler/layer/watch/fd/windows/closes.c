/* Brings each way to close a handle before the rules. A close that they refuse seems to succeed.
 * What a DLL of Windows' closes while it works for the subject is noted, and not judged. */
#include <string.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/askers_windows.h"
#include "layer/watch/fd/rules.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/fd/windows/handles.h"
#include "layer/watch/intercept.h"
#include "os/windows/loading/imports.h"

static void seek_hook(const char *name, uintptr_t *slot, void *is_found)
{
    *(bool *)is_found |= name && strcmp(name, "CloseHandle") == 0 && cc_is_subjects(*slot);
}

/* If the subject stands in front of the runtime's CloseHandle, its close of another's handle is
 * most likely that other's own. */
static bool may_be_passed_on(int file)
{
    static atomic_bool is_known;
    if (cc_descriptor_now(file).holder < CC_HELD_BY_OTHERS)
        return false;
    bool is_hooked = is_known;
    for (size_t i = 1; !is_hooked && i < CC_MOST_LIBRARIES; i++) {
        if (cc_libraries[i].owner == CC_OWNER_RUNTIME && cc_libraries[i].loads % 2 == 1)
            cc_each_import(cc_libraries[i].base, seek_hook, &is_hooked);
    }
    cc_visit visit;
    if (is_hooked && !atomic_exchange(&is_known, true) && cc_is_watched(CC_WATCH_FD) &&
        cc_work_begin(&visit)) {
        cc_say_unwatched("fd", "closes of others' handles, as the profiler has hooked CloseHandle",
                         0);
        cc_work_end(visit);
    }
    return is_hooked;
}

/* The last column is what a success returns. */
#define CLOSERS(ROW)                                                                               \
    ROW(CloseHandle, true)                                                                         \
    ROW(NtClose, 0)                                                                                \
    ROW(RegCloseKey, 0)                                                                            \
    ROW(closesocket, 0)

#define DEFINE_WRAPPER(name, success)                                                              \
    static cc_libc_##name *next_##name;                                                            \
    static int32_t subjects_##name(void *handle)                                                   \
    {                                                                                              \
        bool is_refused = cc_is_subjects_own(cc_approach_here()) &&                                \
                          !may_be_passed_on(cc_number_of(handle)) &&                               \
                          !cc_subject_closes(cc_number_of(handle), #name, true);                   \
        return is_refused ? (success) : next_##name(handle);                                       \
    }
CLOSERS(DEFINE_WRAPPER)

static cc_libc_NtClose *next_close;
static cc_libc_NtDuplicateObject *next_duplicate;

/* Each of the calls above comes here too, and finds nothing left to do. */
static int32_t anyones_close(void *handle)
{
    cc_other_closes(cc_number_of(handle));
    return next_close(handle);
}

static int32_t anyones_duplicate CC_WORDS_7
{
    if (cc_closes_source(a, g))
        cc_closing_by_anyone(cc_number_of(b));
    return next_duplicate CC_PASS_7;
}

static void start(void)
{
    if (!cc_are_descriptors_watched())
        return;
#define INTERCEPT(name, ...) CC_INTERCEPT(name, CC_SUBJECT_PROVIDE, subjects_##name, &next_##name);
    CLOSERS(INTERCEPT)
    cc_widen_interception(CC_LIBC_CloseHandle); /* for fclose in a C runtime's DLL */
    CC_INTERCEPT_EVERYWHERE(NtClose, CC_ANYONE_CHECK, anyones_close, &next_close);
    CC_INTERCEPT_EVERYWHERE(NtDuplicateObject, CC_ANYONE_CHECK, anyones_duplicate, &next_duplicate);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
