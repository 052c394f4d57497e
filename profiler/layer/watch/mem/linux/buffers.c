#include "layer/watch/mem/linux/buffers.h"

#include "layer/watch/intercept.h"
#include "layer/watch/mem/accesses.h"

static cc_libc_pthread_mutex_lock *next_mutex_lock;

static int check_mutex_lock(pthread_mutex_t *mutex)
{
    cc_before_output(mutex, 1, "pthread_mutex_lock()");
    return next_mutex_lock(mutex);
}

static ssize_t after_input(void *to, size_t size, ssize_t result, const char *function)
{
    /* With MSG_TRUNC, the result may be more than was stored. */
    if (result > 0)
        cc_after_input(to, (size_t)result < size ? (size_t)result : size, function);
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CHECK_INPUT(name, parameters, arguments)                                                   \
    static cc_libc_##name *next_##name;                                                            \
    static ssize_t check_##name parameters                                                         \
    {                                                                                              \
        size = cc_before_input(to, size, #name "()");                                              \
        return after_input(to, size, next_##name arguments, #name "()");                           \
    }
#define CHECK_OUTPUT(name, parameters, arguments)                                                  \
    static cc_libc_##name *next_##name;                                                            \
    static ssize_t check_##name parameters                                                         \
    {                                                                                              \
        size = cc_before_output(from, size, #name "()");                                           \
        return next_##name arguments;                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
CHECK_INPUT(read, (int file, void *to, size_t size), (file, to, size))
CHECK_INPUT(pread, (int file, void *to, size_t size, off_t at), (file, to, size, at))
CHECK_INPUT(pread64, (int file, void *to, size_t size, off_t at), (file, to, size, at))
CHECK_INPUT(recv, (int file, void *to, size_t size, int flags), (file, to, size, flags))
CHECK_OUTPUT(write, (int file, const void *from, size_t size), (file, from, size))
CHECK_OUTPUT(pwrite, (int file, const void *from, size_t size, off_t at), (file, from, size, at))
CHECK_OUTPUT(pwrite64, (int file, const void *from, size_t size, off_t at), (file, from, size, at))
CHECK_OUTPUT(send, (int file, const void *from, size_t size, int flags), (file, from, size, flags))

static cc_libc_fread *next_fread;
static cc_libc_fwrite *next_fwrite;
static cc_libc_open *next_open, *next_open64;
static cc_libc_fopen *next_fopen, *next_fopen64;

static size_t check_fread(void *to, size_t size, size_t count, FILE *file)
{
    size_t allowed = cc_before_input(to, size * count, "fread()");
    size_t items = next_fread(to, size, allowed < size * count ? allowed / size : count, file);
    cc_after_input(to, items * size, "fread()");
    return items;
}

static size_t check_fwrite(const void *from, size_t size, size_t count, FILE *file)
{
    size_t allowed = cc_before_output(from, size * count, "fwrite()");
    return next_fwrite(from, size, allowed < size * count ? allowed / size : count, file);
}

static int check_open(const char *path, int flags, mode_t mode)
{
    return next_open(cc_checked_text(path, "open()"), flags, mode);
}

static int check_open64(const char *path, int flags, mode_t mode)
{
    return next_open64(cc_checked_text(path, "open()"), flags, mode);
}

static FILE *check_fopen(const char *path, const char *mode)
{
    return next_fopen(cc_checked_text(path, "fopen()"), mode);
}

static FILE *check_fopen64(const char *path, const char *mode)
{
    return next_fopen64(cc_checked_text(path, "fopen()"), mode);
}

void cc_buffers_start(void)
{
#define CHECK(name) CC_INTERCEPT(name, CC_ANYONE_CHECK, check_##name, &next_##name)
    CHECK(read), CHECK(pread), CHECK(pread64), CHECK(recv), CHECK(fread);
    CHECK(write), CHECK(pwrite), CHECK(pwrite64), CHECK(send), CHECK(fwrite);
    CHECK(open), CHECK(open64), CHECK(fopen), CHECK(fopen64);
    CC_INTERCEPT(pthread_mutex_lock, CC_ANYONE_CHECK, check_mutex_lock, &next_mutex_lock);
}
