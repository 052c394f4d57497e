#include "os/tasks.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "os/thread.h"

enum {
    LOOKS = 100, /* a millisecond apart */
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

bool cc_thread_is_inside(uint32_t thread, cc_code_range code, uintptr_t *at)
{
    uintptr_t stack = 0;
    uintptr_t counter = 0;
    *at = 0;
    for (int look = 0; look < LOOKS; look++) {
        thread_state state = look_at(thread, &stack, &counter);
        if (state == BLOCKED)
            *at = is_in(code, counter) ? counter : first_in_stack(code, stack);
        if (state != RUNNING)
            return *at != 0;
        cc_sleep_milliseconds(1);
    }
    return true;
}
