#include "layer/inherit/linux/portrait.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "layer/inherit/linux/copy.h"
#include "layer/inherit/linux/masks.h"
#include "layer/inherit/linux/registers.h"
#include "layer/inherit/notes_linux.h"
#include "os/linux/libc.h"
#include "os/thread.h"

/* Where the C library keeps its last words, for debuggers. */
static const struct {
    unsigned size;
    char text[];
} *const *abort_message;

static atomic_bool is_busy;
static const cc_last_frame *last_frame;

void cc_portraits_start(void)
{
    abort_message = dlsym(RTLD_DEFAULT, "__abort_msg");
    cc_portray_this_process();
}

void cc_pause_millisecond(void)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
}

void cc_portrait_begin(sigset_t *mask)
{
    cc_mask_block_all(mask);
    while (atomic_exchange(&is_busy, true))
        cc_pause_millisecond();
}

void cc_portrait_end(const sigset_t *mask)
{
    is_busy = false;
    cc_mask_really(SIG_SETMASK, mask, NULL);
}

static void list_managed_frames(void *unused)
{
    (void)unused;
    cc_note_managed_frames(last_frame);
}

static void finish_with_managed_frames(const void *stack)
{
    last_frame = &((const cc_native_stack *)stack)->last;
    if (corcheck_informant)
        cc_copy_finish_with(list_managed_frames);
}

/* glibc would allocate to find the size, and its threads are large. */
static void note_overflow(void)
{
    cc_note note = cc_note_of("overflow");
    cc_stack_bounds stack;
    if (CC_ON_MUSL && cc_thread_stack(&stack))
        cc_note_number(&note, (int64_t)stack.size);
    cc_note_write(&note, cc_portrayed_process());
}

typedef struct crash {
    const cc_arrival *signal;
    bool may_have_left;
} crash;

static void describe_crash(const void *argument)
{
    const crash *seen = argument;
    bool has_overflowed = cc_stack_has_overflowed(seen->signal);
    const cc_native_stack *stack = cc_stack_walk(seen->signal);
    if (stack->count == 0 && seen->may_have_left)
        return;
    if (has_overflowed)
        note_overflow();
    if (stack->count == 0)
        cc_note_frame((uintptr_t)CC_PROGRAM_COUNTER(seen->signal->interrupted), 0);
    cc_note_frames(stack);
    if (seen->signal->number == SIGABRT && abort_message && *abort_message)
        cc_note_fact("said", (*abort_message)->text);
    finish_with_managed_frames(stack);
}

void cc_portrait_of_crash(const cc_arrival *signal, bool may_have_left)
{
    if (signal->interrupted)
        cc_in_copy(describe_crash, &(crash){signal, may_have_left});
}

/* A server has hundreds of threads, and only those that matter are worth a copy of the process. */
void cc_portrait_of_thread(const cc_arrival *signal)
{
    const cc_native_stack *stack = cc_stack_walk(signal);
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    if (cc_note_thread(cc_thread_id(), name, stack) && corcheck_informant)
        cc_in_copy(finish_with_managed_frames, stack);
}
