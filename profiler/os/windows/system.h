/* Windows' own declarations, and its text. Only os/windows includes it. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#define UNICODE
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#include <windows.h>

#include <winternl.h>

#include "base/buffer.h"

/* gcc takes the read in NtCurrentTeb for one through a null pointer. */
static inline TEB *cc_thread_environment(void)
{
    TEB *block;
    __asm__("mov %%gs:0x30, %0" : "=r"(block));
    return block;
}

/* UTF-16 for a call of Windows, kept in `room`; null if there is no memory. */
const wchar_t *cc_wide(cc_buffer *room, const char *text);
void cc_append_wide(cc_buffer *out, const wchar_t *text);

/* A function of a DLL that is loaded, or null. */
void (*cc_function_of(const wchar_t *library, const char *name))(void);
