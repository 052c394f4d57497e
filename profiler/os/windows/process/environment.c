#include "os/environment.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "os/windows/system.h"

typedef struct kept_text {
    struct kept_text *next;
    char text[];
} kept_text;

enum {
    USUAL_UNITS = 400
};

static kept_text *_Atomic texts;

/* A failed allocation would make a variable look unset, so the usual ones need none. */
static _Alignas(kept_text) char first_texts[16 << 10];

static kept_text *make_room(size_t text_size)
{
    static atomic_size_t used;
    size_t unit = sizeof(kept_text), size = (text_size + 2 * unit - 1) / unit * unit;
    size_t end = atomic_fetch_add(&used, size) + size;
    return end <= sizeof first_texts ? (kept_text *)(first_texts + end - size) : malloc(size);
}

static const char *kept(const char *text)
{
    for (const kept_text *each = texts; each; each = each->next) {
        if (strcmp(each->text, text) == 0)
            return each->text;
    }
    size_t size = strlen(text) + 1;
    kept_text *added = make_room(size);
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
        if ((uintptr_t)each - (uintptr_t)first_texts >= sizeof first_texts)
            free(each);
    }
}

/* Not getenv, which has the variables as they were at the start, in a code page. */
const char *cc_variable(const char *name)
{
    int saved_errno = errno;
    wchar_t name_storage[USUAL_UNITS / 2], usual_units[USUAL_UNITS] = L"";
    char value_storage[3 * USUAL_UNITS];
    cc_buffer room = cc_buffer_over((char *)name_storage, sizeof name_storage);
    cc_buffer value = cc_buffer_over(value_storage, sizeof value_storage);
    const wchar_t *wide_name = cc_wide(&room, name);
    DWORD size = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *units = size <= USUAL_UNITS ? usual_units : calloc(size, sizeof *units);
    const char *text = NULL;
    if (size > 0 && units && GetEnvironmentVariableW(wide_name, units, size) < size) {
        cc_append_wide(&value, units);
        text = kept(cc_buffer_text(&value));
    }
    if (units != usual_units)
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
