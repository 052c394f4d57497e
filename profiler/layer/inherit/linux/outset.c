#include "layer/inherit/linux/outset.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "layer/inherit/birth.h"

static void note_command(void)
{
    static char words[CC_LONGEST_TEXT + 1];
    int source = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t size = read(source, words, CC_LONGEST_TEXT);
    close(source);
    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        cc_birth_add_word(word, access(word, F_OK) == 0);
    cc_birth_note_command(getpgrp());
}

/* A single-file app is its own runtime, and the loader may know it only by a bare name. */
static void note_runtime(uintptr_t function)
{
    static char path[PATH_MAX];
    Dl_info found;
    if (!dladdr((void *)function, &found))
        return;
    if (realpath(strchr(found.dli_fname, '/') ? found.dli_fname : "/proc/self/exe", path))
        cc_note_long_text("runtime", path);
}

void cc_birth_note(uintptr_t function)
{
    note_command();
    note_runtime(function);
    for (char **each = environ; each && *each; each++)
        cc_birth_note_variable(*each);
}
