/* corcheck-clsids LIBRARY CANDIDATES STEP ANSWERS [IMAGE]
 *
 * Offers a library each 16 bytes of CANDIDATES, STEP bytes apart, as a CLSID, as the runtime would.
 * ANSWERS gets `profiler HEX` for each that gives a profiler, with `callback3` if that implements
 * ICorProfilerCallback3 and `notification-only` if it asks to be that, and then `finished`; or else
 * `unusable WHY`. No profiler is initialised.
 *
 * IMAGE gets the library as it then lies in memory. NativeAOT's strings are whole only there. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "os/file.h"
#include "os/hosting.h"
#include "os/loader.h"
#include "os/mappings.h"

enum {
    MOST_PROFILERS = 64,
    LARGEST_MAPPING = 1 << 28,
    PROCESS_ATTACH = 1,
    USAGE_STATUS = 2
};

typedef HRESULT get_class_object(const GUID *clsid, const GUID *iid, void **object);
typedef BOOL library_main(void *library, uint32_t reason, void *reserved);

static const char *answers;

/* The library's destructors do not run: they may wait for a runtime that was never here. */
static _Noreturn void finish(const char *kind, const char *text)
{
    char line[1024];
    (void)snprintf(line, sizeof line, "%s %s", kind, text);
    cc_file_append_line(answers, line);
    cc_end_at_once(0);
}

/* A library may hold other COM classes too. */
static IUnknown *make_profiler(get_class_object *get, const GUID *clsid)
{
    void *factory = NULL;
    void *profiler = NULL;
    if (FAILED(get(clsid, &IID_IClassFactory, &factory)) || !factory)
        return NULL;
    const GUID *wanted = &IID_ICorProfilerCallback2;
    HRESULT result = CC_CALL((IClassFactory *)factory, CreateInstance, NULL, wanted, &profiler);
    return FAILED(result) ? NULL : profiler;
}

static bool has_callback3(IUnknown *profiler)
{
    void *answer = NULL;
    return CC_CALL(profiler, QueryInterface, &IID_ICorProfilerCallback3, &answer) == S_OK && answer;
}

static bool is_notification_only(IUnknown *profiler)
{
    void *answer = NULL;
    BOOL asks = 0;
    if (CC_CALL(profiler, QueryInterface, &IID_ICorProfilerCallback11, &answer) != S_OK || !answer)
        return false;
    return !FAILED(CC_CALL((ICorProfilerCallback11 *)answer, LoadAsNotificationOnly, &asks)) &&
           asks;
}

static void tell(const uint8_t *clsid)
{
    char line[64] = "profiler ";
    for (size_t i = 0; i < sizeof(GUID); i++)
        (void)snprintf(line + strlen(line), 3, "%02x", clsid[i]);
    cc_file_append_line(answers, line);
}

typedef struct image {
    uintptr_t base;
    cc_file file;
    uint64_t size;
    bool has_failed;
} image;

static void copy_if_inside(void *context, const cc_mapping *mapping)
{
    image *copy = context;
    cc_place place;
    if (mapping->accessible && cc_locate(mapping->start, &place) && place.base == copy->base) {
        size_t size = mapping->size < LARGEST_MAPPING ? mapping->size : LARGEST_MAPPING;
        const void *bytes = (const void *)mapping->start;
        copy->has_failed |= !cc_file_write(copy->file, copy->size, bytes, 0, bytes, size);
        copy->size += size;
    }
}

static void write_image(uintptr_t address_inside, const char *path)
{
    cc_place place = {0};
    cc_locate(address_inside, &place);
    image copy = {.base = place.base, .file = cc_file_create(path)};
    if (copy.file == CC_NO_FILE || !cc_each_mapping(copy_if_inside, &copy) || copy.has_failed)
        finish("unusable", "its memory could not be copied");
    cc_file_close(copy.file);
}

int main(int count, char **given)
{
    const char **words = cc_arguments(&count, (const char **)given);
    size_t step = words && (count == 5 || count == 6) ? strtoul(words[3], NULL, 10) : 0;
    if (step == 0)
        return USAGE_STATUS;
    answers = words[4];
    cc_file_view candidates;
    const char *problem = cc_file_view_open(&candidates, words[2]);
    void *library = problem ? NULL : cc_library_open(words[1], &problem);
    if (!library)
        finish("unusable", problem);
    get_class_object *get = (get_class_object *)cc_library_function(library, "DllGetClassObject");
    if (!get)
        finish("unusable", "it does not export DllGetClassObject");
    library_main *start = (library_main *)cc_library_function(library, "DllMain");
    if (start && !cc_loader_calls_dll_main)
        start(library, PROCESS_ATTACH, NULL);

    unsigned found = 0;
    for (size_t at = 0; at + sizeof(GUID) <= candidates.size && found < MOST_PROFILERS;
         at += step) {
        GUID clsid;
        memcpy(&clsid, candidates.bytes + at, sizeof clsid);
        IUnknown *profiler = make_profiler(get, &clsid);
        if (!profiler)
            continue;
        tell(candidates.bytes + at);
        if (has_callback3(profiler))
            cc_file_append_line(answers, "callback3");
        if (is_notification_only(profiler))
            cc_file_append_line(answers, "notification-only");
        found++;
    }
    if (count == 6)
        write_image((uintptr_t)get, words[5]);
    finish("finished", "");
}
