#include "os/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* From <linux/futex.h>, which a musl toolchain does not bring. */
enum {
    COMPARE_AND_REQUEUE = 128 | 4, /* FUTEX_CMP_REQUEUE_PRIVATE */
    CHANGE_AND_WAKE = 128 | 5,     /* FUTEX_WAKE_OP_PRIVATE */
    ADD_ZERO = 1 << 28 | 1,        /* FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1) */
};

static void *take(size_t size, int flags)
{
    flags |= MAP_PRIVATE | MAP_ANONYMOUS;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
#ifdef __SANITIZE_ADDRESS__
    /* The leak checker does not look for pointers in memory that is not malloc's. */
    __lsan_register_root_region(start, size);
#endif
    return start;
}

void *cc_pages_take(size_t size)
{
    return take(size, 0);
}

void *cc_pages_take_backed(size_t size)
{
    return take(size, MAP_POPULATE);
}

void *cc_pages_reserve(size_t size)
{
    void *start = take(size, MAP_NORESERVE);
    /* A first touch would otherwise cost a huge page. */
    if (start)
        madvise(start, size, MADV_NOHUGEPAGE);
    return start;
}

bool cc_pages_commit(void *start, size_t size)
{
    (void)start, (void)size;
    return true;
}

static uintptr_t word_at(uintptr_t address)
{
    return address & ~(sizeof(uint32_t) - 1);
}

/* The kernel reads the word to compare it, and moves no waiters. */
bool cc_is_readable(uintptr_t address)
{
    uint32_t other = 0;
    return syscall(SYS_futex, word_at(address), COMPARE_AND_REQUEUE, 0, 0, &other, 0) >= 0 ||
           errno != EFAULT;
}

/* The kernel adds 0 to the word atomically, so another thread's store is not lost. */
bool cc_is_writable(uintptr_t address)
{
    uint32_t other = 0;
    return syscall(SYS_futex, &other, CHANGE_AND_WAKE, 0, 0, word_at(address), ADD_ZERO) >= 0 ||
           errno != EFAULT;
}
