// A profiler's Initialize with one heap bug in each function. test_mem.py says what each must draw.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <malloc.h>
#include <map>
#include <mutex>
#include <signal.h>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#define CASE extern "C" __attribute__((noinline)) void

static volatile long sink;

template <class T> static T *hidden(T *pointer)
{
    T *volatile copy = pointer;
    return copy;
}

static size_t hidden(size_t number)
{
    volatile size_t copy = number;
    return copy;
}

#define BLOCK(size) hidden(static_cast<char *>(malloc(size)))
#define AT(block, index) static_cast<volatile char *>(block)[index]

CASE write_into_guard()
{
    char *b = BLOCK(32);
    AT(b, 32) = 1;
    free(b);
}
CASE read_into_guard()
{
    char *b = BLOCK(32);
    sink = AT(b, 32);
    free(b);
}
CASE write_into_padding()
{
    char *b = BLOCK(13);
    AT(b, 13) = 0;
    free(b);
}
CASE overrun_and_never_free()
{
    AT(BLOCK(13), 13) = 0;
}
CASE write_to_empty_block()
{
    char *b = BLOCK(0);
    AT(b, 0) = 0;
    free(b);
}
CASE overrun_huge_block()
{
    char *b = BLOCK(8 << 20);
    AT(b, 8 << 20) = 0;
    free(b);
}
CASE overrun_aligned_block()
{
    auto b = hidden((char *)aligned_alloc(256, 256));
    sink = AT(b, 256);
    free(b);
}
CASE overrun_from_libc()
{
    char *b = hidden(strdup("abc"));
    AT(b, 4) = 1;
    free(b);
}
CASE overrun_after_shrinking()
{
    auto b = hidden((char *)realloc(BLOCK(64), 16));
    sink = AT(b, 16);
    free(b);
}
CASE overrun_new_array()
{
    int *b = hidden(new int[4]);
    sink = static_cast<volatile int *>(b)[4];
    delete[] b;
}
CASE copy_one_too_many()
{
    static char to[32];
    char *b = BLOCK(13);
    memcpy(hidden(to), b, hidden(14));
    free(b);
}
CASE measure_unterminated()
{
    char *b = BLOCK(5);
    memset(b, 'x', 5);
    sink = strlen(hidden(b));
    free(b);
}
CASE print_too_much()
{
    char *b = BLOCK(16);
    snprintf(b, hidden(64), "%30ld", sink);
    free(b);
}
CASE write_before_start()
{
    char *b = BLOCK(24);
    AT(b, -1) = 0;
    free(b);
}

CASE read_before_start()
{
    for (size_t i = 0; i < hidden(2); i++) {
        char *b = BLOCK(24);
        sink = AT(b, -1);
        free(b);
    }
}

CASE read_before_growing_names()
{
    for (size_t size = 20; size < hidden(64); size += 15) {
        char *b = BLOCK(size);
        sink = AT(b, -1);
        free(b);
    }
}

CASE overrun_by_varying_amounts()
{
    for (size_t size = 13; size < hidden(40); size++) {
        char *b = BLOCK(size);
        AT(b, size) = 0;
        free(b);
    }
}

CASE read_far_past_end()
{
    char *b = BLOCK(64);
    for (size_t i = 0; i < hidden(1 << 20); i++)
        sink = AT(b, i);
}

CASE kernel_writes_past_end()
{
    char *b = BLOCK(16);
    int file = open("/dev/zero", O_RDONLY);
    if (read(file, b, hidden(100)) != 100)
        abort();
    close(file);
    free(b);
}

CASE kernel_reads_freed()
{
    char *b = BLOCK(16);
    int file = open("/dev/null", O_WRONLY);
    free(hidden(b));
    sink = write(file, b, 16);
    close(file);
}

CASE read_freed()
{
    char *b = BLOCK(16);
    AT(b, 3) = 42;
    free(hidden(b));
    if (AT(b, 3) != 42) // the layer brings the contents back
        abort();
}

CASE write_freed()
{
    char *b = BLOCK(16);
    free(hidden(b));
    AT(b, 0) = 1;
}
CASE use_after_realloc()
{
    char *b = BLOCK(16);
    free(realloc(hidden(b), 17));
    sink = AT(b, 0);
}

CASE use_after_growth()
{
    std::vector<char> bytes(4);
    char *first = hidden(bytes.data());
    bytes.resize(100);
    sink = AT(first, 0);
}

CASE free_twice()
{
    char *b = BLOCK(16);
    free(hidden(b));
    free(b);
}
CASE realloc_freed()
{
    char *b = BLOCK(16);
    free(hidden(b));
    free(realloc(b, 32));
}
CASE free_middle()
{
    free(hidden(BLOCK(32) + 16));
}
CASE free_local()
{
    alignas(16) char local[16];
    free(hidden(local));
}
CASE free_static()
{
    static char global[16];
    free(hidden(global));
}
CASE free_unset_pointer()
{
    free(*reinterpret_cast<void *volatile *>(BLOCK(8)));
}

