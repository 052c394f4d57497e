/* Libraries that cannot be loaded as a profiler; CMakeLists.txt builds one for each cause. */
#include "os/thread.h"

int cc_helper_elsewhere(void);
const char *gnu_get_libc_version(void);

#if defined(IS_DEPENDENCY)
CC_EXPORT int cc_helper_elsewhere(void)
{
    return -1;
}
#else
#if !defined(HIDES_ENTRY_POINT)
CC_EXPORT
#endif
int DllGetClassObject(void);

int DllGetClassObject(void)
{
#if defined(HIDES_ENTRY_POINT)
    return -1;
#elif defined(HAS_THREAD_STORAGE)
    static _Thread_local volatile char buffer[1 << 16] __attribute__((tls_model("initial-exec")));
    return buffer[0] - 1;
#elif defined(CALLS_GLIBC)
    return gnu_get_libc_version() ? -1 : -2;
#else
    return cc_helper_elsewhere();
#endif
}
#endif
