#include "os/scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"

const char *cc_scratch_directory(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

cc_file cc_scratch_create(void)
{
    (void)signal(SIGXFSZ, SIG_IGN); /* so that a limit on the size of files is an error */
    cc_buffer path = {0};
    cc_buffer_printf(&path, "%s/corcheck-XXXXXX", cc_scratch_directory());
    cc_file file = path.failed ? CC_NO_FILE : mkstemp(path.data);
    if (file != CC_NO_FILE)
        unlink(path.data);
    file = cc_file_off_standard_streams(file);
    int cause = errno;
    cc_buffer_free(&path);
    errno = cause;
    return file;
}

bool cc_scratch_write(cc_file file, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t more =
            pwrite(file, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (more < 0)
            return false;
        done += (size_t)more;
    }
    return true;
}

bool cc_scratch_read(cc_file file, uint64_t offset, void *bytes, size_t size)
{
    return pread(file, bytes, size, (off_t)offset) >= 0;
}
