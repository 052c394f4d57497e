#include "os/trap.h"

#include <signal.h>
#include <ucontext.h>

#if defined(__x86_64__)
static uintptr_t instruction_of(const mcontext_t *registers)
{
    return (uintptr_t)registers->gregs[REG_RIP];
}

static const char *verb_of(const mcontext_t *registers)
{
    const greg_t was_write = 2;
    return registers->gregs[REG_ERR] & was_write ? "wrote" : "read";
}
#else
static uintptr_t instruction_of(const mcontext_t *registers)
{
    return registers->pc;
}

static const char *verb_of(const mcontext_t *registers)
{
    const uint64_t was_write = 1 << 6;
    const struct _aarch64_ctx *record = (const void *)registers->__reserved;
    while (record->magic != 0 && record->magic != ESR_MAGIC)
        record = (const void *)((const char *)record + record->size);
    if (record->magic == 0) /* QEMU does not say */
        return "read or wrote";
    return ((const struct esr_context *)(const void *)record)->esr & was_write ? "wrote" : "read";
}
#endif

bool cc_trap_set(cc_trap *trap)
{
    return cc_witness_set_trap(trap);
}

cc_faulting_access cc_access_in(const void *context)
{
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    return (cc_faulting_access){instruction_of(registers), verb_of(registers)};
}
