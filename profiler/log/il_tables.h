/* A module's metadata as the IL verifier wants it. It only reads, and loads no type: a reference
 * is followed by name through the metadata of assemblies that are already loaded.
 *
 *     cc_il_source source = {.metadata = metadata, .find_assembly = find, .context = context};
 *     cc_il_tables tables = cc_il_tables_of(&source);
 *     cc_il_verify(bytes, size, method, &tables, &report);
 *     cc_il_source_free(&source);
 */
#pragma once

#include "api/api.h"
#include "base/map.h"
#include "il/metadata.h"

/* One thread at a time may use a source, for any number of bodies. It sees new tokens. */
typedef struct cc_il_source {
    IMetaDataImport2 *metadata;
    /* The metadata of the loaded assembly with this simple name, such as "System.Runtime". Null if
     * there is none, or if several differ. It is not released, and must last until the call into
     * the verifier returns. The function itself may be null. */
    IMetaDataImport2 *(*find_assembly)(void *context, const char *name);
    void *context;
    /* Whether the runtime takes a method for runtime-async, given whether it has that flag. If the
     * function is null, the flag alone says so. */
    bool (*is_async)(IMetaDataImport2 *metadata, mdMethodDef method, bool has_flag);
    /* These start zeroed. */
    cc_map known;   /* what was learnt of each type */
    cc_map places;  /* from a token to one more than its index in `rows` */
    cc_buffer rows; /* of cc_il_row: those that have been read */
} cc_il_source;

cc_il_tables cc_il_tables_of(cc_il_source *source);
void cc_il_source_free(cc_il_source *source);
