/* Libraries that cannot be loaded as a profiler; CMakeLists.txt builds one for each cause. */
int cc_helper_elsewhere(void);

#if defined(IS_DEPENDENCY)
__attribute__((visibility("default"))) int cc_helper_elsewhere(void)
{
    return -1;
}
#else
#if !defined(HIDES_ENTRY_POINT)
__attribute__((visibility("default")))
#endif
int DllGetClassObject(void);

int DllGetClassObject(void)
{
#if defined(HIDES_ENTRY_POINT)
    return -1;
#else
    return cc_helper_elsewhere();
#endif
}
#endif
