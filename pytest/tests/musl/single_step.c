/* Stops at every instruction of some calls of musl, and walks the stack from there.
 * Prints each place from which the walk did not get back to main, and then the number of walks. */
#include <dirent.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>
#include <wchar.h>

enum {
    TRAP_FLAG = 0x100,
    MOST_LOST = 1 << 14
};

static uintptr_t in_main, lost[MOST_LOST];
static size_t walks, lost_count;
static volatile sig_atomic_t is_stepping;
static volatile double sink;

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *frame, void *is_found)
{
    *(int *)is_found = _Unwind_GetIP(frame) == in_main;
    return *(int *)is_found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void on_step(int number, siginfo_t *details, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (is_stepping ? TRAP_FLAG : 0);
    int is_found = 0;
    _Unwind_Backtrace(look_for_main, &is_found);
    walks++;
    if (!is_found && lost_count < MOST_LOST)
        lost[lost_count++] = (uintptr_t)registers[REG_RIP];
}

static int compare(const void *one, const void *other)
{
    return *(const char *)one - *(const char *)other;
}

static void use_text(void)
{
    char *text;
    wchar_t wide[64];
    regex_t pattern;
    asprintf(&text, "%s %5d %#llx %g %Lf %p %c", "text", -42, 42ULL, 1e-7, 2.5L, (void *)wide, 'c');
    sscanf(text, "%*s %lf", &sink);
    sink = pow(strtod("1.5e3", NULL), 0.3) + sin(1e9);
    mbstowcs(wide, text, 64);
    regcomp(&pattern, "(x|t)+ *-[0-9]", REG_EXTENDED);
    regexec(&pattern, text, 0, NULL, 0);
    regfree(&pattern);
    qsort(text, strlen(text), 1, compare);
    free(realloc(strdup(text), 200000));
    free(aligned_alloc(256, 256));
    strftime(text, 20, "%F %T", localtime(&(time_t){1}));
}

static void use_system(void)
{
    char line[80];
    FILE *file = fopen("/proc/self/status", "r");
    fgets(line, sizeof line, file);
    fclose(file);
    DIR *directory = opendir("/");
    readdir(directory);
    closedir(directory);
    free(realpath(".", NULL));
    usleep(1);
    dladdr(dlsym(RTLD_DEFAULT, "puts"), &(Dl_info){0});
    dlopen("/no/such/library.so", RTLD_NOW);
}

static void use_locks(void)
{
    static pthread_mutex_t mutex;
    static pthread_rwlock_t shared;
    static pthread_cond_t condition;
    struct timespec soon;
    clock_gettime(CLOCK_REALTIME, &soon);
    pthread_mutex_lock(&mutex);
    pthread_mutex_timedlock(&mutex, &soon);
    pthread_cond_timedwait(&condition, &mutex, &soon);
    pthread_mutex_unlock(&mutex);
    pthread_rwlock_rdlock(&shared);
    pthread_rwlock_timedwrlock(&shared, &soon);
}

__attribute__((noinline)) static void step_through(void)
{
    in_main = (uintptr_t)__builtin_return_address(0);
    is_stepping = 1;
    __asm__ volatile("int3");
    use_text();
    use_system();
    use_locks();
    is_stepping = 0;
    sink = 0; /* the last step is here */
}

int main(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    step_through();
    for (size_t i = 0; i < lost_count; i++) {
        Dl_info place = {0};
        dladdr((void *)lost[i], &place);
        printf("lost at %s+%#zx\n", place.dli_fname, lost[i] - (uintptr_t)place.dli_fbase);
    }
    printf("%zu walks\n", walks);
    return 0;
}
