/* What the rewriters share: a method's definition, and a table keyed by it. */
#pragma once

#include "api/api.h"
#include "base/buffer.h"
#include "base/map.h"
#include "log/describe.h"
#include "os/thread.h"

/* A body belongs to a definition, whatever its tiers and instantiations. */
typedef struct cc_definition {
    FunctionID function; /* the one by which it was found */
    ModuleID module;
    mdMethodDef token;
    cc_description description;
} cc_definition;

/* False if the function has none, or the runtime cannot say. Free the description's name in either
 * case. */
bool cc_find_definition(FunctionID function, cc_definition *method);

/* Holds one block from malloc for each method. Readers take no lock. */
typedef struct cc_method_table {
    cc_map modules; /* ModuleID to a cc_map from token to block */
    cc_lock writing;
} cc_method_table;

#define CC_METHOD_TABLE_INITIALIZER                                                                \
    {                                                                                              \
        .writing = CC_LOCK_INITIALIZER                                                             \
    }

void *cc_method_table_get(const cc_method_table *table, ModuleID module, mdMethodDef token);
/* The first block published for a method stands. Returns it, or null if memory ran out. */
void *cc_method_table_publish(cc_method_table *table, const cc_definition *method, void *block);
/* Frees the blocks of a module that has been unloaded. */
void cc_method_table_forget(cc_method_table *table, ModuleID module);

/* The runtime keeps the pointer that SetILFunctionBody gets, so a body goes in memory that is never
 * freed. Returns the copy, or null. */
const uint8_t *cc_place_body(ModuleID module, const cc_buffer *bytes);
/* The module's metadata, open for writing, which the caller releases; or null. */
IMetaDataEmit *cc_open_emitter(ModuleID module);
/* An array of COR_IL_MAP, from one of cc_il_mapping. */
cc_buffer cc_offset_map(const cc_buffer *offsets);
