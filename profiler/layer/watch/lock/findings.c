#include "layer/watch/lock/findings.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/pattern.h"
#include "layer/core/thread.h"
#include "layer/watch/lock/abort.h"
#include "layer/watch/lock/held.h"
#include "layer/watch/stacks/informant.h"
#include "log/events.h"
#include "os/stacks/libraries.h"

enum {
    MOST_LINKS_SHOWN = 16,
    LONGEST_TITLE = 160,
    MOST_REMEMBERED = 4096,
};

/* These are under the graph's lock, and not on a stack that may be small. */
static char titles[2 * MOST_LINKS_SHOWN][LONGEST_TITLE];
static cc_related related[2 * MOST_LINKS_SHOWN + 1];
static cc_map reported; /* by a digest of the cycle's locks */
static size_t remembered;

static const cc_link *link_at(cc_cycle cycle, size_t index)
{
    return cycle.link(cycle.links, index % cycle.length);
}

static const char *preposition(const cc_claim *claim)
{
    return claim->place == CC_ON_OWN_THREAD    ? "on"
           : claim->place == CC_IN_NO_CALLBACK ? "outside"
                                               : "in";
}

static const char *place_of(const cc_claim *claim)
{
    if (claim->place < CC_METHOD_COUNT)
        return cc_bare_name(claim->place);
    return claim->place == CC_IN_DIRECT_HOOK  ? "a direct hook"
           : claim->place == CC_ON_OWN_THREAD ? "a thread of the profiler's own"
           : claim->place == CC_IN_DLL_MAIN   ? "DllMain"
                                              : "any callback";
}

static const char *verb_of(const cc_claim *claim)
{
    return claim->kind == CC_READ_LOCK || claim->kind == CC_SHARED_SRW_LOCK ? "taken for reading"
           : claim->kind == CC_WRITE_LOCK                                   ? "taken for writing"
                                                                            : "taken";
}

static const char *noun_of(const cc_claim *claim)
{
    bool is_rwlock = claim->kind == CC_READ_LOCK || claim->kind == CC_WRITE_LOCK;
    return is_rwlock ? "read-write lock" : cc_lock_kind_name(claim->kind);
}

static const char *article_of(const cc_claim *claim)
{
    return claim->kind == CC_SRW_LOCK || claim->kind == CC_SHARED_SRW_LOCK ? "an" : "a";
}

static void title_held(char *title, const cc_claim *held, size_t number)
{
    if (!cc_is_runtimes_lock(held->id))
        (void)snprintf(title, LONGEST_TITLE, "%s %zu was %s %s %s, at", noun_of(held), number,
                       verb_of(held), preposition(held), place_of(held));
    else if (held->id == CC_STOP_LOCK && held->mode == CC_SHARED)
        (void)snprintf(title, LONGEST_TITLE, "the runtime keeps a thread suspended during %s",
                       place_of(held));
    else if (held->id == CC_STOP_LOCK)
        (void)snprintf(title, LONGEST_TITLE, "a thread was suspended at");
    else if (held->id == CC_LOADER_LOCK)
        (void)snprintf(title, LONGEST_TITLE, "the loader lock is held in %s", place_of(held));
    else if (held->stack)
        (void)snprintf(title, LONGEST_TITLE, "the runtime was suspended at");
    else
        (void)snprintf(title, LONGEST_TITLE, "%s %s",
                       held->id == CC_REJIT_LOCK ? "other ReJIT requests wait for"
                       : held->mode == CC_SHARED ? "a suspension waits for cooperative mode, as in"
                                                 : "other threads wait for the suspension during",
                       place_of(held));
}

static void title_wanted(char *title, const cc_claim *wanted, size_t number)
{
    if (!cc_is_runtimes_lock(wanted->id))
        (void)snprintf(title, LONGEST_TITLE, "and then %s %zu was %s %s %s, at", noun_of(wanted),
                       number, verb_of(wanted), preposition(wanted), place_of(wanted));
    else if (wanted->id == CC_STOP_LOCK)
        (void)snprintf(title, LONGEST_TITLE, "and that thread can be suspended while it holds it");
    else if (wanted->id == CC_LOADER_LOCK)
        (void)snprintf(title, LONGEST_TITLE,
                       "and then came a call that needs the loader lock, or a join, at");
    else if (wanted->mode == CC_EXCLUSIVE)
        (void)snprintf(title, LONGEST_TITLE, "and then %s was called, at", place_of(wanted));
    else
        (void)snprintf(title, LONGEST_TITLE,
                       "and then the thread went back to the runtime, which may stop it%s",
                       wanted->stack ? "; it released the lock only at" : "");
}

