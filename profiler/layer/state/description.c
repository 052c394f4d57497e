/* Tells `corcheck doctor` what no trace holds, in the file that CORCHECK_DESCRIPTION names. */
#include <stdio.h>

#include "layer/core/part.h"
#include "layer/core/profiler.h"
#include "os/environment.h"
#include "os/file.h"

static void describe_subject(cc_call *initialize)
{
    (void)initialize;
    const char *path = cc_variable("CORCHECK_DESCRIPTION");
    if (!path)
        return;
    char line[40];
    (void)snprintf(line, sizeof line, "callback-version %zu", cc_subject_version());
    cc_file_append_line(path, line);
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, describe_subject, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
