#include "log/modules.h"
#include "base/pattern.h"

#include <stdlib.h>

#include "base/map.h"
#include "log/scope.h"
#include "log/visit.h"
#include "log/wide.h"
#include "os/thread.h"

static cc_map modules; /* ModuleID to cc_module */
static cc_lock modules_lock = CC_LOCK_INITIALIZER;
static atomic_uint collectible_count;

static cc_module *known(ModuleID id)
{
    return (cc_module *)(uintptr_t)cc_map_get(&modules, id);
}

static void destroy(cc_module *module)
{
    if (!module)
        return;
    IMetaDataImport2 *metadata = module->metadata;
    if (metadata && cc_info())
        CC_RELEASE(metadata);
    cc_buffer_free(&module->name);
    cc_buffer_free(&module->path);
    free(module);
}

static cc_module *ask_about(ICorProfilerInfo12 *info, ModuleID id)
{
    COR_PRF_MODULE_FLAGS flags = 0;
    const uint8_t *base;
    AssemblyID assembly;
    cc_wide wide;
    for (cc_wide_begin(&wide); cc_wide_pending(&wide);)
        wide.result = CC_CALL(info, GetModuleInfo2, id, &base, wide.room, &wide.length, wide.units,
                              &assembly, &flags);
    cc_buffer path = {0};
    cc_module *module = cc_wide_finish(&wide, &path) ? calloc(1, sizeof *module) : NULL;
    if (module) {
        const char *text = cc_buffer_text(&path);
        cc_buffer_puts(&module->name, flags & COR_PRF_MODULE_DISK ? cc_file_name(text) : text);
        cc_buffer_puts(&module->path, text);
        module->app = cc_is_app_module(text);
        if (flags & COR_PRF_MODULE_COLLECTIBLE)
            module->unload_bit = UINT32_C(1) << collectible_count++ % 32;
    }
    cc_buffer_free(&path);
    return module;
}

cc_module *cc_module_of(ModuleID id)
{
    cc_module *module = known(id);
    ICorProfilerInfo12 *info = cc_info();
    if (module || !info || id == 0)
        return module;
    cc_module *made = ask_about(info, id);

    cc_lock_take(&modules_lock);
    if (!known(id))
        cc_map_put(&modules, id, (uintptr_t)made);
    module = known(id);
    cc_lock_drop(&modules_lock);
    if (module != made)
        destroy(made);
    return module;
}

IMetaDataImport2 *cc_module_metadata(ModuleID id)
{
    cc_module *module = cc_module_of(id);
    ICorProfilerInfo12 *info = cc_info();
    if (!module || !info)
        return NULL;
    /* Opened only when needed: it makes the runtime copy the module's metadata. */
    void *opened = NULL;
    if (!module->metadata && CC_CALL(info, GetModuleMetaData, id, CC_OPEN_FOR_READ,
                                     &IID_IMetaDataImport2, &opened) == S_OK) {
        IMetaDataImport2 *none = NULL;
        if (!atomic_compare_exchange_strong(&module->metadata, &none, opened))
            CC_RELEASE((IMetaDataImport2 *)opened);
    }
    return module->metadata;
}

uint32_t cc_module_forget(ModuleID id)
{
    cc_lock_take(&modules_lock);
    cc_module *module = known(id);
    cc_map_put(&modules, id, 0);
    cc_lock_drop(&modules_lock);
    uint32_t unload_bit = module ? module->unload_bit : 0;
    destroy(module);
    return unload_bit;
}

static bool destroy_entry(uint64_t module, void *unused)
{
    (void)unused;
    destroy((cc_module *)(uintptr_t)module);
    return true;
}

void cc_modules_forget_all(void)
{
    cc_map_remove_if(&modules, destroy_entry, NULL);
    cc_map_free(&modules);
}
