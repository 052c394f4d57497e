#include "layer/inject/callers.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/pattern.h"
#include "layer/inject/sites.h"
#include "os/frames.h"
#include "os/loader.h"
#include "os/stacks/libraries.h"

enum {
    DEEPEST_WALK = 128,
    THE_SYSTEMS = 1,
    THE_VENDORS,
};

static const char systems[] =
    "libc.so*\nld-musl-*\nlibpthread.so*\nlibstdc++.so*\nlibc++*\nlib*san.so*\n"
    "libclang_rt.*";

static bool is_systems(unsigned library)
{
    static _Atomic uint8_t whose[CC_MOST_LIBRARIES];
    if (!whose[library]) {
        const char *file = cc_file_name(cc_libraries[library].path);
        bool matches = cc_patterns_match(systems, file) ||
                       (cc_libraries[library].is_shared && cc_patterns_match("*.dll\n*.DLL", file));
        whose[library] = matches ? THE_SYSTEMS : THE_VENDORS;
    }
    return whose[library] == THE_SYSTEMS;
}

static cc_frame frame_at(uintptr_t address)
{
    unsigned library = cc_library_at(address);
    return cc_frame_of(library, address - cc_libraries[library].base);
}

/* For a site in a library that is not known to be the subject's, which the quick walk passes over.
 * The return addresses are replaced by their frames, in place. */
static size_t walk_slowly(const cc_call *request, cc_frame frames[DEEPEST_WALK], bool *is_cut)
{
    size_t total = cc_backtrace(frames, DEEPEST_WALK), next = 0, count = 0;
    while (next < total && frames[next] != request->site)
        next++;
    for (; next < total; next++) {
        cc_frame frame = frame_at(frames[next] - 1);
        cc_owner owner = cc_libraries[cc_frame_library(frame)].owner;
        if (owner == CC_OWNER_RUNTIME || owner == CC_OWNER_LAYER)
            break;
        frames[count++] = frame;
    }
    *is_cut = next == DEEPEST_WALK;
    return count;
}

/* A frame that comes again closes a cycle, and the cycle is dropped. Returns how many are left. */
static size_t fold(cc_frame *frames, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        cc_frame frame = frames[i];
        if (is_systems(cc_frame_library(frame)))
            continue;
        size_t place = 0;
        while (place < kept && frames[place] != frame)
            place++;
        frames[place] = frame;
        kept = place + 1;
    }
    return kept;
}

void cc_callers_of(const cc_call *request, cc_callers *callers)
{
    callers->count = 0;
    callers->is_cut = false;
    uintptr_t site = cc_site_of(request);
    if (site != request->site - 1 || !cc_library_at(site)) /* a tail call, or generated code */
        return;
    cc_frame frames[DEEPEST_WALK];
    size_t count = cc_subjects_frames(CC_CALLER, frames, DEEPEST_WALK);
    callers->is_cut = count == DEEPEST_WALK;
    if (count == 0 || frames[0] != frame_at(site))
        count = walk_slowly(request, frames, &callers->is_cut);
    if (count <= 1) {
        callers->is_cut = !cc_function_around(request->site);
        return;
    }
    count = fold(frames + 1, count - 1);
    callers->is_cut |= count > CC_MOST_CALLERS;
    callers->count = count < CC_MOST_CALLERS ? count : CC_MOST_CALLERS;
    memcpy(callers->frames, frames + 1, callers->count * sizeof *frames);
}

uint64_t cc_callers_hash(const cc_callers *callers, size_t depth)
{
    uint64_t hash = cc_mix(0, callers->is_cut);
    for (size_t i = 0; i < callers->count && i < depth; i++)
        hash = cc_mix(hash, callers->frames[i]);
    return hash;
}

void cc_callers_print(cc_buffer *text, const cc_callers *callers, uintptr_t site)
{
    unsigned previous = cc_library_at(site);
    for (size_t i = 0; i < callers->count; i++) {
        unsigned library = cc_frame_library(callers->frames[i]);
        if (i > 0)
            cc_buffer_puts(text, library == previous ? "." : "/");
        if (library != previous)
            cc_buffer_printf(text, "%s+", cc_file_name(cc_libraries[library].path));
        cc_buffer_printf(text, "%" PRIxPTR, cc_frame_offset(callers->frames[i]));
        previous = library;
    }
    if (callers->count == 0)
        cc_buffer_puts(text, "-");
}
