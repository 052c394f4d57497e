#include "os/windows/loading/modules.h"

#include <errno.h>
#include <string.h>

#include "base/unicode.h"
#include "os/windows/loading/image.h"

enum {
    MOST_MODULES = 1024,
    UNLOADED = 2, /* the reason for a notice */
};

/* The start of the loader's own entry, and of its notice. */
typedef struct loader_entry {
    LIST_ENTRY in_load_order, in_memory_order, in_start_order;
    void *base, *entry_point;
    ULONG size;
    UNICODE_STRING path;
} loader_entry;

typedef struct notice {
    ULONG flags;
    const UNICODE_STRING *path, *name;
    void *base;
} notice;

typedef void NTAPI listener(ULONG reason, const notice *about, void *context);
typedef NTSTATUS NTAPI registrar(ULONG flags, listener *listen, void *context, void **cookie);
typedef NTSTATUS NTAPI locker(ULONG flags, ULONG *outcome, ULONG_PTR *cookie);
typedef NTSTATUS NTAPI unlocker(ULONG flags, ULONG_PTR cookie);

/* The loader lock guards changes to these. */
static cc_module known[MOST_MODULES];
static atomic_size_t count;
static atomic_bool has_started;
static void (*_Atomic on_change)(void);

static cc_module *loaded_at(const void *base)
{
    for (size_t i = 0; i < count; i++) {
        if (known[i].base == (uintptr_t)base)
            return &known[i];
    }
    return NULL;
}

static void add(const loader_entry *entry)
{
    cc_buffer path = {0};
    cc_append_utf16_as_utf8(&path, entry->path.Buffer, entry->path.Length / sizeof(wchar_t));
    size_t place = 0;
    while (place < count && strcmp(known[place].path, cc_buffer_text(&path)) != 0)
        place++;
    bool is_new = place == count;
    if (place < MOST_MODULES && !path.failed) {
        known[place].path = is_new ? cc_buffer_text(&path) : known[place].path;
        known[place].size = entry->size;
        known[place].base = (uintptr_t)entry->base;
        count += is_new;
    }
    if (!is_new || place == count)
        cc_buffer_free(&path);
}

static const LIST_ENTRY *loaders_list(void)
{
    return &cc_thread_environment()->ProcessEnvironmentBlock->Ldr->InMemoryOrderModuleList;
}

uintptr_t *cc_entry_point_of(uintptr_t base)
{
    const LIST_ENTRY *head = loaders_list();
    for (const LIST_ENTRY *link = head->Flink; link != head; link = link->Flink) {
        loader_entry *entry = CONTAINING_RECORD(link, loader_entry, in_memory_order);
        if ((uintptr_t)entry->base == base)
            return (uintptr_t *)&entry->entry_point;
    }
    return NULL;
}

static void catch_up(void)
{
    const LIST_ENTRY *head = loaders_list();
    for (const LIST_ENTRY *link = head->Flink; link != head; link = link->Flink) {
        const loader_entry *entry = CONTAINING_RECORD(link, loader_entry, in_memory_order);
        if (!cc_image_is_managed((uintptr_t)entry->base) && !loaded_at(entry->base))
            add(entry);
    }
}

static void NTAPI hear(ULONG reason, const notice *about, void *context)
{
    (void)context;
    cc_module *gone = reason == UNLOADED ? loaded_at(about->base) : NULL;
    if (reason == UNLOADED ? !gone : cc_image_is_managed((uintptr_t)about->base))
        return;
    int saved_errno = errno;
    if (gone)
        gone->base = 0;
    else
        catch_up();
    void (*changed)(void) = on_change;
    if (changed)
        changed();
    errno = saved_errno;
}

static void start(void)
{
    int saved_errno = errno;
    ULONG_PTR hold;
    ((locker *)cc_function_of(L"ntdll.dll", "LdrLockLoaderLock"))(0, NULL, &hold);
    if (!has_started) {
        HMODULE own;
        void *cookie;
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           (const wchar_t *)known, &own);
        ((registrar *)cc_function_of(L"ntdll.dll", "LdrRegisterDllNotification"))(0, hear, NULL,
                                                                                  &cookie);
        catch_up();
        has_started = true;
    }
    ((unlocker *)cc_function_of(L"ntdll.dll", "LdrUnlockLoaderLock"))(0, hold);
    errno = saved_errno;
}

size_t cc_modules(const cc_module **modules)
{
    if (!has_started)
        start();
    *modules = known;
    return count;
}

void cc_on_module_change(void (*changed)(void))
{
    if (!has_started)
        start();
    on_change = changed;
}

void *cc_pinned_module(const wchar_t *name)
{
    HMODULE module;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &module) ? module : NULL;
}
