#include "repro/notes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "os/environment.h"
#include "os/file.h"
#include "os/thread.h"

/* Opened for each note, so that the app never sees a descriptor of ours. */
static char path[4096];

bool notes_open(void)
{
    const char *named = cc_variable("CORCHECK_NOTES");
    return named && (size_t)snprintf(path, sizeof path, "%s", named) < sizeof path;
}

void notes_add(const char *kind, uint64_t first, uint64_t second)
{
    int saved_errno = errno;
    char line[96];
    (void)snprintf(line, sizeof line, "%" PRIu32 " %s %" PRIu64 " %" PRIu64, cc_process_id(), kind,
                   first, second);
    cc_file_append_line(path, line);
    errno = saved_errno;
}
