#include "layer/inherit/stack.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include "layer/inherit/notes.h"
#include "layer/inherit/overflow.h"

enum {
    FRAMES_NOTED = 96,
    DEEPEST_WALK = 1 << 20,
    SECONDS_FOR_WALK = 10,
};

#if defined(__x86_64__)
#define PROGRAM_COUNTER(context) ((context)->uc_mcontext.gregs[REG_RIP])

static void undo_call(ucontext_t *context)
{
    greg_t *stack_pointer = &context->uc_mcontext.gregs[REG_RSP];
    PROGRAM_COUNTER(context) = *(const greg_t *)*stack_pointer - 1;
    *stack_pointer += (greg_t)sizeof(greg_t);
}
#else
#define PROGRAM_COUNTER(context) ((context)->uc_mcontext.pc)

static void undo_call(ucontext_t *context)
{
    PROGRAM_COUNTER(context) = context->uc_mcontext.regs[30] - 4;
}
#endif

typedef struct walk {
    pid_t process;
    uintptr_t first; /* the frames above this address belong to signal handlers */
    size_t depth;
    uintptr_t address, position; /* of the last frame */
} walk;

void cc_stack_note_mappings(pid_t process)
{
    static char part[1 << 14];
    /* Not /proc/self, which lists nothing once the first thread has ended. */
    int from = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    int to = cc_notes_open(process, ".maps", O_CREAT | O_TRUNC);
    ssize_t size;
    while ((size = read(from, part, sizeof part)) > 0 && write(to, part, (size_t)size) == size) {
    }
    close(from);
    close(to);
}

void cc_stack_note_frame(pid_t process, uintptr_t address, uintptr_t position)
{
    cc_note note = cc_note_of("frame");
    cc_note_number(&note, (int64_t)address);
    cc_note_number(&note, (int64_t)position);
    cc_note_write(&note, process);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    walk *state = context;
    int is_exact;
    uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
    if (state->depth == 0 && address != state->first)
        return _URC_NO_REASON;
    state->address = is_exact ? address : address - 1;
    state->position = _Unwind_GetCFA(frame);
    if (++state->depth <= FRAMES_NOTED)
        cc_stack_note_frame(state->process, state->address, state->position);
    return state->depth < DEEPEST_WALK ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void note_frames(pid_t process, const siginfo_t *fault, ucontext_t *interrupted)
{
    /* A call through a bad pointer leaves no frame to unwind. */
    if (fault && fault->si_signo == SIGSEGV &&
        (uintptr_t)fault->si_addr == (uintptr_t)PROGRAM_COUNTER(interrupted))
        undo_call(interrupted);
    walk state = {.process = process, .first = (uintptr_t)PROGRAM_COUNTER(interrupted)};
    _Unwind_Backtrace(visit, &state);
    if (state.depth == 0)
        cc_stack_note_frame(process, state.first, 0);
    else if (state.depth > FRAMES_NOTED) /* the outermost tells how much stack was in use */
        cc_stack_note_frame(process, state.address, state.position);
}

/* A broken stack can crash or hang the unwinder, so a copy of the process does the walk. */
void cc_stack_note(pid_t process, const siginfo_t *fault, ucontext_t *interrupted)
{
    if (!interrupted)
        return;
    const mcontext_t *overflow = cc_overflow_registers();
    /* Not fork(), which runs the app's handlers and takes the allocator's locks. */
    long copy = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (copy > 0)
        syscall(SYS_wait4, copy, NULL, 0, NULL);
    if (copy != 0)
        return;
    prctl(PR_SET_DUMPABLE, 0);
    (void)signal(SIGALRM, SIG_DFL);
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);
    alarm(SECONDS_FOR_WALK);
    if (overflow)
        interrupted->uc_mcontext = *overflow;
    note_frames(process, fault, interrupted);
    _exit(0);
}