/* A lock that is a global variable has a place that a debugger can name. */
static void append_lock(cc_buffer *history, const cc_claim *lock, size_t number)
{
    const cc_library *library = &cc_libraries[cc_known_library_at(lock->address)];
    cc_buffer_printf(history, "%s%s %zu is at %s%s0x%" PRIxPTR, history->size ? "\n" : "",
                     noun_of(lock), number, cc_file_name(library->path), library->base ? "+" : "",
                     lock->address - library->base);
}

/* The finding's own stack starts in the function that held one lock while it came to want the next:
 * where the two stacks part. The frames inside that may be wrappers, which all locks share. */
static cc_stack site_of(const cc_link *link)
{
    const cc_frame *held, *wanted;
    size_t held_count = cc_stack_frames(link->held.stack, &held);
    size_t count = cc_stack_frames(link->wanted.stack, &wanted);
    if (count == 0 || (cc_is_runtimes_lock(link->wanted.id) && link->wanted.mode != CC_EXCLUSIVE))
        return link->held.stack;
    if (cc_is_runtimes_lock(link->held.id))
        return link->wanted.stack;
    size_t site = held_count < CC_FRAMES_OF_A_HOLD ? count - 1 : 0, longest = 0;
    for (size_t end = count; end > 0; end--) {
        size_t shared = 0;
        while (shared < held_count && shared < end &&
               held[held_count - 1 - shared] == wanted[end - 1 - shared])
            shared++;
        if (shared > longest) {
            longest = shared;
            site = end > shared ? end - shared - 1 : 0;
        }
    }
    uintptr_t addresses[CC_DEEPEST_STACK];
    for (size_t i = site; i < count; i++)
        addresses[i] = cc_libraries[cc_frame_library(wanted[i])].base + cc_frame_offset(wanted[i]);
    return cc_stack_of(addresses + site, count - site);
}

static int compare_stacks(cc_stack one, cc_stack other)
{
    const cc_frame *ones, *others;
    size_t count = cc_stack_frames(one, &ones), other_count = cc_stack_frames(other, &others);
    for (size_t i = 0; i < count && i < other_count; i++) {
        if (cc_frame_offset(ones[i]) != cc_frame_offset(others[i]))
            return cc_frame_offset(ones[i]) < cc_frame_offset(others[i]) ? -1 : 1;
    }
    return 0;
}

/* The finding's site is that of the first link, so the choice must depend on nothing that varies.
 * A request has fewer sites than a lock has, and so does an own thread. */
static unsigned rank_of(const cc_link *link)
{
    if (link->held.id == CC_STOP_LOCK)
        return 0;
    if (link->wanted.id == CC_LOADER_LOCK)
        return 1;
    if (cc_is_runtimes_lock(link->wanted.id))
        return link->wanted.mode == CC_EXCLUSIVE ? 2 : 3;
    return link->wanted.place == CC_ON_OWN_THREAD ? 4 : 5;
}

static size_t first_link(cc_cycle cycle)
{
    size_t first = 0;
    for (size_t i = 1; i < cycle.length; i++) {
        const cc_link *link = link_at(cycle, i), *best = link_at(cycle, first);
        int order = (int)rank_of(link) - (int)rank_of(best);
        if ((order ? order : compare_stacks(site_of(link), site_of(best))) < 0)
            first = i;
    }
    return first;
}

static bool is_new(cc_cycle cycle)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < cycle.length; i++)
        digest += cc_mix(0, link_at(cycle, i)->held.id);
    if (cc_map_get(&reported, digest | 1))
        return false;
    if (remembered++ < MOST_REMEMBERED)
        cc_map_put(&reported, digest | 1, 1);
    return true;
}

static void show_links(cc_cycle cycle, size_t first, cc_buffer *history)
{
    size_t shown = 0, number = 0;
    for (size_t i = 0; i < cycle.length && i < MOST_LINKS_SHOWN; i++) {
        const cc_link *link = link_at(cycle, first + i);
        if (!cc_is_runtimes_lock(link->held.id))
            append_lock(history, &link->held, ++number);
        title_held(titles[shown], &link->held, number);
        related[shown] = (cc_related){titles[shown], link->held.stack};
        shown++;
        title_wanted(titles[shown], &link->wanted, i + 1 == cycle.length ? 1 : number + 1);
        related[shown] = (cc_related){titles[shown], link->wanted.stack};
        shown++;
    }
    related[shown] = (cc_related){0};
}

