/* A closed page is one that is reserved and not committed. There are no guard regions. */
#include "layer/watch/mem/pages.h"

#include <errno.h>

#include "os/guard.h"
#include "os/memory.h"

enum {
    MOST_OPEN = 8191 /* under Wine, each takes two of Linux's 65,530 mappings */
};

const char cc_too_many_protected[] =
    "stray reads of blocks that went unguarded, since too many were live";

uint8_t *cc_reserve_pages(size_t size)
{
    return cc_pages_reserve(size);
}

/* Windows' large pages take a privilege. */
void cc_prefer_huge_pages(void *start, size_t size)
{
    (void)start, (void)size;
}

cc_closure cc_choose_closure(void)
{
    return CC_BY_PROTECTION;
}

size_t cc_most_open(cc_closure closure)
{
    (void)closure;
    return MOST_OPEN;
}

// NOLINTNEXTLINE(readability-non-const-parameter): Linux's writes there
bool cc_prepare_pages(cc_closure closure, uint8_t *start, size_t size)
{
    (void)closure, (void)start, (void)size;
    return true;
}

bool cc_force_open(uint8_t *start, size_t size)
{
    int saved_errno = errno;
    bool is_open = size == 0 || cc_guard_open(start, size);
    errno = saved_errno;
    return is_open;
}

bool cc_open_pages(cc_closure closure, uint8_t *start, size_t size)
{
    (void)closure;
    return cc_force_open(start, size);
}

bool cc_close_pages(cc_closure closure, uint8_t *start, size_t size)
{
    (void)closure;
    int saved_errno = errno;
    cc_guard_close(start, size);
    errno = saved_errno;
    return true;
}
