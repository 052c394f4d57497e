#include "os/environment.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "os/windows/system.h"

typedef struct kept_text {
    struct kept_text *next;
    char text[];
} kept_text;

static kept_text *_Atomic texts;

static const char *kept(const char *text)
{
    for (const kept_text *each = texts; each; each = each->next) {
        if (strcmp(each->text, text) == 0)
            return each->text;
    }
    size_t size = strlen(text) + 1;
    kept_text *added = malloc(sizeof *added + size);
    if (!added)
        return NULL;
    memcpy(added->text, text, size);
    added->next = texts;
    while (!atomic_compare_exchange_weak(&texts, &added->next, added))
        continue;
    return added->text;
}

/* After the library's other destructors, which may still read one. */
__attribute__((destructor(101))) static void free_texts(void)
{
    for (kept_text *each = atomic_exchange(&texts, NULL), *next; each; each = next) {
        next = each->next;
        free(each);
    }
}

/* Not getenv, which has the variables as they were at the start, in a code page. */
const char *cc_variable(const char *name)
{
    int saved_errno = errno;
    cc_buffer room = {0}, value = {0};
    const wchar_t *wide_name = cc_wide(&room, name);
    DWORD size = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *units = size > 0 ? calloc(size, sizeof *units) : NULL;
    const char *text = NULL;
    if (units && GetEnvironmentVariableW(wide_name, units, size) < size) {
        cc_append_wide(&value, units);
        text = kept(cc_buffer_text(&value));
    }
    free(units);
    cc_buffer_free(&value);
    cc_buffer_free(&room);
    errno = saved_errno;
    return text;
}

void cc_set_variable(const char *name, const char *value)
{
    typedef int setter(const wchar_t *name, const wchar_t *value);
    static const wchar_t *const with_own_copy[] = {L"ucrtbase.dll", L"msvcrt.dll"};
    cc_buffer name_room = {0}, value_room = {0};
    const wchar_t *wide_name = cc_wide(&name_room, name), *wide_value = cc_wide(&value_room, value);
    if (wide_name && wide_value) {
        for (size_t i = 0; i < CC_LENGTH(with_own_copy); i++) {
            setter *set = (setter *)cc_function_of(with_own_copy[i], "_wputenv_s");
            if (set)
                set(wide_name, wide_value);
        }
        SetEnvironmentVariableW(wide_name, wide_value);
    }
    cc_buffer_free(&name_room);
    cc_buffer_free(&value_room);
}