static void report_links(cc_cycle cycle)
{
    size_t first = first_link(cycle);
    const cc_link *link = link_at(cycle, first);
    cc_buffer history = {0};
    show_links(cycle, first, &history);
    cc_finding finding = {
        .stack = site_of(link),
        .detail = site_of(link_at(cycle, first + 1)),
        .related = related,
        .history = cc_buffer_text(&history),
        .of_no_callback = true,
    };
    if (link->held.id == CC_STOP_LOCK) {
        finding.rule = CC_RULE_lock_suspended_thread;
        cc_report(finding,
                  "%s a thread waits for %s, which may be free only once the suspended thread runs",
                  link->held.mode == CC_SHARED ? "in RuntimeThreadSuspended"
                                               : "between SuspendThread and ResumeThread",
                  link->wanted.id == CC_LOADER_LOCK ? "the loader lock" : "a lock");
    } else if (link->wanted.id == CC_LOADER_LOCK) {
        finding.rule = CC_RULE_lock_loader;
        cc_report(finding, "a lock is held across a wait for the loader lock, and needed by code "
                           "that runs under the loader lock");
    } else if (cc_is_runtimes_lock(link->wanted.id) && link->wanted.mode == CC_EXCLUSIVE) {
        finding.rule = CC_RULE_lock_runtime_wait;
        cc_report(finding, "a lock is held across %s, and needed by code that this call waits for",
                  cc_activity_name(link->wanted.place));
    } else if (cc_is_runtimes_lock(link->wanted.id)) {
        finding.rule = CC_RULE_lock_runtime_wait;
        cc_report(finding, "a thread keeps a lock where the runtime may stop it, and the lock is "
                           "needed before a suspension can end");
    } else if (cycle.length == 1) {
        finding.rule = CC_RULE_lock_relock;
        cc_report(finding, "a thread takes a read lock twice, and the lock prefers writers, so a "
                           "writer that comes in between stops both for ever");
    } else {
        finding.rule = CC_RULE_lock_order;
        cc_report(finding, "%zu locks are taken in a cycle, so threads can deadlock", cycle.length);
    }
    cc_buffer_free(&history);
}

void cc_report_cycle(cc_cycle cycle)
{
    cc_visit visit;
    bool began = cc_work_begin(&visit);
    if (is_new(cycle))
        report_links(cycle);
    if (began)
        cc_work_end(visit);
}

static cc_finding_number report_stalled_loader(const cc_link *link)
{
    cc_finding finding = {CC_RULE_lock_loader, .stack = link->wanted.stack, .of_no_callback = true};
    return cc_report_for_now(finding,
                             "a thread has waited for seconds while it holds the loader lock, as "
                             "in DllMain; no thread can start or end meanwhile");
}

static cc_finding_number report_relock(const cc_link *link)
{
    char title[LONGEST_TITLE];
    (void)snprintf(title, sizeof title, "the thread had taken it %s %s, at",
                   preposition(&link->held), place_of(&link->held));
    cc_finding finding = {
        CC_RULE_lock_relock, .stack = site_of(link), .of_no_callback = true,
        CC_RELATED({title, link->held.stack}, {"and waits for it at", link->wanted.stack})};
    return cc_report_for_now(finding, "a thread waits for %s %s that it holds itself",
                             article_of(&link->held), noun_of(&link->held));
}

cc_finding_number cc_report_relock(const cc_link *link)
{
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return 0;
    cc_finding_number number =
        link->held.id == CC_LOADER_LOCK ? report_stalled_loader(link) : report_relock(link);
    cc_work_end(visit);
    return number;
}

cc_finding_number cc_report_abandoned(const cc_claim *wanted, const cc_claim *held, bool has_ended)
{
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return 0;
    cc_finding finding = {CC_RULE_lock_abandoned, .stack = held->stack, .of_no_callback = true,
                          CC_RELATED({"another thread waits for it at", wanted->stack})};
    cc_finding_number number =
        cc_report_for_now(finding, "%s %s and left %s %s locked, which another thread waits for",
                          has_ended ? "a thread" : place_of(held), has_ended ? "ended" : "returned",
                          article_of(held), noun_of(held));
    cc_work_end(visit);
    return number;
}

void cc_end_deadlocked_process(void)
{
    cc_log_Deadlocked();
    cc_remember_deadlock();
    cc_abort_past_handlers();
}
