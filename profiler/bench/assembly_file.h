/* An assembly on disk, read with the runtime's metadata reader, and never loaded. */
#pragma once

#include "api/api.h"
#include "base/buffer.h"

typedef struct cc_assembly_file {
    char name[256]; /* the file's, less its extension */
    IMetaDataImport2 *metadata;
    cc_buffer image;
} cc_assembly_file;

/* Returns null, or why `libcoreclr` cannot be used. */
const char *cc_load_metadata_reader(const char *libcoreclr);
/* False for a file that is no assembly. It stays open until the process ends. */
bool cc_open_assembly(const char *path, cc_assembly_file *file);
/* The body of a method and all that follows it in the file, or null if it has no IL. */
const uint8_t *cc_assembly_body(const cc_assembly_file *file, mdMethodDef method, size_t *size);
