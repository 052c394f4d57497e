/* Loads and lookups. layer/watch/functions.h explains the rows. */
CC_FUNCTION(LoadLibraryA, void *, (const char *path), (path))
CC_FUNCTION(LoadLibraryW, void *, (const uint16_t *path), (path))
CC_FUNCTION(LoadLibraryExA, void *, (const char *path, void *file, uint32_t flags),
            (path, file, flags))
CC_FUNCTION(LoadLibraryExW, void *, (const uint16_t *path, void *file, uint32_t flags),
            (path, file, flags))
CC_FUNCTION(GetProcAddress, uintptr_t, (void *library, const char *name), (library, name))
CC_FUNCTION(LdrGetProcedureAddress, int32_t,
            (void *library, void *name, uint32_t ordinal, uintptr_t *found),
            (library, name, ordinal, found))
CC_FUNCTION(ResolveDelayLoadedAPI, uintptr_t,
            (void *importer, void *table, void *hook, void *systems_hook, uintptr_t *slot,
             uint32_t flags),
            (importer, table, hook, systems_hook, slot, flags))
