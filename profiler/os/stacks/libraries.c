#include "os/stacks/libraries.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/hash.h"
#include "base/pattern.h"
#include "os/file.h"
#include "os/frames.h"
#include "os/stacks/listing.h"
#include "os/thread.h"

enum {
    MOST_EXPECTED = 2 * CC_MOST_LIBRARIES, /* some never load, or are the system's */
    ROOM_FOR_PATHS = 1 << 18
};

cc_library cc_libraries[CC_MOST_LIBRARIES] = {{.path = ""}};
unsigned cc_subject_library;

static _Atomic unsigned count = 1;
static const char *subject_file = "";
static _Atomic uint64_t expected[MOST_EXPECTED]; /* hashes of file names */
static atomic_bool is_subject_loaded;
static CC_THREAD_LOCAL bool refreshing;

/* cc_each_library lets one thread at a time at these. */
static char paths[ROOM_FOR_PATHS];
static size_t paths_size;

typedef struct census {
    bool seen[CC_MOST_LIBRARIES];
    uint8_t loads[CC_MOST_LIBRARIES]; /* as they were when the census began */
} census;

/* On Windows, the case of a name does not matter. */
static uint64_t key_of(const char *path)
{
    uint64_t key = CC_HASH_START;
    for (const char *at = cc_file_name(path); *at; at++)
        key = cc_mix(key, (uint64_t)tolower((unsigned char)*at));
    return key | 1;
}

void cc_libraries_expect(const char *name)
{
    uint64_t key = key_of(name);
    for (size_t i = 0; i < MOST_EXPECTED; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&expected[i], &found, key) || found == key)
            return;
    }
}

static bool is_expected(const char *path)
{
    uint64_t key = key_of(path);
    for (size_t i = 0; i < MOST_EXPECTED && expected[i]; i++) {
        if (expected[i] == key)
            return true;
    }
    return false;
}

static cc_owner owner_of(const char *path)
{
    if (!*path || cc_is_runtimes_library(path))
        return CC_OWNER_RUNTIME;
    if (cc_is_layers_library(path))
        return CC_OWNER_LAYER;
    if (cc_is_same_file(path, subject_file)) {
        is_subject_loaded = true;
        cc_subject_library = count;
        return CC_OWNER_SUBJECT;
    }
    return !cc_is_shared_library(path) && is_expected(path) ? CC_OWNER_SUBJECT : CC_OWNER_CALLER;
}

static void note_load(cc_library *library, const cc_listed_library *listed)
{
    library->loads += library->loads % 2;
    library->base = listed->base;
    library->start = listed->start;
    library->end = listed->end;
    if (library->owner == CC_OWNER_SUBJECT)
        cc_expect_dependencies(listed);
    library->loads++;
}

static unsigned number_for(const char *path)
{
    for (unsigned number = 1; number < count; number++) {
        if (strcmp(cc_libraries[number].path, path) == 0)
            return number;
    }
    size_t size = strlen(path) + 1;
    if (count == CC_MOST_LIBRARIES || size > ROOM_FOR_PATHS - paths_size)
        return 0;
    cc_libraries[count].path = memcpy(paths + paths_size, path, size);
    cc_libraries[count].owner = owner_of(path);
    cc_libraries[count].is_shared = cc_is_shared_library(path);
    paths_size += size;
    return count++;
}

static void note_library(const cc_listed_library *listed, void *context)
{
    unsigned number = number_for(listed->path);
    cc_library *library = &cc_libraries[number];
    if (number != 0 && (library->loads % 2 == 0 || library->base != listed->base))
        note_load(library, listed);
    ((census *)context)->seen[number] = true;
}

void cc_libraries_refresh(void)
{
    if (refreshing)
        return;
    refreshing = true;
    int saved_errno = errno;
    census now = {0};
    for (unsigned number = 1; number < count; number++)
        now.loads[number] = cc_libraries[number].loads;
    cc_each_library(note_library, &now);
    for (unsigned number = 1; number < count; number++) {
        uint8_t loads = now.loads[number];
        if (!now.seen[number] && loads % 2 == 1)
            atomic_compare_exchange_strong(&cc_libraries[number].loads, &loads, loads + 1);
    }
    errno = saved_errno;
    refreshing = false;
}

void cc_libraries_start(const char *subject)
{
    subject_file = subject;
    cc_libraries_refresh();
}

unsigned cc_known_library_at(uintptr_t address)
{
    for (unsigned number = count - 1; number > 0; number--) {
        const cc_library *library = &cc_libraries[number];
        if (library->loads % 2 == 1 && library->start <= address && address < library->end)
            return number;
    }
    return 0;
}

bool cc_is_subjects(uintptr_t address)
{
    return cc_libraries[cc_known_library_at(address)].owner == CC_OWNER_SUBJECT;
}

unsigned cc_library_at(uintptr_t address)
{
    unsigned number = cc_known_library_at(address);
    /* Compiled managed code has no unwind table here, and the subject may have none either. */
    if (number != 0 || (is_subject_loaded && !cc_function_around(address)))
        return number;
    cc_libraries_refresh();
    return cc_known_library_at(address);
}
