/* A program that was built with ASan refuses to start if any library is preloaded before ASan's.
 * Ours pass each call on, so they do it no harm. The harness puts the same in ASAN_OPTIONS, for a
 * program that has default options of its own; this is for one whose parent sets that variable. */
#include "os/thread.h"

CC_EXPORT const char *cc_asan_options(void) __asm__("__asan_default_options");

const char *cc_asan_options(void)
{
    return "verify_asan_link_order=0";
}
