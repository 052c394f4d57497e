// A profiler's Initialize that does all that is legal and looks suspicious. It aborts if the heap
// does not behave as the C library's does.
#include <atomic>
#include <cassert>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <map>
#include <mutex>
#include <signal.h>
#include <stdexcept>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

static const bool has_other_allocator = getenv("OTHER_ALLOCATOR");

template <class T> static T hidden(T value)
{
    volatile T copy = value;
    return copy;
}

static char *block(size_t size)
{
    return hidden(static_cast<char *>(malloc(size)));
}

static bool is_aligned(const void *pointer, size_t alignment)
{
    return reinterpret_cast<uintptr_t>(hidden(pointer)) % alignment == 0;
}

static void strings_of_every_length()
{
    for (size_t length = 0; length < 300; length++) {
        char *text = block(length + 1), *copy = block(length + 1);
        assert(is_aligned(text, 16));
        memset(text, 'x', length);
        text[length] = '\0';
        assert(strlen(hidden(text)) == length && !strchr(text, 'y') && !strstr(text, "xy"));
        assert(strcmp(hidden(strcpy(copy, text)), text) == 0 && strnlen(text, 4096) == length);
        assert(memcmp(text, "another, and longer", hidden(19)) != 0);
        memcpy(text + length + 1, copy + length + 1, hidden(0));
        free(text);
        free(copy);
    }
}

static void sizes_and_alignments()
{
    errno = EDOM;
    char *some = block(13), *none = block(0), *other = block(0), *huge = block(size_t{300} << 20);
    assert(none && none != other);
    assert(has_other_allocator || (some[12] != 0 && huge[100] != 0)); // junk
    memset(some, 1, malloc_usable_size(some));
    huge[(size_t{300} << 20) - 1] = 1;
    for (char *each : {some, none, other, huge, block(size_t{600} << 20)})
        free(hidden(each));
    assert(errno == EDOM);
    assert(!block(hidden(SIZE_MAX - 8)) && errno == ENOMEM &&
           !hidden(calloc(hidden(SIZE_MAX / 2), 4)));

    void *aligned;
    assert(posix_memalign(&aligned, 24, 8) == EINVAL);
    for (size_t alignment = 8; alignment <= 2 << 20; alignment *= 2) {
        assert(posix_memalign(&aligned, alignment, 100) == 0 && is_aligned(aligned, alignment));
        free(hidden(memset(aligned, 1, 100)));
    }
    free(hidden(memset(pvalloc(1), 1, static_cast<size_t>(getpagesize()))));
    struct alignas(128) Line {
        char bytes[128];
    } *lines = hidden(new Line[3]());
    assert(is_aligned(lines, 128));
    delete[] lines;
    delete hidden(new int[4]); // undefined, but harmless
}

static void resizing()
{
    char *text = hidden(strdup("kept"));
    for (size_t size : {5, 4096, 5, 200000, 17}) {
        text = hidden(static_cast<char *>(reallocarray(text, size, 1)));
        assert(strcmp(text, "kept") == 0);
    }
    assert(!realloc(hidden(text), hidden(SIZE_MAX - 8)) && strcmp(text, "kept") == 0);
    free(realloc(text, hidden(0)));
}

// If each step moved the array, some 30 GB would be copied.
static void one_element_at_a_time()
{
    const size_t most = 60000;
    size_t *all = nullptr, moved_bytes = 0;
    for (size_t step = 1; step < 2 * most && !has_other_allocator; step++) {
        size_t count = step <= most ? step : 2 * most - step, size = count * sizeof *all;
        uintptr_t before = reinterpret_cast<uintptr_t>(all);
        all = hidden(static_cast<size_t *>(realloc(all, size)));
        moved_bytes += reinterpret_cast<uintptr_t>(all) == before ? 0 : size;
        assert(malloc_usable_size(all) == size && moved_bytes < size_t{4} << 30);
        if (step <= most)
            all[count - 1] = count;
        assert(all[count - 1] == count && all[count / 2] == count / 2 + 1);
    }
    free(all);
}

