#include "layer/state/metadata/async_flags.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "il/metadata.h"
#include "layer/core/part.h"
#include "layer/state/metadata/definitions.h"
#include "layer/state/version.h"
#include "log/modules.h"
#include "os/thread.h"

#define EMIT(name) CC_API_IMetaDataEmit_##name

enum {
    FIRST_TO_READ_FLAG = 10
};

static cc_map changed; /* by key_of, to a cc_async_flag */
static cc_lock changed_lock = CC_LOCK_INITIALIZER;
static atomic_bool any_changed;

static uint64_t key_of(IMetaDataImport2 *metadata, mdMethodDef method)
{
    return cc_mix(cc_mix(0, (uintptr_t)metadata), method);
}

static bool find(IMetaDataImport2 *metadata, mdMethodDef method, cc_async_flag *found)
{
    if (!any_changed)
        return false;
    cc_lock_take(&changed_lock);
    const cc_async_flag *known = cc_map_pointer(&changed, key_of(metadata, method));
    if (known)
        *found = *known;
    cc_lock_drop(&changed_lock);
    return known;
}

bool cc_runtime_reads_async_flag(void)
{
    return cc_runtime_major() >= FIRST_TO_READ_FLAG;
}

bool cc_has_changed_async_flags(void)
{
    return any_changed;
}

bool cc_is_runtime_async(IMetaDataImport2 *metadata, mdMethodDef method, bool has_flag)
{
    cc_async_flag flag;
    return cc_runtime_reads_async_flag() &&
           (find(metadata, method, &flag) ? flag.in_force : has_flag);
}

bool cc_find_async_flag(cc_method_id method, cc_async_flag *found)
{
    return any_changed && find(cc_module_metadata(method.module), method.token, found);
}

bool cc_has_changed_kind(cc_method_id method)
{
    cc_async_flag flag;
    return cc_find_async_flag(method, &flag) && flag.in_force != flag.of_original;
}

static void keep(IMetaDataImport2 *metadata, cc_async_flag flag)
{
    uint64_t key = key_of(metadata, flag.method.token);
    cc_lock_take(&changed_lock);
    cc_async_flag *kept = cc_map_pointer(&changed, key);
    if (!kept && (kept = malloc(sizeof *kept)) && !cc_map_put(&changed, key, (uintptr_t)kept)) {
        free(kept);
        kept = NULL;
    }
    if (kept)
        *kept = flag;
    any_changed = true;
    cc_lock_drop(&changed_lock);
}

typedef struct row {
    mdToken type;
    uint32_t rva;
    bool has_flag;
} row;

static bool read_row(IMetaDataImport2 *metadata, mdMethodDef method, row *read)
{
    uint32_t flags;
    if (!metadata || CC_TOKEN_TABLE(method) != CC_TABLE_METHOD ||
        !CC_CALL(metadata, IsValidToken, method) ||
        FAILED(CC_CALL(metadata, GetMethodProps, method, &read->type, NULL, 0, NULL, NULL, NULL,
                       NULL, &read->rva, &flags)))
        return false;
    read->type = CC_TOKEN_ROW(read->type) ? read->type : CC_GLOBAL_TYPE;
    read->has_flag = flags & CC_IL_IMPL_ASYNC;
    return true;
}

static void note_change(cc_call *request)
{
    cc_method_id method = {cc_module_edited_by(request), (mdMethodDef)request->arguments[0]};
    uint32_t flags =
        (uint32_t)request->arguments[request->activity == EMIT(SetMethodProps) ? 3 : 1];
    bool sets = flags & CC_IL_IMPL_ASYNC;
    IMetaDataImport2 *metadata = cc_module_metadata(method.module);
    row now;
    if (!cc_runtime_reads_async_flag() || flags == UINT32_MAX ||
        !read_row(metadata, method.token, &now) || sets == now.has_flag)
        return;
    cc_async_flag flag = {method, now.has_flag, .in_force = now.has_flag};
    find(metadata, method.token, &flag);
    flag.is_sure = cc_is_in_load_of(method.module);
    if (flag.is_sure || !cc_is_known_loaded(method.module, metadata, now.type))
        flag.in_force = sets;
    flag.origin = cc_origin_of(request);
    keep(metadata, flag);
}

/* A rewriter may move a body by giving its RVA to a new method of the same type. */
static void note_definition(cc_call *request)
{
    cc_method_id method = {cc_module_edited_by(request), cc_token_defined_by(request)};
    IMetaDataImport2 *metadata = cc_module_metadata(method.module);
    row added, other = {0};
    if (!cc_runtime_reads_async_flag() || !read_row(metadata, method.token, &added) || !added.rva)
        return;
    void *cursor = NULL;
    mdMethodDef each = method.token;
    while (other.rva != added.rva &&
           CC_CALL(metadata, EnumMethods, &cursor, added.type, &each, 1, &(uint32_t){0}) == S_OK)
        read_row(metadata, each, &other);
    if (cursor)
        CC_CALL(metadata, CloseEnum, cursor);
    cc_async_flag source = {.of_original = other.has_flag};
    find(metadata, each, &source);
    if (other.rva == added.rva && source.of_original != added.has_flag)
        keep(metadata, (cc_async_flag){method, source.of_original, added.has_flag, .is_sure = true,
                                       cc_origin_of(request)});
}

/* A null `module` stands for all. */
static bool free_flag(uint64_t value, void *module)
{
    cc_async_flag *flag = (cc_async_flag *)(uintptr_t)value;
    if (module && flag->method.module != (uintptr_t)module)
        return false;
    free(flag);
    return true;
}

static void forget_module(cc_call *unload_finished)
{
    cc_lock_take(&changed_lock);
    cc_map_remove_if(&changed, free_flag, (void *)unload_finished->arguments[0]);
    cc_lock_drop(&changed_lock);
}

static void forget(void)
{
    cc_map_remove_if(&changed, free_flag, NULL);
    cc_map_free(&changed);
    any_changed = false;
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_change, CC_ONLY(EMIT(SetMethodImplFlags), EMIT(SetMethodProps))},
    {CC_NOTE_RESULT, note_definition, CC_ONLY(EMIT(DefineMethod))},
    {CC_NOTE_EFFECTS, forget_module, CC_ONLY(CC_ON_ModuleUnloadFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
