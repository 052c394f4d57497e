/* A pause just after the subject releases a lock. If the thread goes on to use what the lock
 * protected, another has had time to free it, and the guarded heap turns that into a fault.
 *
 * The site is where the lock was taken, in the function that both takes and releases it. That is
 * the same whether or not a C++ library's wrappers were inlined. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/pattern.h"
#include "layer/core/thread.h"
#include "layer/inject/injector.h"
#include "layer/state/hold.h"
#include "layer/watch/lock/releases.h"
#include "os/stacks/libraries.h"

enum {
    /* The app goes on while a thread of the subject's pauses, so that may pause every time. */
    OWN_THREADS_MICROSECONDS = 400000,
    /* The app's own threads pause for this, then a half of it, a third, and so on. */
    FIRST_MICROSECONDS = 100000,
    MOST_PAUSES = 64,
    LOCKS = 1 << 12,
    PAIRS = 1 << 10,
    LONGEST_NAME = 256,
};

/* The last release of a lock. Threads may race here, which costs at most one opening. */
typedef struct last_release {
    _Atomic uint64_t lock, thread;
    _Atomic cc_frame site;
    atomic_bool is_shared;
} last_release;

static last_release last_releases[LOCKS];
static char library_name[LONGEST_NAME];
static uintptr_t offset;

/* 0 if the release is the subject's last act on this thread for now. */
static cc_frame site_of(const cc_release *release)
{
    const cc_frame *taking, *releasing;
    size_t taken = cc_stack_frames(release->taken_at, &taking);
    size_t released = cc_stack_frames(cc_stack_here(), &releasing);
    if (taken == 0 || released == 0)
        return 0;
    for (size_t i = 1; i < taken; i++) {
        for (size_t j = 0; j < released; j++) {
            if (taking[i] == releasing[j])
                return taking[i - 1];
        }
    }
    return taking[taken - 1];
}

static last_release *last_release_of(const cc_release *release)
{
    last_release *last = &last_releases[(cc_mix(0, release->lock) >> 32) % LOCKS];
    if (atomic_exchange(&last->lock, release->lock) != release->lock) {
        last->thread = release->thread;
        last->is_shared = false;
    }
    return last;
}

/* `rival` is the site at which another thread had the same lock just before or after; or 0. */
static void count_opening(cc_frame site, cc_frame rival)
{
    static struct {
        _Atomic uint64_t key;
        cc_counter *_Atomic counter;
    } pairs[PAIRS];
    uint64_t key = cc_mix(cc_mix(0, site), rival);
    size_t slot = (key >> 32) % PAIRS;
    cc_visit visit;
    if (!site || !cc_work_begin(&visit))
        return;
    if (pairs[slot].key != key) {
        cc_buffer place = {0}, detail = {0};
        cc_buffer_printf(&place, "%s+0x%" PRIxPTR, cc_libraries[cc_frame_library(site)].path,
                         cc_frame_offset(site));
        cc_buffer_printf(&detail, "0x%" PRIxPTR, cc_frame_offset(rival));
        pairs[slot].counter = cc_inject_counter((cc_counter_meaning){
            .counts = CC_COUNTS_OPENING,
            .name = cc_text_of("unlock"),
            .detail = cc_text_of(cc_buffer_text(&detail)),
            .place = cc_text_of(cc_buffer_text(&place)),
        });
        pairs[slot].key = key;
        cc_buffer_free(&place);
        cc_buffer_free(&detail);
    }
    cc_inject_count(pairs[slot].counter);
    cc_work_end(visit);
}

static void survey(const cc_release *release)
{
    last_release *last = last_release_of(release);
    cc_frame site = site_of(release), rival = atomic_exchange(&last->site, site);
    if (atomic_exchange(&last->thread, release->thread) != release->thread) {
        count_opening(site, rival);
        count_opening(rival, site);
    } else if (release->is_own_thread) {
        count_opening(site, 0);
    }
}

static void note_opening(cc_point point, const cc_call *call)
{
    (void)point, (void)call;
    if (!cc_after_release)
        cc_after_release = survey;
}

/* The series starts again once a second thread has used the lock, since it only then can race. */
static unsigned next_pause(const cc_release *release, bool is_shared)
{
    static atomic_uint pauses[2];
    if (release->is_own_thread)
        return OWN_THREADS_MICROSECONDS;
    if (pauses[is_shared] >= (is_shared ? MOST_PAUSES : 2))
        return 0;
    return FIRST_MICROSECONDS / ++pauses[is_shared];
}

static void pause_at_site(const cc_release *release)
{
    last_release *last = last_release_of(release);
    if (last->thread != release->thread)
        last->is_shared = true;
    cc_frame site = cc_may_hold() ? site_of(release) : 0;
    if (!site || cc_frame_offset(site) != offset || cc_this_thread()->working ||
        strcmp(cc_file_name(cc_libraries[cc_frame_library(site)].path), library_name) != 0)
        return;
    unsigned microseconds = next_pause(release, last->is_shared);
    if (microseconds == 0)
        return;
    cc_inject_fired("a pause of up to %d ms after the release of a lock",
                    OWN_THREADS_MICROSECONDS / 1000);
    cc_hold_for(microseconds);
}

static bool start(void)
{
    const char *site = cc_plan_text("site"), *plus = strrchr(site, '+');
    if (!plus)
        return false;
    (void)snprintf(library_name, sizeof library_name, "%.*s", (int)(plus - site), site);
    offset = strtoull(plus + 1, NULL, 0);
    cc_after_release = pause_at_site;
    return true;
}

CC_REGISTER_INJECTOR("unlock", start, .note_opening = note_opening)
