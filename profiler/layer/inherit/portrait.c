#include "layer/inherit/portrait.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "layer/inherit/copy.h"
#include "layer/inherit/masks.h"
#include "layer/inherit/notes.h"
#include "layer/inherit/registers.h"
#include "os/linux/libc.h"
#include "os/thread.h"

enum {
    STORED_FRAMES = 16 /* they must fit in one note */
};

CC_EXPORT const cc_informant *corcheck_informant;

/* Where the C library keeps its last words, for debuggers. */
static const struct {
    unsigned size;
    char text[];
} *const *abort_message;

static pid_t process;
static atomic_bool is_busy;
static const cc_last_frame *last_frame;

void cc_portraits_start(void)
{
    abort_message = dlsym(RTLD_DEFAULT, "__abort_msg");
    process = getpid();
}

pid_t cc_portrayed_process(void)
{
    return process;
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

static void note_text(const char *kind, const char *text)
{
    cc_note note = cc_note_of(kind);
    cc_note_text(&note, text);
    cc_note_write(&note, process);
}

static cc_whereabouts whereabouts(void)
{
    return corcheck_informant ? corcheck_informant->whereabouts() : (cc_whereabouts){.during = ""};
}

static void note_stored_stack(const char *kind, uintptr_t lock, const uintptr_t *frames,
                              size_t count)
{
    cc_note note = cc_note_of(kind);
    cc_note_number(&note, (int64_t)lock);
    for (size_t i = 0; i < count && i < STORED_FRAMES; i++)
        cc_note_number(&note, (int64_t)frames[i]);
    cc_note_write(&note, process);
}

void cc_portrait_event(const char *kind, int number)
{
    cc_whereabouts where = whereabouts();
    cc_note note = cc_note_of(kind);
    cc_note_number(&note, number);
    cc_note_number(&note, (int64_t)where.entry);
    cc_note_number(&note, where.thread);
    cc_note_number(&note, cc_thread_id());
    cc_note_text(&note, where.during);
    cc_note_write(&note, process);
    if (where.is_after_shutdown)
        note_text("after", "Shutdown");
    if (corcheck_informant)
        corcheck_informant->tell_injected_call(note_stored_stack);
}

static void note_managed_frame(const char *name)
{
    note_text("managed", name);
}

static void list_managed_frames(void *unused)
{
    (void)unused;
    corcheck_informant->list_managed_frames(last_frame, note_managed_frame);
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
    cc_note_write(&note, process);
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
        cc_stack_note_frame(process, (uintptr_t)CC_PROGRAM_COUNTER(seen->signal->interrupted), 0);
    cc_stack_note(process, stack);
    if (seen->signal->number == SIGABRT && abort_message && *abort_message)
        note_text("said", (*abort_message)->text);
    finish_with_managed_frames(stack);
}

void cc_portrait_of_crash(const cc_arrival *signal, bool may_have_left)
{
    if (signal->interrupted)
        cc_in_copy(describe_crash, &(crash){signal, may_have_left});
}

static bool has_lock;

static void see_lock(const char *kind, uintptr_t lock, const uintptr_t *frames, size_t count)
{
    (void)kind, (void)lock, (void)frames, (void)count;
    has_lock = true;
}

/* With no layer to ask, the harness chooses. */
static bool may_be_in_subject(const cc_native_stack *stack)
{
    if (!corcheck_informant || *whereabouts().during)
        return true;
    for (size_t i = 0; i < stack->count; i++) {
        if (corcheck_informant->is_subjects_code(stack->frames[i].address))
            return true;
    }
    has_lock = false;
    corcheck_informant->list_locks(see_lock);
    return has_lock;
}

/* A server has hundreds of threads, and only those that matter are worth a copy of the process. */
void cc_portrait_of_thread(const cc_arrival *signal)
{
    const cc_native_stack *stack = cc_stack_walk(signal);
    if (!may_be_in_subject(stack))
        return;
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    cc_portrait_event("thread", 0);
    note_text("name", name);
    cc_stack_note(process, stack);
    if (corcheck_informant) {
        corcheck_informant->list_locks(note_stored_stack);
        cc_in_copy(finish_with_managed_frames, stack);
    }
}
