/* Brings each way to close a handle before the rules. A close that they refuse seems to succeed.
 * What a DLL of Windows' closes while it works for the subject is noted, and not judged. */
#include "layer/core/part.h"
#include "layer/watch/askers_windows.h"
#include "layer/watch/fd/rules.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/fd/windows/handles.h"
#include "layer/watch/intercept.h"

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
