/* The runtime calls DllMain on Linux too: at the load, for some threads, and at the unload. */
#include "layer/core/callback.h"
#include "layer/core/part.h"
#include "layer/core/profiler.h"
#include "layer/opening.h"
#include "layer/subject.h"
#include "os/loader.h"

enum {
    DLL_PROCESS_DETACH,
    DLL_PROCESS_ATTACH
};

typedef BOOL dll_main(void *module, uint32_t reason, void *reserved);

CC_EXPORT dll_main DllMain;

static dll_main *subject_main;

BOOL DllMain(void *module, uint32_t reason, void *reserved)
{
    CC_WATCH_FOR_EXCEPTIONS();
    if (reason == DLL_PROCESS_ATTACH && !cc_subject_handle() && cc_open_subject())
        subject_main = (dll_main *)cc_library_function(cc_subject_handle(), "DllMain");
    if (!cc_subject_handle())
        return true;
    BOOL answer = true;
    if (subject_main) {
        cc_step_begin(CC_STEP_DLL_MAIN);
        answer = subject_main(module, reason, reserved);
        cc_step_end(CC_STEP_DLL_MAIN);
    }
    if (reason == DLL_PROCESS_ATTACH)
        CC_TELL_PARTS(dll_main_returned, answer);
    bool refused = reason == DLL_PROCESS_ATTACH && !answer;
    /* At exit the runtime still holds the profiler, and other threads may be inside it. */
    if (refused || (reason == DLL_PROCESS_DETACH && !cc_profiler_in_use())) {
        subject_main = NULL;
        cc_close_subject();
    }
    return answer;
}

void cc_before_class_object(void)
{
}
