/* A DLL that the subject loads is the subject's own, unless it is the system's. */
#include <string.h>

#include "base/pattern.h"
#include "base/unicode.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "os/stacks/libraries.h"

static void expect(const char *path)
{
    if (!path)
        return;
    const char *name = cc_windows_file_name(path);
    /* Windows adds the extension to a name that has none. */
    cc_buffer whole = {0};
    cc_buffer_printf(&whole, "%s%s", name, strchr(name, '.') ? "" : ".dll");
    cc_libraries_expect(cc_buffer_text(&whole));
    cc_buffer_free(&whole);
}

static void expect_wide(const uint16_t *path)
{
    cc_buffer text = {0};
    cc_append_utf16_as_utf8(&text, path, path ? cc_utf16_length(path, SIZE_MAX) : 0);
    expect(text.data);
    cc_buffer_free(&text);
}

#define WATCH(name, note, parameters, arguments)                                                   \
    static cc_libc_##name *next_##name;                                                            \
    static void *watch_##name parameters                                                           \
    {                                                                                              \
        note(path);                                                                                \
        return next_##name arguments;                                                              \
    }
WATCH(LoadLibraryA, expect, (const char *path), (path))
WATCH(LoadLibraryW, expect_wide, (const uint16_t *path), (path))
WATCH(LoadLibraryExA, expect, (const char *path, void *file, uint32_t flags), (path, file, flags))
WATCH(LoadLibraryExW, expect_wide, (const uint16_t *path, void *file, uint32_t flags),
      (path, file, flags))

static void start(void)
{
#define INTERCEPT(name) CC_INTERCEPT(name, CC_SUBJECT_TRACK, watch_##name, &next_##name)
    INTERCEPT(LoadLibraryA);
    INTERCEPT(LoadLibraryW);
    INTERCEPT(LoadLibraryExA);
    INTERCEPT(LoadLibraryExW);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
