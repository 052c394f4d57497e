#include "layer/inherit/birth.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "layer/inherit/notes.h"

enum {
    LONGEST_TEXT = 4096
};

/* A process starts one runtime. A word of one byte takes four: its space, its sign, two digits. */
static char line[4 * LONGEST_TEXT + 1];

/* Returns the end of `text`. */
static const char *append_hexadecimal(char **out, const char *text)
{
    const char *end = text + strnlen(text, LONGEST_TEXT);
    for (; text < end; text++)
        *out += snprintf(*out, sizeof "ff", "%02x", (unsigned char)*text);
    return end;
}

static void write_line(int file, const cc_note *head, const char *end)
{
    dprintf(file, "%.*s%.*s\n", (int)head->size, head->text, (int)(end - line), line);
}

static void note_text(int file, const char *kind, const char *text)
{
    char *out = stpcpy(line, " ");
    append_hexadecimal(&out, text);
    cc_note note = cc_note_of(kind);
    write_line(file, &note, out);
}

/* Each word in hexadecimal, after a + if it names a file. */
static void note_command(int file)
{
    static char words[LONGEST_TEXT + 1];
    int source = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t size = read(source, words, LONGEST_TEXT);
    close(source);
    char *out = line;
    for (const char *word = words; word < words + size; word++) {
        out = stpcpy(out, access(word, F_OK) == 0 ? " +" : " -");
        word = append_hexadecimal(&out, word);
    }
    cc_note note = cc_note_of("start");
    cc_note_number(&note, getpgrp());
    write_line(file, &note, out);
}

/* A single-file app is its own runtime, and the loader may know it only by a bare name. */
static void note_runtime(int file, uintptr_t function)
{
    static char path[PATH_MAX];
    Dl_info found;
    if (!dladdr((void *)function, &found))
        return;
    if (realpath(strchr(found.dli_fname, '/') ? found.dli_fname : "/proc/self/exe", path))
        note_text(file, "runtime", path);
}

/* With those that are only nearly right, which explain a profiler that does not load. */
static bool may_decide_the_load(const char *variable)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(variable, "="), variable);
    bool is_runtimes = strncasecmp(name, "CO", 2) == 0 || strncasecmp(name, "DOTNET", 6) == 0;
    return is_runtimes && (strcasestr(name, "_PROFIL") || strstr(name, "_EnableDiagnostics"));
}

void cc_birth_note(int file, uintptr_t function)
{
    note_command(file);
    note_runtime(file, function);
    for (char **each = environ; each && *each; each++) {
        if (may_decide_the_load(*each))
            note_text(file, "variable", *each);
    }
}
