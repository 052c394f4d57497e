#include "os/windows/threading/thread_local.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ROOM = 4096,
    ALIGNMENT = 16, /* all that the loader's heap gives */
};

/* As gcc makes it. */
typedef struct variable {
    size_t size, alignment;
    atomic_size_t offset;
    const void *initial_value;
} variable;

_Static_assert(offsetof(variable, offset) == CC_THREAD_LOCAL_OFFSET, "for assembly");

extern uint32_t block_index __asm__("_tls_index");
extern char block_start __asm__("_tls_start");
void *cc_thread_local_address(variable *wanted) __asm__("__emutls_get_address");

/* The loader gives each thread a copy of this section. */
__attribute__((section(".tls$C"), aligned(ALIGNMENT))) static char room[ROOM];
static atomic_size_t used;

static char *own_block(void)
{
    char **blocks;
    __asm__("mov %%gs:%c1, %0" : "=r"(blocks) : "i"(CC_THREAD_BLOCKS));
    return blocks[block_index];
}

/* Two threads may both take room for a variable, and then one's goes unused. */
__attribute__((noinline)) static size_t place(variable *wanted)
{
    size_t size = (wanted->size + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    size_t start = atomic_fetch_add(&used, size);
    if (start + size > ROOM || wanted->initial_value || wanted->alignment > ALIGNMENT)
        __builtin_trap();
    size_t offset = (uintptr_t)room - (uintptr_t)&block_start + start, earlier = 0;
    return atomic_compare_exchange_strong(&wanted->offset, &earlier, offset) ? offset : earlier;
}

void *cc_thread_local_address(variable *wanted)
{
    size_t offset = atomic_load_explicit(&wanted->offset, memory_order_relaxed);
    return own_block() + (offset ? offset : place(wanted));
}

void *cc_thread_local_of(const void *environment_block, const volatile void *own)
{
    char *const *blocks =
        *(char *const *const *)((const char *)environment_block + CC_THREAD_BLOCKS);
    char *block = blocks ? blocks[block_index] : NULL;
    return block ? block + ((uintptr_t)own - (uintptr_t)own_block()) : NULL;
}
