/* The notes that describe one thread: what it is doing, its frames, and its locks. Those that ask
 * the layer are about the calling thread, or the one whose variables it has borrowed. */
#pragma once

#include <sys/types.h>

#include "os/witness.h"

enum {
    CC_FRAMES_KEPT = 96
};

/* As plain addresses. To name them here would need the loader's lock, which another thread may
 * hold. */
typedef struct cc_native_stack {
    /* The innermost frames, and then the outermost, which tells how much stack is in use. */
    struct {
        uintptr_t address, position;
    } frames[CC_FRAMES_KEPT];
    size_t count;
    cc_last_frame last;
} cc_native_stack;

/* Null until the layer has started. */
extern const cc_informant *corcheck_informant;

/* From now on, the notes are about the calling process. */
void cc_portray_this_process(void);
/* 0 until then. */
pid_t cc_portrayed_process(void);

/* `position` is the frame's place on the stack. */
void cc_stack_add(cc_native_stack *stack, uintptr_t address, uintptr_t position);

/* The notes that follow belong to this one. */
void cc_note_event(const char *kind, int64_t number, uint32_t thread);
void cc_note_fact(const char *kind, const char *text);
void cc_note_frame(uintptr_t address, uintptr_t position);
void cc_note_frames(const cc_native_stack *stack);
/* It needs the layer, and may crash or hang. */
void cc_note_managed_frames(const cc_last_frame *last);
/* Notes a `thread` event with its native frames and its locks, if it may be in the subject. */
bool cc_note_thread(uint32_t thread, const char *name, const cc_native_stack *stack);
