/* Direct hooks that call another's, and notice anything that it fails to keep.
 *
 * The hook gets the real arguments. If all is well afterwards, no C code runs. If not, `inspect`
 * is shown the values before and after, and everything is put back. The numbers here are for the
 * assembly, and assertions hold them to the structs. */
#pragma once

#include "asm/machine.h"

#define CC_CANARY 0x5afec0de5afec0de
#define CC_CANARIES 8

/* The hook gets this word of the registers XORed with its disguise. The frame has it without. */
#ifndef CC_DISGUISE
#define CC_DISGUISE(word) 0
#endif

#define CC_FRAME_CANARIES 0
#define CC_FRAME_AFTER 64
#define CC_FRAME_BEFORE (CC_FRAME_AFTER + 8 * CC_REGISTER_WORDS)
#define CC_FRAME_OUTER (CC_FRAME_BEFORE + 8 * CC_REGISTER_WORDS)
#define CC_FRAME_STACK_POINTER_AFTER (CC_FRAME_OUTER + 8)
#define CC_FRAME_FLAGS_AFTER (CC_FRAME_OUTER + 16)
#define CC_FRAME_FLOAT_CONTROL_BEFORE (CC_FRAME_OUTER + 24)
#define CC_FRAME_FLOAT_CONTROL_AFTER (CC_FRAME_OUTER + 28)
#define CC_FRAME_ERRNO_BEFORE (CC_FRAME_OUTER + 32)
#define CC_FRAME_KIND (CC_FRAME_OUTER + 36)
#define CC_FRAME_SIZE (CC_FRAME_OUTER + 40)

#define CC_THREAD_FRAME 0
#define CC_THREAD_ERRNO_ADDRESS 8
#define CC_THREAD_COUNTERS 16

#define CC_TABLE_PREPARE_THREAD 24
#define CC_TABLE_INSPECT 32
#define CC_TABLE_INSPECT_ALL 40
#define CC_TABLE_PERSONALITY 48
#define CC_TABLE_PREPARE_ALL 56

#define CC_COUNTER_SIZE 32 /* a counter starts with its calls */
#define CC_COUNTER_ACTIVE 24

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/exceptions.h"
#include "os/thread.h"

typedef struct cc_register_values {
    uint64_t words[CC_REGISTER_WORDS];
} cc_register_values;

typedef struct cc_checked_frame {
    uint64_t canaries[CC_CANARIES]; /* the first of the stack that is not the hook's */
    /* This comes next so that a write past the canaries does not spoil what is to be put back. */
    cc_register_values after;
    cc_register_values before;
    struct cc_checked_frame *outer;
    uintptr_t stack_pointer_after; /* the frame's address, if all is well */
    uint64_t flags_after;          /* only where there is a CC_DIRECTION_FLAG */
    uint32_t float_control_before, float_control_after;
    int errno_before;
    uint32_t kind;            /* 0 enter, 1 leave, 2 tailcall */
    uintptr_t return_address; /* in the managed method */
} cc_checked_frame;

typedef enum cc_keeping {
    CC_NOT_KEPT,
    CC_KEPT_BY_CONVENTION,
    CC_KEPT_FOR_THE_METHOD, /* it holds an argument or a result */
    CC_KEPT_NEEDLESSLY,     /* by the contract, but the JIT does not count on it */
} cc_keeping;

/* A register, or a further part of the one in the row before. */
typedef struct cc_checked_register {
    const char *name;
    bool is_upper_half;    /* the row is about only that half of `name` */
    unsigned word, words;  /* the first that is compared, and how many */
    cc_keeping keeping[3]; /* by the kind of hook */
} cc_checked_register;

extern const cc_checked_register cc_checked_registers[CC_CHECKED_REGISTERS];

typedef struct cc_checked_thread_state {
    cc_checked_frame
        *frame; /* of the hook in progress; how we find it if the hook moves the stack */
    int *errno_address;
    void *counters; /* one for each kind; null until the thread is prepared */
} cc_checked_thread_state;

extern CC_THREAD_LOCAL cc_checked_thread_state cc_checked_thread;

typedef struct cc_checked_call_table {
    uintptr_t hooks[3];
    void (*prepare_thread)(void); /* fills in cc_checked_thread, and keeps errno */
    void (*inspect)(const cc_checked_frame *frame);
    uint64_t inspect_all;              /* even a call that kept everything */
    cc_exception_watcher *personality; /* is told of an exception that leaves a hook */
    uint64_t prepare_all;              /* prepare_thread comes before every call */
} cc_checked_call_table;

/* Fill this in before any of the three is called. */
extern cc_checked_call_table cc_checked_calls;

void cc_checked_enter(void);
void cc_checked_leave(void);
void cc_checked_tailcall(void);

uint32_t cc_float_control(void);
void cc_set_float_control(uint32_t value);

#define CC_AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
CC_AT(cc_checked_frame, after, CC_FRAME_AFTER);
CC_AT(cc_checked_frame, before, CC_FRAME_BEFORE);
CC_AT(cc_checked_frame, outer, CC_FRAME_OUTER);
CC_AT(cc_checked_frame, stack_pointer_after, CC_FRAME_STACK_POINTER_AFTER);
CC_AT(cc_checked_frame, flags_after, CC_FRAME_FLAGS_AFTER);
CC_AT(cc_checked_frame, float_control_before, CC_FRAME_FLOAT_CONTROL_BEFORE);
CC_AT(cc_checked_frame, float_control_after, CC_FRAME_FLOAT_CONTROL_AFTER);
CC_AT(cc_checked_frame, errno_before, CC_FRAME_ERRNO_BEFORE);
CC_AT(cc_checked_frame, kind, CC_FRAME_KIND);
CC_AT(cc_checked_frame, return_address, CC_FRAME_SIZE);
CC_AT(cc_checked_thread_state, errno_address, CC_THREAD_ERRNO_ADDRESS);
CC_AT(cc_checked_thread_state, counters, CC_THREAD_COUNTERS);
CC_AT(cc_checked_call_table, prepare_thread, CC_TABLE_PREPARE_THREAD);
CC_AT(cc_checked_call_table, inspect, CC_TABLE_INSPECT);
CC_AT(cc_checked_call_table, inspect_all, CC_TABLE_INSPECT_ALL);
CC_AT(cc_checked_call_table, personality, CC_TABLE_PERSONALITY);
CC_AT(cc_checked_call_table, prepare_all, CC_TABLE_PREPARE_ALL);
#undef CC_AT

#endif
