#include "os/hosting.h"

#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "os/windows/system.h"

const char cc_dotnet_file[] = "dotnet.exe", cc_hostfxr_file[] = "hostfxr.dll";
const bool cc_loader_calls_dll_main = true;

/* Even _Exit would call each DllMain. */
void cc_end_at_once(int status)
{
    for (;;)
        TerminateProcess(GetCurrentProcess(), (UINT)status);
}

/* What the C runtime calls for a `wmain`. CommandLineToArgvW would cost the load of shell32. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***variables, int expands, int *mode);

/* Those of `main` have lost whatever the ANSI code page lacks. */
const char **cc_arguments(int *count, const char **given)
{
    (void)given;
    wchar_t **words, **variables;
    int mode = 0;
    if (__wgetmainargs(count, &words, &variables, 0, &mode) != 0)
        return NULL;
    const char **texts = calloc((size_t)*count + 1, sizeof *texts);
    for (int i = 0; texts && i < *count; i++) {
        cc_buffer text = {0};
        cc_append_wide(&text, words[i]);
        texts[i] = cc_buffer_text(&text);
        if (text.failed) {
            free((void *)texts);
            return NULL;
        }
    }
    return texts;
}

bool cc_is_dotnet(const char *path)
{
    const char *name = cc_windows_file_name(path);
    return _stricmp(name, cc_dotnet_file) == 0 || _stricmp(name, "dotnet") == 0;
}

static wchar_t *widened(const char *text)
{
    cc_buffer room = {0};
    return (wchar_t *)cc_wide(&room, text);
}

const void *cc_system_text(const char *text)
{
    return widened(text);
}

const void *cc_system_path(const char *path)
{
    wchar_t *wide = widened(path);
    for (wchar_t *slash = wide; slash && (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    return wide;
}
