#include "os/suspension.h"

#include <stddef.h>

#include "os/thread.h"

enum {
    MOST_STOPS = 1 << 14
};

/* A thread that is stopped twice has two. */
typedef struct stop {
    _Atomic uint32_t thread; /* 0 while this is free */
    _Atomic uint32_t stopper;
    _Atomic uint64_t number;
    atomic_bool is_in_native_code;
} stop;

static stop stops[MOST_STOPS];
static atomic_size_t used;
static _Atomic uint64_t last_number;
static CC_THREAD_LOCAL bool has_ever_stopped;

static bool has_stopped(bool only_native_code)
{
    if (used == 0 || !has_ever_stopped)
        return false;
    uint32_t own = cc_thread_id();
    for (size_t i = 0; i < used; i++) {
        if (stops[i].stopper == own && (stops[i].is_in_native_code || !only_native_code))
            return true;
    }
    return false;
}

bool cc_has_stopped_others(void)
{
    return has_stopped(false);
}

bool cc_has_stopped_native_code(void)
{
    return has_stopped(true);
}

uint64_t cc_stop_of(uint32_t thread)
{
    for (size_t i = 0; thread && i < used; i++) {
        if (stops[i].thread == thread)
            return stops[i].number;
    }
    return 0;
}

bool cc_is_stopped_by_caller(uint32_t thread)
{
    for (size_t i = 0; thread && i < used; i++) {
        if (stops[i].thread == thread && stops[i].stopper == cc_thread_id())
            return true;
    }
    return false;
}

void cc_note_stop(uint32_t thread, bool is_in_native_code)
{
    has_ever_stopped = true;
    for (size_t i = 0; i < MOST_STOPS; i++) {
        uint32_t none = 0;
        if (!atomic_compare_exchange_strong(&stops[i].thread, &none, thread))
            continue;
        stops[i].number = ++last_number;
        stops[i].is_in_native_code = is_in_native_code;
        stops[i].stopper = cc_thread_id();
        for (size_t seen = used; seen <= i;)
            atomic_compare_exchange_weak(&used, &seen, i + 1);
        return;
    }
}

/* The caller's own stop ends, or else anyone's. The runtime's lies inside the profiler's. */
void cc_note_resumption(uint32_t thread)
{
    stop *ended = NULL;
    uint32_t own = cc_thread_id();
    for (stop *each = stops; each < stops + used; each++) {
        if (each->thread == thread && each->stopper &&
            (!ended ||
             (each->stopper == own && (ended->stopper != own || each->number > ended->number))))
            ended = each;
    }
    if (ended && atomic_exchange(&ended->stopper, 0))
        ended->thread = 0;
}
