#include "os/stacks/libraries.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unwind.h>

#include "base/hash.h"
#include "base/pattern.h"
#include "os/libc.h"
#include "os/thread.h"

enum {
    MOST_EXPECTED = 256,
    ROOM_FOR_PATHS = 1 << 18
};

static const char runtimes[] = "libcoreclr.so\nlibclrjit.so\nlibclrgc*.so\nlibhostfxr.so\n"
                               "libhostpolicy.so\nlibSystem.*.so\nld-linux*\nld-2.*\nlibgcc_s.*";
static const char layers[] = "libcorcheck_layer.so\nlibcorcheck_watch.so\nlibcorcheck_inherit.so";
/* A profiler may bring its own copy of these. */
static const char languages[] =
    "libc.so*\nld-musl-*\nlibm.so*\nlibstdc++.so*\nlibc++*\nlibunwind.so*";
static const char systems[] = "/lib/*\n/lib64/*\n/usr/lib/*\n/usr/lib64/*";

cc_library cc_libraries[CC_MOST_LIBRARIES] = {{.path = ""}};
unsigned cc_subject_library;

static _Atomic unsigned count = 1;
static struct stat subject_file;
static _Atomic uint64_t expected[MOST_EXPECTED]; /* hashes of file names */
static atomic_bool is_subject_loaded;
static CC_THREAD_LOCAL bool refreshing;

/* The lock of cc_each_object protects these. */
static char paths[ROOM_FOR_PATHS];
static size_t paths_size;

typedef struct census {
    bool seen[CC_MOST_LIBRARIES];
    uint8_t loads[CC_MOST_LIBRARIES]; /* as they were when the census began */
} census;

static uint64_t key_of(const char *path)
{
    return cc_hash_text(CC_HASH_START, cc_file_name(path)) | 1;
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

static bool is_subject(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_dev == subject_file.st_dev &&
           file.st_ino == subject_file.st_ino;
}

static bool is_shared(const char *path)
{
    return cc_patterns_match(languages, cc_file_name(path)) || cc_patterns_match(systems, path);
}

static cc_owner owner_of(const char *path)
{
    const char *name = cc_file_name(path);
    if (!*path || cc_patterns_match(runtimes, name))
        return CC_OWNER_RUNTIME;
    if (cc_patterns_match(layers, name))
        return CC_OWNER_LAYER;
    if (is_subject(path)) {
        is_subject_loaded = true;
        cc_subject_library = count;
        return CC_OWNER_SUBJECT;
    }
    return !is_shared(path) && is_expected(path) ? CC_OWNER_SUBJECT : CC_OWNER_CALLER;
}

/* The loader lists a library before those that it needs. */
static void expect_dependencies(const struct dl_phdr_info *object, const ElfW(Phdr) * segment)
{
    const ElfW(Dyn) *entries = (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr);
    uintptr_t names = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
    /* The loader relocates this entry only if it can write to it. */
    names += names < object->dlpi_addr ? object->dlpi_addr : 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED)
            cc_libraries_expect((const char *)names + entry->d_un.d_val);
    }
}

static void note_load(cc_library *library, const struct dl_phdr_info *object)
{
    library->loads += library->loads % 2;
    library->base = object->dlpi_addr;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t from = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            start = from < start ? from : start;
            end = from + segment->p_memsz;
        }
        if (segment->p_type == PT_DYNAMIC && library->owner == CC_OWNER_SUBJECT)
            expect_dependencies(object, segment);
    }
    library->start = start;
    library->end = end;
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
    cc_libraries[count].is_shared = is_shared(path);
    paths_size += size;
    return count++;
}

static int note_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    unsigned number = number_for(object->dlpi_name);
    cc_library *library = &cc_libraries[number];
    if (number != 0 && (library->loads % 2 == 0 || library->base != object->dlpi_addr))
        note_load(library, object);
    ((census *)context)->seen[number] = true;
    return 0;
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
    cc_each_object(note_object, &now);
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
    stat(subject, &subject_file);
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
    if (number != 0 || (is_subject_loaded && !_Unwind_FindEnclosingFunction((void *)address)))
        return number;
    cc_libraries_refresh();
    return cc_known_library_at(address);
}
