/* Tells the user of the subject's imports that lead past the watch. */
#include <stdio.h>

#include "base/pattern.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/watch/askers_windows.h"
#include "layer/watch/intercept.h"
#include "layer/watch/routes_windows.h"
#include "os/windows/loading/constants.h"
#include "os/windows/loading/imports.h"

enum {
    LONGEST_NOTE = 256
};

static const struct {
    cc_family family;
    const char *imports; /* patterns */
    const char *what;    /* the import's name follows */
} gaps[] = {
    {CC_WATCH_MEM, "SysAllocString*\nSafeArrayCreate*", "misuse of the blocks of"},
    {CC_WATCH_MEM, "__asan_init", "the heap of AddressSanitizer, which is started by"},
    {CC_WATCH_LEAK, "timeSetEvent\nSetTimer\nCreateTimerQueue\nCreateThreadpoolCleanupGroup",
     "the timers of"},
    {CC_WATCH_LEAK, "NtCreate*\nNtOpen*\nZwCreate*\nZwOpen*", "the handles of"},
    {CC_WATCH_LOCK, "WaitOnAddress\npthread_mutex_lock\npthread_rwlock_wrlock",
     "the locks that use"},
    {CC_WATCH_LOCK, "InitOnceExecuteOnce\nInitOnceBeginInitialize", "the locks that use"},
    {CC_WATCH_LOCK, "NtSuspendThread\nZwSuspendThread", "the threads that are suspended by"},
};

static bool is_examined[CC_MOST_LIBRARIES];

static void examine_import(const char *name, uintptr_t *slot, void *unused)
{
    (void)unused;
    /* MSVC's import library for this DLL gives numbers. */
    cc_place place = {0};
    if (!name && cc_is_named(cc_library_with(*slot), "oleaut32.dll") && cc_locate(*slot, &place))
        name = place.symbol;
    for (size_t i = 0; name && i < CC_LENGTH(gaps); i++) {
        if (!cc_is_watched(gaps[i].family) || !cc_patterns_match(gaps[i].imports, name) ||
            cc_is_routed(*slot))
            continue;
        char note[LONGEST_NOTE];
        (void)snprintf(note, sizeof note, "%s %s", gaps[i].what, name);
        cc_say_unwatched(cc_family_names[gaps[i].family], note, 0);
    }
}

/* Its mutexes are made of atomics and events, so no import gives it away. One of its messages does,
 * if the DLL uses its threads, keys or once-flags, as libstdc++ does. */
static bool has_winpthreads(const cc_library *library)
{
    return cc_image_has_constant(library->base, "%p not found?!?!");
}

static void examine_libraries(cc_call *callback)
{
    (void)callback;
    for (size_t i = 1; i < CC_MOST_LIBRARIES; i++) {
        const cc_library *each = &cc_libraries[i];
        if (each->owner != CC_OWNER_SUBJECT || each->loads % 2 == 0 || is_examined[i])
            continue;
        is_examined[i] = true;
        cc_each_import(each->base, examine_import, NULL);
        if (cc_is_watched(CC_WATCH_LOCK) && has_winpthreads(each))
            cc_say_unwatched("lock", "the locks of a winpthreads that is linked in", 0);
    }
}

static const cc_observer observers[] = {
    {CC_CONCLUDE, examine_libraries, CC_ONLY(CC_ON_EITHER_INITIALIZE, CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
