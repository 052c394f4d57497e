#include "os/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

enum {
    MOST_EARLY = 256
};

static int flags_of(int file)
{
    int saved_errno = errno;
    int flags = fcntl(file, F_GETFD);
    errno = saved_errno;
    return flags;
}

bool cc_is_descriptor_open(int file)
{
    return flags_of(file) >= 0;
}

uint64_t cc_descriptor_identity(int file)
{
    int saved_errno = errno;
    struct stat status;
    bool is_open = fstat(file, &status) == 0;
    errno = saved_errno;
    return is_open ? cc_mix(cc_mix(0, status.st_dev), status.st_ino) | 1 : 0;
}

int cc_standard_stream_of(int file)
{
    return file >= 0 && file <= STDERR_FILENO ? file : -1;
}

/* One that closes on exec cannot have been inherited. */
void cc_each_early_descriptor(void (*visit)(int file))
{
    for (int file = 0; file < MOST_EARLY; file++) {
        int flags = flags_of(file);
        if (flags >= 0 && (file <= STDERR_FILENO || flags & FD_CLOEXEC))
            visit(file);
    }
}

uint64_t cc_descriptors_allowed(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}
