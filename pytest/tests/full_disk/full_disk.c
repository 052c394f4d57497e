/* Preloaded, makes the directory $FULL_DIRECTORY behave as a disk does that is nearly full: no file
 * in it may grow past $FULL_AT bytes. With $FULL_UNMAPPABLE, none can be mapped for writing. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool is_on_disk(const char *path)
{
    const char *directory = getenv("FULL_DIRECTORY");
    return directory && strncmp(path, directory, strlen(directory)) == 0;
}

static bool is_open_on_disk(int file)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && is_on_disk(path);
}

static bool overflows(int file, off_t end)
{
    const char *size = getenv("FULL_AT");
    bool full = size && end > atol(size) && is_open_on_disk(file);
    if (full)
        errno = ENOSPC;
    return full;
}

int posix_fallocate(int file, off_t offset, off_t size)
{
    return overflows(file, offset + size) ? ENOSPC : REAL(posix_fallocate)(file, offset, size);
}

int posix_fallocate64(int file, off64_t offset, off64_t size)
{
    return posix_fallocate(file, offset, size);
}

ssize_t write(int file, const void *bytes, size_t size)
{
    off_t end = lseek(file, 0, SEEK_CUR) + (off_t)size;
    return overflows(file, end) ? -1 : REAL(write)(file, bytes, size);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    return overflows(file, offset + (off_t)size) ? -1 : REAL(pwrite)(file, bytes, size, offset);
}

ssize_t pwritev(int file, const struct iovec *parts, int count, off_t offset)
{
    off_t end = offset;
    for (int i = 0; i < count; i++)
        end += (off_t)parts[i].iov_len;
    return overflows(file, end) ? -1 : REAL(pwritev)(file, parts, count, offset);
}

void *mmap(void *start, size_t size, int access, int flags, int file, off_t offset)
{
    if ((access & PROT_WRITE) && getenv("FULL_UNMAPPABLE") && is_open_on_disk(file)) {
        errno = ENODEV;
        return MAP_FAILED;
    }
    return REAL(mmap)(start, size, access, flags, file, offset);
}
