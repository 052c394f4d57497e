#include "layer/inherit/linux/relay.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "layer/inherit/linux/masks.h"
#include "layer/inherit/linux/registers.h"
#include "os/thread.h"

static CC_THREAD_LOCAL struct {
    cc_handler *handler; /* null unless one is on its way */
    siginfo_t details;
    sigset_t mask;
    uintptr_t stack_pointer;
} sent;

bool cc_has_changed_stack(const ucontext_t *interrupted)
{
    uintptr_t start = (uintptr_t)interrupted->uc_stack.ss_sp;
    size_t size = interrupted->uc_stack.ss_size;
    return (uintptr_t)__builtin_frame_address(0) - start < size &&
           (uintptr_t)CC_STACK_POINTER(interrupted) - start >= size;
}

bool cc_relay_send(cc_handler *handler, const siginfo_t *details, const ucontext_t *interrupted,
                   const sigset_t *mask)
{
    if (sent.handler)
        return false;
    cc_mask_block_all(NULL);
    sent.handler = handler;
    sent.details = *details;
    sent.mask = *mask;
    sent.stack_pointer = (uintptr_t)CC_STACK_POINTER(interrupted);
    syscall(SYS_tgkill, getpid(), (pid_t)cc_thread_id(), SIGSTKFLT);
    return true;
}

bool cc_relay_receive(const siginfo_t *details, ucontext_t *interrupted)
{
    cc_handler *handler = sent.handler;
    if (!handler || details->si_code != SI_TKILL)
        return false;
    sent.handler = NULL;
    siginfo_t original = sent.details;
    /* Another signal's handler has come in between. After that, the fault will come again. */
    if (original.si_code > 0 && sent.stack_pointer != (uintptr_t)CC_STACK_POINTER(interrupted))
        return true;
    sigset_t mask;
    sigorset(&mask, &sent.mask, &interrupted->uc_sigmask);
    cc_mask_really(SIG_SETMASK, &mask, NULL);
    handler(original.si_signo, &original, interrupted);
    return true;
}
