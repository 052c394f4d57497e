/* What differs between Linux and Windows. */
#pragma once

#ifdef _WIN32

/* Declared here, since windows.h has a GUID and an HRESULT of its own. */
__declspec(dllimport) unsigned long GetLastError(void);
__declspec(dllimport) void SetLastError(unsigned long error);
__declspec(dllimport) void Sleep(unsigned long milliseconds);

#define EXPORT __declspec(dllexport)
#define last_error() ((int)GetLastError())
#define set_last_error(error) SetLastError((unsigned long)(error))
#define sleep_a_millisecond() Sleep(1)

#else

#include <errno.h>
#include <threads.h>

#define EXPORT __attribute__((visibility("default")))
#define last_error() errno
#define set_last_error(error) (errno = (error))
#define sleep_a_millisecond() thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL)

#endif
