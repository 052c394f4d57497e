/* One thread's open frames, and what a visitor is told of them. Not every frame is shown: a hidden
 * function's is not, and a thunk and the body that it calls are one call. */
#pragma once

#include "trace/render/frames.h"

/* Start with the first three set, and the rest zeroed. */
typedef struct cc_call_stack {
    cc_methods *methods;
    const cc_frame_visitor *visitor; /* null on the pass that learns which functions suspend */
    uint32_t thread;
    uint64_t now;
    uint32_t exceptions; /* how many the thread has thrown */
    cc_buffer frames;
    uint32_t shown; /* how many of `frames` */
    bool has_shown;
    bool has_suspended;   /* on the first pass: the frames that did so are still here */
    bool awaits_its_tail; /* the last hook was the tail call of a function that may suspend */
} cc_call_stack;

/* A method that the views tell apart by name, and which of its functions. */
typedef struct cc_function {
    uint32_t method, symbol;
} cc_function;

size_t cc_stack_depth(const cc_call_stack *stack);
bool cc_stack_has_on_top(const cc_call_stack *stack, cc_function function);
/* The depth of the stack up to the function's innermost frame; 0 if it has none above `floor`. */
size_t cc_stack_find(const cc_call_stack *stack, cc_function function, size_t floor);

void cc_stack_enter(cc_call_stack *stack, cc_function function);
/* For a leave or tailcall hook of the frame at `depth`. Any above it ended without a word. */
void cc_stack_leave(cc_call_stack *stack, size_t depth, cc_ending ending);
void cc_stack_end_frames(cc_call_stack *stack, size_t remaining, cc_ending ending);
/* Ends what is still open. */
void cc_stack_close(cc_call_stack *stack);

typedef struct cc_doubts {
    /* A frame that may suspend ended with no hook, no suspension and no exception. */
    bool unexplained_end;
    /* A thread's events end while frames suspend that had not done so before. */
    bool unfinished_suspension;
} cc_doubts;

/* Of all the stacks that have been closed. */
cc_doubts cc_stack_doubts(void);
