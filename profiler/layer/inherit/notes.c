#include "layer/inherit/notes.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_NUMBER = 20
};

/* A copy, since the app may change its environment. */
static char prefix[PATH_MAX];
static _Atomic uintptr_t next_sigaction;

void cc_notes_start(void)
{
    (void)CC_NEXT(sigaction);
    const char *given = getenv("CORCHECK_WITNESS");
    if (given && strlen(given) < sizeof prefix)
        memcpy(prefix, given, strlen(given) + 1);
}

static char *put_number(char *out, int64_t number)
{
    char digits[LONGEST_NUMBER];
    size_t count = 0;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        *out++ = '-';
    while (count)
        *out++ = digits[--count];
    return out;
}

int cc_notes_open(pid_t process, const char *suffix, int flags)
{
    if (!prefix[0])
        return -1;
    char path[strlen(prefix) + LONGEST_NUMBER + strlen(suffix) + 1];
    stpcpy(put_number(stpcpy(path, prefix), process), suffix);
    /* Not open(), at which a thread can be cancelled. */
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_WRONLY | O_CLOEXEC, 0666);
}

cc_note cc_note_of(const char *kind)
{
    cc_note note = {0};
    note.size = (size_t)(stpcpy(note.text, kind) - note.text);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    cc_note_number(&note, now.tv_sec * 1000000000 + now.tv_nsec);
    return note;
}

void cc_note_number(cc_note *note, int64_t number)
{
    char text[LONGEST_NUMBER + 1];
    *put_number(text, number) = '\0';
    cc_note_text(note, text);
}

void cc_note_text(cc_note *note, const char *text)
{
    const size_t most = sizeof note->text - 1; /* the line feed needs room */
    if (note->size < most)
        note->text[note->size++] = ' ';
    for (; *text && note->size < most; text++)
        note->text[note->size++] = (char)(*text == '\n' ? ' ' : *text);
}

void cc_note_write(cc_note *note, pid_t process)
{
    int saved_errno = errno;
    int file = cc_notes_open(process, "", O_APPEND);
    if (file >= 0) {
        note->text[note->size] = '\n';
        syscall(SYS_write, file, note->text, note->size + 1);
        syscall(SYS_close, file);
    }
    errno = saved_errno;
}

uintptr_t cc_next_function(_Atomic uintptr_t *known, const char *name)
{
    /* Another library's constructor may come before ours. */
    if (!*known)
        *known = (uintptr_t)dlsym(RTLD_NEXT, name);
    return *known;
}

int cc_real_sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    return CC_NEXT(sigaction)(number, action, earlier);
}
