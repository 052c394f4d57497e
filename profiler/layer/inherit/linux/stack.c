#include "layer/inherit/linux/stack.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include "layer/inherit/linux/masks.h"
#include "layer/inherit/linux/registers.h"
#include "layer/inherit/notes_linux.h"
#include "os/thread.h"

enum {
    DEEPEST_WALK = 1 << 20,
    NEAR = 4096,
    LARGEST_FRAME = 64 << 20,
};

#if defined(__x86_64__)
static void undo_call(ucontext_t *context)
{
    CC_PROGRAM_COUNTER(context) = *(const greg_t *)CC_STACK_POINTER(context) - 1;
    CC_STACK_POINTER(context) += (greg_t)sizeof(greg_t);
}
#else
static void undo_call(ucontext_t *context)
{
    CC_PROGRAM_COUNTER(context) = CC_LINK_REGISTER(context) - 4;
}
#endif

static cc_native_stack walked;
static size_t depth;
static sigjmp_buf escape;
static CC_THREAD_LOCAL volatile bool is_walking;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    const ucontext_t *interrupted = context;
    int is_exact;
    uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
    /* The frames above the interrupted one belong to signal handlers. */
    if (depth == 0 && !(is_exact && address == (uintptr_t)CC_PROGRAM_COUNTER(interrupted)))
        return _URC_NO_REASON;
    if (address == 0)
        return _URC_END_OF_STACK;
    uintptr_t position = depth ? _Unwind_GetCFA(frame) : (uintptr_t)CC_STACK_POINTER(interrupted);
    cc_stack_add(&walked, is_exact ? address : address - 1, position);
    walked.last = (cc_last_frame){address, position, _Unwind_GetGR(frame, CC_DWARF_FRAME_POINTER),
                                  depth ? address : CC_LINK_REGISTER(interrupted)};
    return ++depth < DEEPEST_WALK ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void unwind(const cc_arrival *signal)
{
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    cc_mask_really(SIG_UNBLOCK, &faults, NULL);
    /* A call through a bad pointer leaves no frame to unwind. */
    if (signal->fault && signal->number == SIGSEGV &&
        (uintptr_t)signal->fault->si_addr == (uintptr_t)CC_PROGRAM_COUNTER(signal->interrupted))
        undo_call(signal->interrupted);
    _Unwind_Backtrace(visit, signal->interrupted);
}

const cc_native_stack *cc_stack_walk(const cc_arrival *signal)
{
    sigset_t mask;
    cc_mask_really(SIG_BLOCK, NULL, &mask);
    walked.count = depth = 0;
    walked.last = (cc_last_frame){0};
    if (sigsetjmp(escape, false) == 0) {
        is_walking = true;
        unwind(signal);
    }
    is_walking = false;
    cc_mask_really(SIG_SETMASK, &mask, NULL);
    return &walked;
}

void cc_stack_give_up_walk(void)
{
    if (is_walking)
        siglongjmp(escape, 1);
}

static bool is_readable(uintptr_t address)
{
    int saved_errno = errno;
    bool readable = syscall(SYS_rt_sigprocmask, -1, address & ~(uintptr_t)7, NULL, NSIG / 8) == 0 ||
                    errno != EFAULT;
    errno = saved_errno;
    return readable;
}

/* A large frame may be touched anywhere, but then the stack pointer has left the stack. */
bool cc_stack_has_overflowed(const cc_arrival *signal)
{
    if (!signal->fault || signal->number != SIGSEGV)
        return false;
    uintptr_t top = (uintptr_t)CC_STACK_POINTER(signal->interrupted);
    uintptr_t above = (uintptr_t)signal->fault->si_addr - (top - NEAR);
    return above < NEAR || (above < LARGEST_FRAME && !is_readable(top));
}

void cc_stack_note_mappings(pid_t process)
{
    static char part[1 << 14];
    /* Not /proc/self, which lists nothing once the first thread has ended. */
    long from = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    int to = cc_notes_open(process, ".maps", O_CREAT | O_TRUNC);
    long size;
    while ((size = syscall(SYS_read, from, part, sizeof part)) > 0 &&
           syscall(SYS_write, to, part, size) == size) {
    }
    syscall(SYS_close, from);
    syscall(SYS_close, to);
}
