/* Every way to open a descriptor, and to close one. */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hoarder.h"

enum {
    EVENTS_PER_LEAK = 8,
    HIGH_NUMBER = 200,
    ALL_NUMBERS = 256
};

/* There are 15 calls here that open. */
void open_every_way(bool closes)
{
    static unsigned calls;
    if (!closes && calls++ % EVENTS_PER_LEAK != 0)
        return;
    sigset_t none;
    sigemptyset(&none);
    int ends[4];
    if (pipe2(ends, O_CLOEXEC) != 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends + 2) != 0)
        abort();
    const int files[] = {
        ends[0],
        ends[1],
        ends[2],
        ends[3],
        open("/dev/null", O_RDONLY),
        openat(AT_FDCWD, "/dev/null", O_RDONLY),
        (int)syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY),
        socket(AF_UNIX, SOCK_DGRAM, 0),
        dup(ends[0]),
        fcntl(ends[0], F_DUPFD_CLOEXEC, 0),
        eventfd(0, 0),
        epoll_create1(0),
        timerfd_create(CLOCK_MONOTONIC, 0),
        signalfd(-1, &none, 0),
        memfd_create("hoard", 0),
    };
    FILE *stream = fopen("/dev/null", "r");
    DIR *directory = opendir("/");
    if (!closes || !stream || !directory)
        return; // NOLINT(clang-analyzer-unix.*): the leak is the point
    (void)fclose(stream);
    closedir(directory);
    dup2(files[1], files[0]);
    syscall(SYS_close, files[0]);
#ifdef CC_MUSL
    syscall(SYS_close_range, files[1], files[1], 0);
#else
    close_range((unsigned)files[1], (unsigned)files[1], 0);
#endif
    for (size_t i = 2; i < sizeof files / sizeof *files; i++)
        close(files[i]);
}

/* As on a thread of one of the system's libraries, no frame of the profiler's is on the stack. */
static void close_what_a_library_opened(void)
{
    pthread_t opener;
    void *directory;
    if (pthread_create(&opener, NULL, (void *(*)(void *))(uintptr_t)opendir, "/") != 0 ||
        pthread_join(opener, &directory) != 0 || !directory)
        abort();
    closedir(directory);
}

void close_in_odd_ways(void)
{
    close_what_a_library_opened();
    close(-1);
    close(HIGH_NUMBER); /* in case it is open */
    close(inotify_init1(0));
    open_every_way(true);

    int saved = dup(STDERR_FILENO), log = open("/dev/null", O_WRONLY);
    dup2(log, STDERR_FILENO);
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(dup2(log, HIGH_NUMBER));
    close(log);

    /* It has the number of the last, and comes by a way that the layer does not see. */
    close(posix_openpt(O_RDONLY | O_NOCTTY));

    pid_t child = fork();
    for (int file = 0; child == 0 && file < ALL_NUMBERS; file++)
        close(file);
    if (child == 0)
        _exit(fcntl(STDIN_FILENO, F_GETFD) >= 0);
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
}
