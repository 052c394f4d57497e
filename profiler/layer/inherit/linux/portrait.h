/* Describes a thread from inside its signal handler. */
#pragma once

#include "layer/inherit/linux/stack.h"

void cc_portraits_start(void);

/* The rest goes between these two: one thread at a time, and no handler of the app's in between. */
void cc_portrait_begin(sigset_t *mask);
void cc_portrait_end(const sigset_t *mask);

/* Notes the frames below the signal's handler, native and then managed. If the handler may have
 * been left, as by siglongjmp, it notes none unless the thread is still in it. */
void cc_portrait_of_crash(const cc_arrival *signal, bool may_have_left);
/* Notes a `thread` event with its frames and locks, if the thread may be in the subject. */
void cc_portrait_of_thread(const cc_arrival *signal);

void cc_pause_millisecond(void);
