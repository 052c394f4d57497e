/* The notes that describe one thread: what it is doing, its frames, and its locks. */
#pragma once

#include "layer/inherit/stack.h"

/* Null until the layer has started. */
extern const cc_informant *corcheck_informant;

void cc_portraits_start(void);
/* The process that the notes are about; 0 until then. */
pid_t cc_portrayed_process(void);

/* The rest goes between these two: one thread at a time, and no handler of the app's in between. */
void cc_portrait_begin(sigset_t *mask);
void cc_portrait_end(const sigset_t *mask);

/* The notes that follow belong to this one. */
void cc_portrait_event(const char *kind, int number);
/* Notes the frames below the signal's handler, native and then managed. If the handler may have
 * been left, as by siglongjmp, it notes none unless the thread is still in it. */
void cc_portrait_of_crash(const cc_arrival *signal, bool may_have_left);
/* Notes a `thread` event with its frames and locks, if the thread may be in the subject. */
void cc_portrait_of_thread(const cc_arrival *signal);

void cc_pause_millisecond(void);
