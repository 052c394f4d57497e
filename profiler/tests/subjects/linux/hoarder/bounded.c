/* Containers that grow for thousands of events, and are no leak. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hoarder.h"

enum {
    BOUND = 4096,
    ARENA_PAGES = 64,
    PAGE = 1 << 16,
    EVENTS_PER_PAGE = 50,
    EVENTS_PER_OPENING = 64,
    TICK_MICROSECONDS = 10000,
    TICKS_PER_FLUSH = 100
};

typedef struct line {
    struct line *earlier;
    char text[40];
} line;

static size_t events;
static line *_Atomic unflushed;
static atomic_bool stopping;
static pthread_t flusher;

static void free_lines(line *latest)
{
    for (line *earlier; latest; latest = earlier) {
        earlier = latest->earlier;
        free(latest);
    }
}

static line *add_line(line *earlier)
{
    line *added = malloc(sizeof *added);
    if (!added)
        abort();
    added->earlier = earlier;
    return added;
}

static void evict_oldest(void)
{
    static void *volatile cache[BOUND];
    free(cache[events % BOUND]);
    cache[events % BOUND] = malloc(16 + events * 7 % 200);
}

static void flush_when_full(void)
{
    static line *latest;
    if (events % (BOUND - 1000) == 0) {
        free_lines(latest);
        latest = NULL;
    }
    latest = add_line(latest);
}

static void double_and_stay(void)
{
    static void *volatile vector;
    if (events <= BOUND && (events & (events - 1)) == 0)
        vector = realloc(vector, events * 2 * sizeof(line));
}

/* The pages are given back one at a time, from a mapping that has grown and moved. */
static void fill_and_reset_arena(void)
{
    static char *arena;
    static size_t pages;
    if (events % EVENTS_PER_PAGE != 0)
        return;
    if (pages == ARENA_PAGES) {
        while (pages > 0)
            munmap(arena + --pages * PAGE, PAGE);
    }
    arena = pages > 0 ? mremap(arena, pages * PAGE, (pages + 1) * PAGE, MREMAP_MAYMOVE)
                      : mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages++;
}

void keep_within_bounds(void)
{
    events++;
    evict_oldest();
    flush_when_full();
    double_and_stay();
    fill_and_reset_arena();
    unflushed = add_line(atomic_exchange(&unflushed, NULL));
    if (events % EVENTS_PER_OPENING == 0)
        open_every_way(true);
}

static void *flush_now_and_then(void *unused)
{
    for (unsigned ticks = 1; !stopping; ticks++) {
        usleep(TICK_MICROSECONDS);
        if (ticks % TICKS_PER_FLUSH == 0)
            free_lines(atomic_exchange(&unflushed, NULL));
    }
    return unused;
}

void start_flusher(void)
{
    if (pthread_create(&flusher, NULL, flush_now_and_then, NULL) != 0)
        abort();
}

void stop_flusher(void)
{
    stopping = true;
    pthread_join(flusher, NULL);
}