extern "C" int __cxa_atexit(void (*destroy)(void *), void *object, void *library);

CASE __attribute__((optimize("O2"))) free_again_at_exit(void *owner)
{
    free(*static_cast<char **>(owner));
}

CASE free_before_destructor()
{
    static char *owner = BLOCK(16);
    __cxa_atexit(free_again_at_exit, &owner, nullptr);
    free(hidden(owner));
}

struct Counted {
    ~Counted()
    {
        sink = 0;
    }
};

CASE delete_array_as_one()
{
    delete hidden(new Counted[3]);
}

CASE overrun_with_signals_blocked()
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    sink = AT(BLOCK(16), 16);
}

CASE overrun_under_crash_handler()
{
    struct sigaction own = {}, earlier;
    own.sa_handler = [](int) { _exit(70); };
    sigaction(SIGSEGV, &own, &earlier);
    sink = AT(BLOCK(16), 16);
    sigaction(SIGSEGV, &earlier, nullptr);
}

// So many stay live that the last ones go unguarded, however slow the machine is.
static std::vector<char *> crowd;

CASE fill_crowd()
{
    crowd.resize(40000);
    for (char *&each : crowd)
        each = static_cast<char *>(calloc(1, 32));
}

CASE overrun_several_unguarded()
{
    for (size_t i = 0; i < hidden(250); i++)
        AT(crowd[39000], i) = 1;
    for (size_t i = 39005; i >= 39000; i--)
        free(crowd[i]);
}

CASE write_freed_unguarded()
{
    char *b = nullptr;
    for (size_t i = 0; i < hidden(10); i++)
        free(hidden(b = BLOCK(40)));
    AT(b, 9) ^= 1;
}

CASE follow_freed_unguarded()
{
    free(hidden(crowd[39100]));
    sink = **reinterpret_cast<volatile long *volatile *>(crowd[39100]);
}

CASE copy_freed_unguarded()
{
    static char to[8];
    free(hidden(crowd[39200]));
    memcpy(hidden(to), crowd[39200], hidden(8));
}
CASE first_block_after_crowd()
{
    char *b = BLOCK(16);
    free(hidden(b));
    sink = AT(b, 0);
}

CASE long_name_after_crowd()
{
    for (size_t i = 0; i < hidden(1000); i++) {
        size_t size = i == 900 ? 512 : 16;
        char *b = BLOCK(size);
        sink = AT(b, i == 900 ? size : 0);
        free(b);
    }
}

struct Tally {
    volatile int count = 0;
    ~Tally()
    {
        sink = count;
    }
};

struct Guarded {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    ~Guarded()
    {
        sink = 0;
    }
};

CASE look_up_destroyed_map()
{
    static std::map<int, int> ids{{1, 2}, {3, 4}, {5, 6}};
    sink = ids.begin()->second + ids.rbegin()->second;
}
CASE count_in_destroyed_object()
{
    static Tally tally;
    tally.count++;
}
CASE lock_destroyed_object()
{
    static Guarded it;
    pthread_mutex_lock(&it.lock);
    pthread_mutex_unlock(&it.lock);
}

static void use_statics()
{
    look_up_destroyed_map();
    count_in_destroyed_object();
    lock_destroyed_object();
}

extern "C" int elsewhere()
{
    for (auto bug : {write_into_guard,
                     read_into_guard,
                     write_into_padding,
                     overrun_and_never_free,
                     write_to_empty_block,
                     overrun_huge_block,
                     overrun_aligned_block,
                     overrun_from_libc,
                     overrun_after_shrinking,
                     overrun_new_array,
                     copy_one_too_many,
                     measure_unterminated,
                     print_too_much,
                     write_before_start,
                     read_before_start,
                     read_before_growing_names,
                     overrun_by_varying_amounts,
                     kernel_writes_past_end,
                     kernel_reads_freed,
                     read_freed,
                     write_freed,
                     use_after_realloc,
                     use_after_growth,
                     free_twice,
                     free_before_destructor,
                     realloc_freed,
                     free_middle,
                     free_local,
                     free_static,
                     free_unset_pointer,
                     delete_array_as_one,
                     overrun_under_crash_handler,
                     read_far_past_end})
        bug();
    std::thread(overrun_with_signals_blocked).join();
    atexit(use_statics);
    use_statics();
    for (auto bug :
         {fill_crowd, overrun_several_unguarded, write_freed_unguarded, follow_freed_unguarded,
          copy_freed_unguarded, first_block_after_crowd, long_name_after_crowd})
        bug();
    return 0;
}
