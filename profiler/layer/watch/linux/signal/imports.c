/* Two unsafe functions belong to the C++ runtime, which many programs load late or never, so a
 * preloaded library cannot stand in front of them. The subject's own imports are changed instead.
 */
#include <dlfcn.h>
#include <string.h>
#include <unwind.h>

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/linux/signal/unsafe_calls.h"
#include "os/imports.h"
#include "os/stacks/libraries.h"

static int (*real_acquire)(void *guard);
static _Unwind_Reason_Code (*real_backtrace)(_Unwind_Trace_Fn visit, void *context);

static int watch_acquire(void *guard)
{
    cc_check_call_in_handler("__cxa_guard_acquire", CC_CALLER);
    return real_acquire(guard);
}

/* It ends in a jump, so that the walk starts at the subject's frame. */
static _Unwind_Reason_Code watch_backtrace(_Unwind_Trace_Fn visit, void *context)
{
    cc_check_call_in_handler("_Unwind_Backtrace", CC_CALLER);
    return real_backtrace(visit, context);
}

static uintptr_t replacement_for(const char *name)
{
    if (real_acquire && strcmp(name, "__cxa_guard_acquire") == 0)
        return (uintptr_t)watch_acquire;
    return real_backtrace && strcmp(name, "_Unwind_Backtrace") == 0 ? (uintptr_t)watch_backtrace
                                                                    : 0;
}

/* The program's own libraries come first in the subject's search too. */
static void start(void)
{
    void *program = cc_is_watched(CC_WATCH_SIGNAL) ? dlopen(NULL, RTLD_LAZY) : NULL;
    if (!program)
        return;
    real_acquire = (int (*)(void *))cc_library_function(program, "__cxa_guard_acquire");
    real_backtrace = (_Unwind_Reason_Code(*)(_Unwind_Trace_Fn, void *))cc_library_function(
        program, "_Unwind_Backtrace");
}

static void library_opened(const char *problem)
{
    if (problem || !cc_is_watched(CC_WATCH_SIGNAL))
        return;
    cc_libraries_refresh();
    cc_replace_imports(cc_is_subjects, replacement_for);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start, .library_opened = library_opened)
