#include "os/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "os/linux/signal_handlers.h"
#include "os/thread.h"

enum {
    LOOKS = 100, /* a millisecond apart, as are the two waits */
    WAITS_FOR_ANSWER = 2000,
    WAITS_FOR_END = 500,
    DEEPEST_STACK = 256,
    STACK_PART = 512,
    STACK_PARTS = 128,
};

cc_buffer cc_list_threads(void)
{
    cc_buffer threads = {0};
    DIR *directory = opendir("/proc/self/task");
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        uint32_t thread = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (thread != 0)
            cc_buffer_append(&threads, &thread, sizeof thread);
    }
    if (directory)
        closedir(directory);
    return threads;
}

void cc_append_thread_name(cc_buffer *out, uint32_t thread)
{
    char line[64];
    (void)snprintf(line, sizeof line, "/proc/self/task/%u/comm", thread);
    FILE *file = fopen(line, "re");
    if (file && fgets(line, sizeof line, file))
        cc_buffer_append(out, line, strcspn(line, "\n"));
    if (file)
        (void)fclose(file);
}

typedef enum thread_state {
    GONE,
    RUNNING,
    BLOCKED
} thread_state;

/* The kernel's line is "running", or ends with the stack pointer and the program counter. */
static thread_state look_at(uint32_t thread, uintptr_t *stack, uintptr_t *counter)
{
    char line[256];
    (void)snprintf(line, sizeof line, "/proc/self/task/%u/syscall", thread);
    FILE *file = fopen(line, "re");
    bool read = file && fgets(line, sizeof line, file);
    if (file)
        (void)fclose(file);
    if (!read)
        return GONE;
    char *last = strrchr(line, ' ');
    if (!last)
        return RUNNING;
    *counter = strtoull(last, NULL, 16);
    *last = '\0';
    last = strrchr(line, ' ');
    *stack = last ? strtoull(last, NULL, 16) : 0;
    return BLOCKED;
}

uintptr_t cc_blocked_threads_stack(uint32_t thread)
{
    uintptr_t stack, counter;
    return look_at(thread, &stack, &counter) == BLOCKED ? stack : 0;
}

static bool is_in(cc_code_range code, uintptr_t address)
{
    return address >= code.start && address < code.end;
}

/* Copied by the kernel, since the thread may end and its stack go at any moment. */
static uintptr_t first_in_stack(cc_code_range code, uintptr_t stack)
{
    uintptr_t words[STACK_PART / sizeof(uintptr_t)];
    for (size_t part = 0; part < STACK_PARTS; part++) {
        struct iovec to = {words, sizeof words};
        struct iovec from = {(void *)(stack + part * sizeof words), sizeof words};
        ssize_t size = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
        for (ssize_t i = 0; i < size / (ssize_t)sizeof *words; i++) {
            if (is_in(code, words[i]))
                return words[i];
        }
        if (size < (ssize_t)sizeof words)
            break;
    }
    return 0;
}

/* Under an emulator the kernel shows the emulator's stacks. */
static bool kernel_shows_our_stacks(void)
{
    uintptr_t stack = 0;
    uintptr_t counter;
    return look_at(cc_thread_id(), &stack, &counter) == BLOCKED &&
           (uintptr_t)__builtin_frame_address(0) - stack < (uintptr_t)STACK_PART * STACK_PARTS;
}

/* It may be wrong either way: a stack holds leftovers, and a running thread shows none. */
static bool seems_inside(uint32_t thread, cc_code_range code, int looks, uintptr_t *at)
{
    uintptr_t stack = 0;
    uintptr_t counter = 0;
    for (int look = 0; look < looks; look++) {
        if (look > 0)
            cc_sleep_milliseconds(1);
        thread_state state = look_at(thread, &stack, &counter);
        if (state == BLOCKED)
            *at = is_in(code, counter) ? counter : first_in_stack(code, stack);
        if (state != RUNNING)
            return *at != 0;
    }
    return true;
}

static struct {
    _Atomic uint32_t thread; /* 0 once it has answered */
    cc_code_range code;
    uintptr_t at;
    struct sigaction earlier;
} question;

static void answer(int number, siginfo_t *details, void *context)
{
    int saved_errno = errno;
    if (question.thread == cc_thread_id()) {
        uintptr_t addresses[DEEPEST_STACK];
        for (size_t i = cc_backtrace(addresses, DEEPEST_STACK); i-- > 0;)
            question.at = is_in(question.code, addresses[i]) ? addresses[i] : question.at;
        question.thread = 0;
    } else if (question.earlier.sa_handler != SIG_DFL && question.earlier.sa_handler != SIG_IGN) {
        question.earlier.sa_sigaction(number, details, context);
    }
    errno = saved_errno;
}

static bool send_signal(uint32_t thread, int number)
{
    return syscall(SYS_tgkill, getpid(), thread, number) == 0;
}

/* Has the thread unwind its own stack. False if it is there and does not answer. A SIGURG that
 * arrives too late is ignored by default. */
static bool ask(uint32_t thread, cc_code_range code, uintptr_t *at)
{
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_RESTART};
    question.code = code;
    question.at = 0;
    question.thread = thread;
    sigaction(SIGURG, NULL, &question.earlier);
    sigaction(SIGURG, &action, NULL);
    bool exists = send_signal(thread, SIGURG);
    for (int waits = 0; exists && question.thread != 0 && waits < WAITS_FOR_ANSWER; waits++) {
        cc_sleep_milliseconds(1);
        exists = send_signal(thread, 0);
    }
    sigaction(SIGURG, &question.earlier, NULL);
    bool answered = atomic_exchange(&question.thread, 0) == 0;
    *at = answered ? question.at : 0;
    return answered || !exists;
}

bool cc_thread_is_inside(uint32_t thread, cc_code_range code, uintptr_t *at)
{
    bool can_look = kernel_shows_our_stacks();
    *at = 0;
    if (can_look && !seems_inside(thread, code, 1, at))
        return false;
    if (ask(thread, code, at))
        return *at != 0;
    return can_look && seems_inside(thread, code, LOOKS, at);
}

bool cc_thread_has_ended(uint32_t thread)
{
    for (int waits = 0; waits < WAITS_FOR_END && send_signal(thread, 0); waits++)
        cc_sleep_milliseconds(1);
    return !send_signal(thread, 0);
}

int cc_signal_handled_in(cc_code_range code, int after, uintptr_t *handler)
{
    for (int number = after + 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && is_in(code, (uintptr_t)action.sa_handler)) {
            *handler = (uintptr_t)action.sa_handler;
            return number;
        }
    }
    return 0;
}

/* They run on through the destructors. */
void cc_make_others_safe_to_kill(void)
{
}
