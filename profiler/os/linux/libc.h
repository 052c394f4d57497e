/* What differs between glibc and musl. Each has a folder here, and the build takes one of them. */
#pragma once

#include <pthread.h>

#include "os/libc.h"
#include "os/thread_stack.h"

#ifdef CC_MUSL
#define CC_GLIBC_SINCE(minor) 0
#else
#define CC_GLIBC_SINCE(minor) __GLIBC_PREREQ(2, minor)
#endif
#define CC_GLIBC_BEFORE(minor) (!CC_ON_MUSL && !CC_GLIBC_SINCE(minor))

struct dl_phdr_info;
typedef int cc_object_visitor(struct dl_phdr_info *object, size_t size, void *context);
/* dl_iterate_phdr as glibc has it: one thread at a time, and only the program has no name. */
int cc_each_object(cc_object_visitor *visit, void *context);

/* Where the dynamic loader lies; 0 if it is the C library too. */
uintptr_t cc_separate_loader(void);

/* The same attributes, with a guard below the stack that no frame jumps over if it would fit on
 * glibc. musl's own is 8 KB, and a larger buffer would land in a neighbour's memory unseen. */
const pthread_attr_t *cc_with_wide_guard(const pthread_attr_t *asked, pthread_attr_t *room);

/* Runs `work` with this memory as its stack. An unwinder stops there. */
void cc_call_on_stack(void (*work)(void *argument), void *argument, void *stack, size_t size);

/* Frees a lock that this thread waits for in the kernel, at `word`, if it is the C library's. */
void cc_break_lock(int *word);

/* For a destructor at exit: calls `work` once those of the libraries that loaded later have run. */
void cc_after_destructors(void (*work)(void));
