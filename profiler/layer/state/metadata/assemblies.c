#include "layer/state/metadata/assemblies.h"

#include "base/hash.h"
#include "layer/core/part.h"
#include "layer/state/metadata/async_flags.h"
#include "log/modules.h"
#include "os/thread.h"

/* The name stands for several modules, or for one that may unload while it is being read. */
#define UNUSABLE ((ModuleID)1)

static cc_map by_name; /* the hash of a name to a ModuleID */
static cc_lock adding = CC_LOCK_INITIALIZER;

static uint64_t hash_of(const char *name, size_t length)
{
    return cc_hash(CC_HASH_START, name, length) | 1;
}

static void note_module(const cc_call *callback, ModuleID module)
{
    (void)callback;
    const cc_module *loaded = cc_module_of(module);
    if (!loaded)
        return;
    const char *file = cc_buffer_text(&loaded->name);
    const char *extension = strrchr(file, '.');
    bool is_file = extension && (strcmp(extension, ".dll") == 0 || strcmp(extension, ".exe") == 0);
    uint64_t key = hash_of(file, is_file ? (size_t)(extension - file) : strlen(file));
    cc_lock_take(&adding);
    /* At an attach, a module may be both listed and announced. */
    bool is_taken = cc_map_get(&by_name, key) != 0 && cc_map_get(&by_name, key) != module;
    cc_map_put(&by_name, key, is_taken || loaded->unload_bit ? UNUSABLE : module);
    cc_lock_drop(&adding);
}

static void note_load(cc_call *load_finished)
{
    if (SUCCEEDED((HRESULT)load_finished->arguments[1]))
        note_module(load_finished, load_finished->arguments[0]);
}

static IMetaDataImport2 *find(void *unused, const char *name)
{
    (void)unused;
    ModuleID module = cc_map_get(&by_name, hash_of(name, strlen(name)));
    return module > UNUSABLE ? cc_module_metadata(module) : NULL;
}

cc_il_source cc_il_source_for(IMetaDataImport2 *metadata)
{
    return (cc_il_source){
        .metadata = metadata, .find_assembly = find, .is_async = cc_is_runtime_async};
}

static void forget(void)
{
    cc_map_free(&by_name);
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, note_load, CC_ONLY(CC_ON_ModuleLoadFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers, .module_found = note_module)
