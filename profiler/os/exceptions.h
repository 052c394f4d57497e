/* C cannot catch a native exception, but the unwinder asks each frame's handler whether it would.
 * With a handler of ours we learn of an exception even if nothing is ever unwound. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
typedef int cc_exception_watcher(void *exception, void *frame, void *registers, void *dispatch);
#define CC_WATCH_FOR_EXCEPTIONS() __asm__(".seh_handler cc_watch_exception, @except, @unwind")
#else
#include <unwind.h>
typedef _Unwind_Reason_Code cc_exception_watcher(int version, _Unwind_Action actions,
                                                 _Unwind_Exception_Class kind,
                                                 struct _Unwind_Exception *exception,
                                                 struct _Unwind_Context *frame);
#define CC_WATCH_FOR_EXCEPTIONS() __asm__(".cfi_personality 0x1b, cc_watch_exception")
#endif

/* CC_WATCH_FOR_EXCEPTIONS makes this the handler of the function that it is written in. */
cc_exception_watcher cc_watch_exception;

/* In the place of a structured exception's code, whichever compiler has thrown it. */
#define CC_CXX_EXCEPTION 0

/* It calls this, which its user defines: once in the search for a handler, and once more if the
 * frame is then unwound. */
void cc_exception_passes(uint32_t code, bool is_unwinding);

/* Whether a library of this name has frames above those of code that throws. */
bool cc_is_throwing_library(const char *file);
