/* The ways in which a Windows process ends by its own doing, each seen just before it happens. An
 * exit code cannot tell a crash from an exit: an app may return 0xC0000005, and abort() gives 3. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "os/frames.h"
#include "os/windows/process/deputy.h"

#define CC_STACK_OVERFLOW 0xC00000FDU

/* An error of the processor's or of Windows', and not one that a program has defined. */
static inline bool cc_is_fault(uint32_t code)
{
    return code >> 28 == 0xC;
}

typedef struct cc_exception {
    uint32_t code;    /* 0 for none */
    bool is_bad_call; /* `address` is no code at all */
    uintptr_t detail; /* the address of a bad access, or the reason for a __fastfail */
    uintptr_t address, stack_pointer;
} cc_exception;

/* Each is called on the thread concerned. */
typedef struct cc_ending_listener {
    /* ExitProcess is about to kill the other threads, and then to call each DllMain. */
    void (*exiting)(uint32_t code);
    /* The process is about to go, as it also does at the end of ExitProcess. */
    void (*terminating)(uint32_t code);
    /* No handler has taken it, or none may. The process is about to go with its code. */
    void (*fatal)(const cc_exception *exception, const cc_registers *registers);
    /* No handler has seen it yet. There is very little room on the stack. */
    void (*overflowed)(const cc_exception *exception, const cc_registers *registers);
    /* It has left a DllMain, and the loader is about to swallow it. */
    void (*swallowed)(const cc_exception *exception, const cc_registers *registers);
    /* ExitProcess is about to call this DllMain; or with 0, that has returned. */
    void (*detaching)(uintptr_t entry);
    /* This process is about to kill another. */
    void (*killing)(uint32_t process);
} cc_ending_listener;

bool cc_watch_endings(const cc_ending_listener *listener);
/* Call it under the loader lock, after each load. It keeps our handler ahead of the runtime's. */
void cc_stay_first_handler(void);
/* The same, before the DllMain of a DLL that may crash there, or may use __fastfail. */
void cc_watch_library(uintptr_t base);
/* Ends the process, and tells no listener. */
_Noreturn void cc_end_process(uint32_t code);

/* One of the calling thread's latest exceptions, if it was raised in this frame. */
const cc_exception *cc_exception_raised_in(const cc_native_frame *frame);
/* Shows the frames from the `given` registers, or the caller's if that is null. It steps over a
 * call through a bad pointer, which leaves no frame. */
void cc_each_frame_of_crash(const cc_registers *given, cc_frame_visitor *visit, void *context);
/* Whether the function that has this address may catch a structured exception. */
bool cc_has_exception_handler(uintptr_t address);