static void blocks_of_others()
{
    FILE *file = fopen("/proc/self/maps", "r");
    size_t room = 1;
    char *line = block(room);
    while (getline(&line, &room, file) > 0)
        continue;
    fclose(file);
    free(line);
    assert(asprintf(&line, "%500d", 1) == 500);
    free(line);

    // As managed code has it, with DllImport.
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    auto libcs_malloc = reinterpret_cast<void *(*)(size_t)>(dlsym(libc, "malloc"));
    auto libcs_realloc = reinterpret_cast<void *(*)(void *, size_t)>(dlsym(libc, "realloc"));
    auto libcs_free = reinterpret_cast<void (*)(void *)>(dlsym(libc, "free"));
    if (!has_other_allocator) {
        free(realloc(libcs_malloc(10), 1 << 20));
        libcs_free(libcs_realloc(block(10), 20));
        libcs_free(libcs_malloc(10));
    }
    dlclose(libc);

    int ends[2];
    char *small = block(4);
    assert(pipe(ends) == 0 && write(ends[1], "abcd", 4) == 4);
    assert(read(ends[0], small, hidden(100)) == 4);
    close(ends[0]);
    close(ends[1]);
    free(small);
}

static char *protected_page;

static void own_protection()
{
    size_t page = static_cast<size_t>(getpagesize());
    struct sigaction own = {}, earlier;
    own.sa_handler = [](int) { mprotect(protected_page, 1, PROT_READ | PROT_WRITE); };
    protected_page = static_cast<char *>(valloc(page));
    mprotect(protected_page, page, PROT_NONE);
    sigaction(SIGSEGV, &own, &earlier);
    *static_cast<volatile char *>(protected_page) = 1;
    sigaction(SIGSEGV, &earlier, nullptr);
    if (has_other_allocator)
        return;
    mprotect(protected_page, page, PROT_NONE);
    free(protected_page);
    mprotect(valloc(100), page, PROT_NONE);
}

static void churn(std::atomic<char *> &shared)
{
    for (size_t i = 0; i < 20000; i++) {
        size_t size = i % 3 ? i % 100 : i % 5000;
        char *zeros = hidden(static_cast<char *>(calloc(size + 1, 1)));
        assert(zeros[0] == 0 && zeros[size] == 0);
        free(shared.exchange(static_cast<char *>(memset(zeros, 1, size + 1))));
    }
}

static void threads_and_children()
{
    std::atomic<char *> shared{nullptr};
    std::thread one(churn, std::ref(shared)), other([&] {
        thread_local std::string name(100, 'x');
        churn(shared);
    });
    char *inherited = hidden(strdup("inherited"));
    pid_t child = fork();
    if (child == 0) {
        free(realloc(inherited, 100));
        _exit(0);
    }
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0 && inherited[0] == 'i');
    one.join();
    other.join();
    free(shared);
    free(inherited);
}

static std::map<int, std::string> &singleton()
{
    static std::map<int, std::string> names;
    return names;
}

static std::string global(100, 'x');
static int beside_global;
static std::mutex trivial;

static void statics()
{
    static auto &never_destroyed = *new std::string(100, 'x');
    struct Late {
        ~Late()
        {
            std::lock_guard<std::mutex> held(trivial);
            beside_global += static_cast<int>(strlen(never_destroyed.c_str()));
        }
    };
    static Late after_singleton;
    singleton()[1] = global;
    atexit([] { singleton()[2] = global; });
    try {
        throw std::runtime_error(global);
    } catch (const std::exception &) {
    }
}

extern "C" int elsewhere()
{
    for (auto deed :
         {strings_of_every_length, sizes_and_alignments, resizing, one_element_at_a_time,
          blocks_of_others, own_protection, threads_and_children, statics})
        deed();
    return 0;
}
