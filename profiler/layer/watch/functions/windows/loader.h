/* Loads. layer/watch/functions.h explains the rows. */
CC_FUNCTION(LoadLibraryA, void *, (const char *path), (path))
CC_FUNCTION(LoadLibraryW, void *, (const uint16_t *path), (path))
CC_FUNCTION(LoadLibraryExA, void *, (const char *path, void *file, uint32_t flags),
            (path, file, flags))
CC_FUNCTION(LoadLibraryExW, void *, (const uint16_t *path, void *file, uint32_t flags),
            (path, file, flags))
