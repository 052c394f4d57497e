/* libcorcheck_sanitizing.so, preloaded into an app whose profiler was built with a sanitizer.
 *
 * A sanitizer's runtime must be in a process from its start. But it breaks some shells, and any
 * program that has another sanitizer. So only a .NET host gets it: this library starts the host
 * again with the runtime preloaded, and then gives children the variables as they were.
 *
 * CORCHECK_SANITIZER_X holds what to add to the variable X. CORCHECK_SANITIZER_RUNTIMES lists the
 * runtimes, and CORCHECK_SANITIZER_FILES starts the names of the files that we leave. */
#include "sanitizing/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sanitizing/image.h"

#define OURS "CORCHECK_SANITIZER_"
#define APPLIED OURS "APPLIED" /* the additions have been made; the personality to go back to */
#define ASK_PERSONALITY 0xffffffff

static const struct {
    const char *name, *addition, *original;
    bool goes_first; /* the first library wins, and the last option */
} variables[] = {
#define VARIABLE(name) name, OURS name, OURS "ORIGINAL_" name
    {VARIABLE("LD_PRELOAD"), true},    {VARIABLE("ASAN_OPTIONS"), false},
    {VARIABLE("TSAN_OPTIONS"), false}, {VARIABLE("UBSAN_OPTIONS"), false},
    {VARIABLE("LSAN_OPTIONS"), false}, {0},
};

bool cc_is_sanitized;
static char files[PATH_MAX]; /* a copy, since the app may change its environment */

/* `dotnet`, an apphost, a single-file app and a custom host all name one of the two. */
static bool is_dotnet_host(void)
{
    uintptr_t program = getauxval(AT_PHDR);
    return cc_image_has(program, "hostfxr_") || cc_image_has(program, "coreclr_initialize");
}

static void add_to_variables(void)
{
    for (size_t i = 0; variables[i].name; i++) {
        const char *addition = getenv(variables[i].addition), *original = getenv(variables[i].name);
        char *both = NULL;
        if (!addition)
            continue;
        if (original) {
            bool goes_first = variables[i].goes_first;
            setenv(variables[i].original, original, true);
            if (asprintf(&both, "%s:%s", goes_first ? addition : original,
                         goes_first ? original : addition) < 0)
                both = NULL;
        }
        setenv(variables[i].name, both ? both : addition, true);
        free(both);
    }
}

/* A sanitizer reads the environment that the process started with, which this leaves alone. */
static void restore_variables(void)
{
    const char *usual = getenv(APPLIED);
    personality(usual ? strtoul(usual, NULL, 10) : 0);
    unsetenv(APPLIED);
    for (size_t i = 0; variables[i].name; i++) {
        const char *original = getenv(variables[i].original);
        if (original)
            setenv(variables[i].name, original, true);
        else if (getenv(variables[i].addition))
            unsetenv(variables[i].name);
        unsetenv(variables[i].original);
    }
}

static void start_again(char **arguments)
{
    char program[PATH_MAX] = "", usual[16];
    unsigned long kind = (unsigned)personality(ASK_PERSONALITY);
    (void)snprintf(usual, sizeof usual, "%lu", kind);
    setenv(APPLIED, usual, true);
    add_to_variables();
    /* Sanitizers before LLVM 18 and gcc 14 have no room for 32 bits of randomness in addresses. */
    personality(kind | ADDR_NO_RANDOMIZE);
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        execv(program, arguments);
    restore_variables();
}

static void leave_note(const char *kind)
{
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s%s.%d", files, kind, getpid());
    long file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0)
        syscall(SYS_close, file);
}

static void note_death(void)
{
    leave_note("died");
}

#define FUNCTION(library, type, name) ((type)(uintptr_t)dlsym(library, name))

/* gcc's UBSan is a library of its own. Beside another sanitizer it sets that one's log, and would
 * itself write to stderr. So each runtime is told directly. */
static bool set_up(const char *runtime, int number)
{
    void *library = dlopen(runtime, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    void (*set_log)(const char *) =
        FUNCTION(library, void (*)(const char *), "__sanitizer_set_report_path");
    void (*on_death)(void (*)(void)) =
        FUNCTION(library, void (*)(void (*)(void)), "__sanitizer_set_death_callback");
    if (!set_log || !on_death)
        return false;
    char log[PATH_MAX + 32];
    (void)snprintf(log, sizeof log, "%slog-%d", files, number);
    if (number > 0)
        set_log(log);
    on_death(note_death);
    return true;
}

static void set_up_all(const char *listed)
{
    char runtimes[4 * PATH_MAX], *rest = NULL;
    (void)snprintf(runtimes, sizeof runtimes, "%s", listed);
    int number = 0;
    for (char *each = strtok_r(runtimes, ":", &rest); each; each = strtok_r(NULL, ":", &rest)) {
        if (!set_up(each, number++))
            return;
    }
    cc_is_sanitized = true;
    leave_note("ready");
}

__attribute__((constructor)) static void start(int count, char **arguments)
{
    (void)count;
    int saved_errno = errno;
    const char *prefix = getenv(OURS "FILES"), *runtimes = getenv(OURS "RUNTIMES");
    if (prefix && runtimes && getenv(APPLIED)) {
        (void)snprintf(files, sizeof files, "%s", prefix);
        set_up_all(runtimes);
        restore_variables();
    } else if (prefix && runtimes && is_dotnet_host()) {
        start_again(arguments);
    }
    errno = saved_errno;
}
