/* Loads and unloads. functions.h explains the rows. */
CC_FUNCTION(dlopen, void *, (const char *path, int flags), (path, flags))
CC_FUNCTION(dlclose, int, (void *library), (library))
