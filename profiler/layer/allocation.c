/* The linker sends the layer's own calls of malloc and its kin here. The subject may call the API
 * from a signal handler that has interrupted libc's malloc, which holds a lock.
 *
 * libc's heap serves only where a limit on address space keeps the private one out, and for what
 * libc allocates for us. */
#include <string.h>

#include "os/private_heap.h"

void *libc_malloc(size_t size) __asm__("__real_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *libc_realloc(void *block, size_t size) __asm__("__real_realloc");
void libc_free(void *block) __asm__("__real_free");

void *cc_malloc(size_t size) __asm__("__wrap_malloc");
void *cc_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *cc_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void cc_free(void *block) __asm__("__wrap_free");

void *cc_malloc(size_t size)
{
    void *block = cc_private_take(size);
    return block ? block : libc_malloc(size);
}

void *cc_calloc(size_t count, size_t size)
{
    size_t total;
    void *block =
        __builtin_mul_overflow(count, size, &total) ? NULL : cc_private_take_zeroed(total);
    return block ? block : libc_calloc(count, size);
}

void *cc_realloc(void *block, size_t size)
{
    if (!block)
        return cc_malloc(size);
    size_t room = cc_private_size(block);
    if (room == 0)
        return libc_realloc(block, size);
    if (size <= room)
        return block;
    void *larger = cc_malloc(size);
    if (larger) {
        memcpy(larger, block, room);
        cc_private_give_back(block);
    }
    return larger;
}

void cc_free(void *block)
{
    if (cc_private_size(block) > 0)
        cc_private_give_back(block);
    else
        libc_free(block);
}
