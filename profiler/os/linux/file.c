#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

size_t cc_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

cc_file cc_file_off_standard_streams(cc_file file)
{
    if (file == CC_NO_FILE || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

cc_file cc_file_create(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    file = cc_file_off_standard_streams(file);
    if (file >= 0)
        flock(file, LOCK_EX);
    return file;
}

void cc_file_close(cc_file file)
{
    close(file);
}

bool cc_is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Growing past the limit would end the app with SIGXFSZ. */
static bool may_grow_to(uint64_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

bool cc_file_write(cc_file file, uint64_t offset, const void *head, size_t head_size,
                   const void *rest, size_t size)
{
    if (!may_grow_to(offset + size))
        return false;
    /* Taking the space in one piece spares the file system its bookkeeping for each block. */
    (void)fallocate(file, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
    for (size_t done = 0; done < size;) {
        size_t of_head = done < head_size ? done : head_size, of_rest = done - of_head;
        struct iovec parts[] = {{(char *)head + of_head, head_size - of_head},
                                {(char *)rest + of_rest, size - head_size - of_rest}};
        ssize_t written = pwritev(file, parts, 2, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

void *cc_file_extend(cc_file file, uint64_t offset, size_t size)
{
    if (!may_grow_to(offset + size))
        return NULL;
    /* A store to a mapped page that has no disk space would end it with SIGBUS. */
    do {
        errno = posix_fallocate(file, (off_t)offset, (off_t)size);
    } while (errno == EINTR);
    if (errno != 0)
        return NULL;
    size_t before = offset % cc_page_size();
    char *page = mmap(NULL, before + size, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                      (off_t)(offset - before));
    return page == MAP_FAILED ? NULL : page + before;
}

void cc_unmap(const void *start, size_t size)
{
    size_t before = (uintptr_t)start % cc_page_size();
    if (start)
        munmap((char *)start - before, before + size);
}

/* Wine turns a Windows writer's lock into the other kind. */
static bool is_being_written(int file)
{
    struct flock range = {.l_type = F_RDLCK};
    return (flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
           (fcntl(file, F_GETLK, &range) == 0 && range.l_type != F_UNLCK);
}

static const char *map_for_reading(cc_file_view *view, int file)
{
    view->being_written = is_being_written(file);
    struct stat status;
    if (fstat(file, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "is a directory" : "not a regular file";
    if (status.st_size == 0)
        return NULL;
    void *start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
    if (start == MAP_FAILED)
        return strerror(errno);
    view->bytes = start;
    view->size = (size_t)status.st_size;
    return NULL;
}

void cc_file_view_shed(const cc_file_view *view, const void *start, const void *end)
{
    /* A fault maps the pages round it too, as far as its page table reaches. */
    const uintptr_t reach = (uintptr_t)2 * 1024 * 1024;
    uintptr_t first = (uintptr_t)view->bytes, last = first + view->size;
    if ((uintptr_t)start < first || (uintptr_t)end > last)
        return;
    uintptr_t from = (uintptr_t)start / reach * reach, to = ((uintptr_t)end / reach + 1) * reach;
    from = from > first ? from : first;
    to = to < last ? to : last;
    madvise((void *)(view->bytes + (from - first)), to - from, MADV_DONTNEED);
}

const char *cc_file_view_open(cc_file_view *view, const char *path)
{
    *view = (cc_file_view){0};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return strerror(errno);
    const char *problem = map_for_reading(view, file);
    close(file);
    return problem;
}
