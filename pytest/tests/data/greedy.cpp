/* A C++ subject that meets a shortage in each of the usual ways, one to a function.
 * greedy.c is its COM side. */
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <new>
#include <string>
#include <thread>

#define WAY extern "C" __attribute__((noinline)) void

static void *volatile kept;

WAY lets_bad_alloc_escape()
{
    kept = new char[100];
    delete[] static_cast<char *>(kept);
}

WAY catches_bad_alloc()
try {
    kept = new char[100];
    delete[] static_cast<char *>(kept);
} catch (const std::bad_alloc &) {
}

WAY terminates() noexcept
{
    kept = new char[100]; // NOLINT(bugprone-unhandled-exception-at-new)
    delete[] static_cast<char *>(kept);
}

WAY asserts()
{
    kept = calloc(1, 100);
    assert(kept);
    free(kept);
}

WAY exits()
{
    kept = malloc(100);
    if (!kept)
        exit(EXIT_FAILURE);
    free(kept);
}

WAY trusts_strdup()
{
    char *volatile copy = strdup("name");
    *copy = 'N';
    free(copy);
}

WAY trusts_nothrow()
{
    char *volatile name = new (std::nothrow) char[100];
    *name = 'N';
    delete[] name;
}

WAY frees_twice()
{
    void *volatile first = malloc(100);
    if (!first)
        return;
    kept = realloc(nullptr, 5000);
    if (!kept)
        free(first);
    free(first); // NOLINT(clang-analyzer-unix.Malloc): this is the bug
    free(kept);
}

/* The C library allocates to note the destructor, and does not survive a failure. */
WAY has_a_thread_local()
{
    static thread_local std::string name;
    kept = &name;
}

WAY tests_its_stream()
try {
    std::filebuf log;
    log.pubsetbuf(nullptr, 0);
    if (log.open("/dev/null", std::ios::out))
        log.sputc('x');
} catch (const std::bad_alloc &) {
}

WAY trusts_its_thread()
{
    std::thread([] {}).join();
}

WAY meet_every_shortage()
{
    lets_bad_alloc_escape();
    catches_bad_alloc();
    terminates();
    asserts();
    exits();
    trusts_strdup();
    trusts_nothrow();
    frees_twice();
    has_a_thread_local();
    tests_its_stream();
    trusts_its_thread();
}
