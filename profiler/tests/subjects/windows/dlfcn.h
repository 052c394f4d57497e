/* The dynamic loader, for the tests' subjects. Their paths are ASCII. */
#pragma once

#include <stddef.h>

enum {
    RTLD_NOW = 0,
    RTLD_NOLOAD = 1
};

typedef struct Dl_info {
    char dli_fname[1024];
} Dl_info;

/* windows.h would clash with api/types.h. */
__declspec(dllimport) void *LoadLibraryA(const char *path);
__declspec(dllimport) void *GetModuleHandleA(const char *path);
__declspec(dllimport) void *GetProcAddress(void *library, const char *name);
__declspec(dllimport) unsigned GetModuleFileNameA(void *library, char *path, unsigned room);
__declspec(dllimport) void *RtlPcToFileHeader(void *address, void **base);

static inline void *dlopen(const char *path, int flags)
{
    return flags & RTLD_NOLOAD ? GetModuleHandleA(path) : LoadLibraryA(path);
}

#define dlsym GetProcAddress

static inline void dladdr(void *address, Dl_info *found)
{
    void *base;
    GetModuleFileNameA(RtlPcToFileHeader(address, &base), found->dli_fname,
                       sizeof found->dli_fname);
    for (char *each = found->dli_fname; *each; each++)
        *each = *each == '\\' ? '/' : *each;
}
