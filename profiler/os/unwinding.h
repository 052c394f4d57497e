/* Tells a function that an exception is unwinding its frame. os/exceptions.h explains the device.
 */
#pragma once

#include "os/exceptions.h"

#ifdef _WIN32
#define CC_WATCH_FOR_UNWINDING() __asm__(".seh_handler cc_watch_unwinding, @unwind")
#else
#define CC_WATCH_FOR_UNWINDING() __asm__(".cfi_personality 0x1b, cc_watch_unwinding")
#endif

cc_exception_watcher cc_watch_unwinding;

/* It calls this, which its user defines. */
void cc_frame_is_unwound(void);
