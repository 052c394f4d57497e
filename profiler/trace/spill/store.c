#include "trace/spill/store.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/scratch.h"

enum {
    PAGE_SIZE = 4096,
    /* A page has one place in memory. Their number is prime, so that the runs of a merge, which
     * often lie a power of two apart, do not take turns at one. */
    PLACES = 509,
};

typedef struct cc_store_page {
    uint64_t start;
    bool changed;
    char bytes[PAGE_SIZE];
} page;

static char problem[512];

const char *cc_store_problem(void)
{
    return problem[0] ? problem : NULL;
}

static bool fail_in_file(void)
{
    (void)snprintf(
        problem, sizeof problem,
        "cannot keep a temporary file in %.300s: %s; set TMPDIR to a directory with room",
        cc_scratch_directory(), strerror(errno));
    return false;
}

static bool put_away(cc_store *store, const page *leaving)
{
    if (store->file_size == 0 && (store->file = cc_scratch_create()) == CC_NO_FILE)
        return fail_in_file();
    if (store->file_size < leaving->start + PAGE_SIZE)
        store->file_size = leaving->start + PAGE_SIZE;
    return cc_scratch_write(store->file, leaving->start, leaving->bytes, PAGE_SIZE) ||
           fail_in_file();
}

static bool turn_to(cc_store *store, page *held, uint64_t start)
{
    if (held->changed && !put_away(store, held))
        return false;
    held->start = start;
    held->changed = false;
    return start >= store->file_size ||
           cc_scratch_read(store->file, start, held->bytes, PAGE_SIZE) || fail_in_file();
}

/* Null once the store has failed. */
static page *page_of(cc_store *store, uint64_t offset)
{
    if (!store->pages)
        store->failed |= !(store->pages = calloc(PLACES, sizeof(page *)));
    if (store->failed)
        return NULL;
    uint64_t start = offset - offset % PAGE_SIZE;
    page **place = &store->pages[offset / PAGE_SIZE % PLACES];
    if (!*place)
        *place = calloc(1, sizeof(page));
    store->failed = !*place || ((*place)->start != start && !turn_to(store, *place, start));
    return store->failed ? NULL : *place;
}

static size_t part_in_page(uint64_t offset, size_t size)
{
    size_t room = PAGE_SIZE - offset % PAGE_SIZE;
    return size < room ? size : room;
}

uint64_t cc_store_take(cc_store *store, uint64_t size)
{
    store->size += size;
    return store->size - size;
}

void cc_store_write(cc_store *store, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part, offset += part) {
        page *held = page_of(store, offset);
        if (!held)
            return;
        part = part_in_page(offset, size - done);
        memcpy(held->bytes + offset % PAGE_SIZE, (const char *)bytes + done, part);
        held->changed = true;
    }
}

void cc_store_read(cc_store *store, uint64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part, offset += part) {
        const page *held = page_of(store, offset);
        if (!held) {
            memset(bytes, 0, size);
            return;
        }
        part = part_in_page(offset, size - done);
        memcpy((char *)bytes + done, held->bytes + offset % PAGE_SIZE, part);
    }
}

void cc_store_clear(cc_store *store)
{
    store->size = 0;
}

bool cc_store_free(cc_store *store)
{
    for (size_t i = 0; store->pages && i < PLACES; i++)
        free(store->pages[i]);
    free(store->pages);
    if (store->file_size > 0)
        cc_file_close(store->file);
    bool sound = !store->failed;
    *store = (cc_store){0};
    return sound;
}
