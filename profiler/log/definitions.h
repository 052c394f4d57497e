/* Finds where a type is defined, by name, through the metadata of assemblies that are loaded. */
#pragma once

#include "log/il_tables.h"

enum {
    CC_TYPE_NAME_ROOM = 1024 /* the runtime's limit */
};

typedef struct cc_resolved {
    IMetaDataImport2 *metadata;
    mdToken token;
} cc_resolved;

/* For a TypeDef or TypeRef of the source's module. Follows type forwarders. */
bool cc_resolve_type(const cc_il_source *source, mdToken type, cc_resolved *found);
