/* A callback is a call from the runtime to the subject: through its vtable, or to a function that
 * it gave the runtime. */
#pragma once

#include <unwind.h>

#include "layer/core/call.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"

/* Says whether the subject is to get the call. Call end either way. For a function, set the call's
 * `site` to it and leave `self` null. */
bool cc_callback_begin(cc_call *callback);
void cc_callback_end(cc_call *callback);

/* Runs a cc_log_ function, if the layer is logging. */
#define CC_LOG(statement)                                                                          \
    do {                                                                                           \
        cc_visit visit;                                                                            \
        if (cc_layer_settings.log && cc_work_begin(&visit)) {                                      \
            statement;                                                                             \
            cc_work_end(visit);                                                                    \
        }                                                                                          \
    } while (0)

/* C cannot catch a C++ exception, but the unwinder asks each frame's personality routine whether it
 * would. This gives the calling function ours, so we learn of an exception even if, with no
 * handler anywhere, nothing is ever unwound. */
#define CC_WATCH_FOR_EXCEPTIONS() __asm__(".cfi_personality 0x1b, cc_exception_passes")

_Unwind_Reason_Code cc_exception_passes(int version, _Unwind_Action actions,
                                        _Unwind_Exception_Class kind,
                                        struct _Unwind_Exception *exception,
                                        struct _Unwind_Context *frame);
