/* The registers of an interrupted thread, from a `ucontext_t *`. */
#pragma once

#include <ucontext.h>

#if defined(__x86_64__)
#define CC_PROGRAM_COUNTER(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define CC_STACK_POINTER(context) ((context)->uc_mcontext.gregs[REG_RSP])
#define CC_LINK_REGISTER(context) 0
#define CC_SYSTEM_CALL(context) ((context)->uc_mcontext.gregs[REG_RAX]) /* if it restarts */
#define CC_FIRST_ARGUMENT(context) ((context)->uc_mcontext.gregs[REG_RDI])
#define CC_DWARF_FRAME_POINTER 6
#else
#define CC_PROGRAM_COUNTER(context) ((context)->uc_mcontext.pc)
#define CC_STACK_POINTER(context) ((context)->uc_mcontext.sp)
#define CC_LINK_REGISTER(context) ((context)->uc_mcontext.regs[30])
#define CC_SYSTEM_CALL(context) ((context)->uc_mcontext.regs[8])
#define CC_FIRST_ARGUMENT(context) ((context)->uc_mcontext.regs[0])
#define CC_DWARF_FRAME_POINTER 29
#endif
