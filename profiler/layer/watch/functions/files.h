/* What makes and closes descriptors. functions.h explains the rows. */
CC_FUNCTION(open, int, (const char *path, int flags, mode_t mode), (path, flags, mode))
CC_FUNCTION(open64, int, (const char *path, int flags, mode_t mode), (path, flags, mode))
CC_FUNCTION(openat, int, (int from, const char *path, int flags, mode_t mode),
            (from, path, flags, mode))
CC_FUNCTION(openat64, int, (int from, const char *path, int flags, mode_t mode),
            (from, path, flags, mode))
CC_FUNCTION(fopen, FILE *, (const char *path, const char *mode), (path, mode))
CC_FUNCTION(fopen64, FILE *, (const char *path, const char *mode), (path, mode))
CC_FUNCTION(close, int, (int file), (file))
