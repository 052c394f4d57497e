#include "layer/watch/mem/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/file.h"
#include "os/memory.h"

#define UNBACKED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

enum {
    GUARD_INSTALL = 102, /* Linux 6.13 */
    GUARD_REMOVE = 103,
    MOST_OPEN = 32768, /* each takes at least a page of memory */
    USUAL_MAPPINGS = 65530,
    SHARE_OF_MAPPINGS = 4,
};

const char cc_too_many_protected[] =
    "stray reads of blocks that went unguarded to stay under vm.max_map_count, since too many "
    "were live; Linux 6.13 can guard more";

static size_t most_by_protection;

uint8_t *cc_reserve_pages(size_t size)
{
    void *start = mmap(NULL, size, PROT_NONE, UNBACKED, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void cc_prefer_huge_pages(void *start, size_t size)
{
    (void)madvise(start, size, MADV_HUGEPAGE);
}

static size_t most_mappings(void)
{
    char text[32] = "";
    int file = open("/proc/sys/vm/max_map_count", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return USUAL_MAPPINGS;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    return length > 0 ? strtoul(text, NULL, 10) : USUAL_MAPPINGS;
}

cc_closure cc_choose_closure(void)
{
    size_t share = most_mappings() / SHARE_OF_MAPPINGS / 2;
    most_by_protection = share < MOST_OPEN ? share : MOST_OPEN;
    uint8_t *page = cc_pages_take(cc_page_size());
    if (!page)
        return CC_BY_PROTECTION;
    /* QEMU accepts the advice, and does nothing. */
    bool works =
        madvise(page, cc_page_size(), GUARD_INSTALL) == 0 && !cc_is_readable((uintptr_t)page);
    cc_unmap(page, cc_page_size());
    return works ? CC_BY_REGION : CC_BY_PROTECTION;
}

size_t cc_most_open(cc_closure closure)
{
    return closure == CC_BY_REGION ? MOST_OPEN : most_by_protection;
}

bool cc_prepare_pages(cc_closure closure, uint8_t *start, size_t size)
{
    return (closure == CC_BY_PROTECTION || cc_open_pages(CC_BY_PROTECTION, start, size)) &&
           cc_close_pages(closure, start, size);
}

bool cc_open_pages(cc_closure closure, uint8_t *start, size_t size)
{
    int saved_errno = errno;
    int result = closure == CC_BY_REGION ? madvise(start, size, GUARD_REMOVE)
                                         : mprotect(start, size, PROT_READ | PROT_WRITE);
    errno = saved_errno;
    return result == 0;
}

bool cc_close_pages(cc_closure closure, uint8_t *start, size_t size)
{
    int saved_errno = errno;
    /* A fresh mapping merges with its closed neighbours, which a used one may not. */
    bool closed = closure == CC_BY_REGION
                      ? madvise(start, size, GUARD_INSTALL) == 0
                      : mmap(start, size, PROT_NONE, UNBACKED | MAP_FIXED, -1, 0) == start;
    errno = saved_errno;
    return closed;
}

bool cc_force_open(uint8_t *start, size_t size)
{
    cc_open_pages(CC_BY_REGION, start, size);
    return cc_open_pages(CC_BY_PROTECTION, start, size);
}
