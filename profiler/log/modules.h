/* What is known of each loaded module. */
#pragma once

#include "api/api.h"
#include "base/buffer.h"

typedef struct cc_module {
    cc_buffer name; /* the file's name, without its directory */
    cc_buffer path;
    bool app; /* not part of the framework */
    /* One bit if the module is collectible, else 0. Modules take the bits in turn, so a set of
     * bits says cheaply that a name may depend on a module. */
    uint32_t unload_bit;
    IMetaDataImport2 *_Atomic metadata;
} cc_module;

/* Valid until the module is forgotten. Null if the runtime cannot be asked about it now. */
cc_module *cc_module_of(ModuleID id);
/* The module's read-only metadata, which the caller does not release; null if there is none. */
IMetaDataImport2 *cc_module_metadata(ModuleID id);
/* Returns the module's unload bit. */
uint32_t cc_module_forget(ModuleID id);
void cc_modules_forget_all(void);
