#include "layer/inherit/notes_windows.h"

#include <string.h>

#include "base/buffer.h"
#include "os/environment.h"
#include "os/thread.h"
#include "os/windows/appending.h"

static const char *prefix;
static cc_file own = CC_NO_FILE, of_any = CC_NO_FILE, request = CC_NO_FILE;

static cc_file open_notes(pid_t process, const char *suffix, bool creates)
{
    cc_buffer path = {0};
    cc_buffer_printf(&path, "%s%u%s", prefix, (unsigned)process, suffix);
    cc_file file = cc_file_open_to_append(cc_buffer_text(&path), creates);
    cc_buffer_free(&path);
    return file;
}

void cc_notes_start(void)
{
    const char *named = cc_variable("CORCHECK_WITNESS");
    prefix = named ? _strdup(named) : NULL; /* it must outlast our destructors */
    of_any = prefix ? open_notes(CC_ANY_PROCESS, "", false) : CC_NO_FILE;
}

bool cc_notes_are_wanted(void)
{
    return of_any != CC_NO_FILE;
}

bool cc_notes_create(void)
{
    own = open_notes(cc_process_id(), "", true);
    request = open_notes(cc_process_id(), ".call", true);
    return own != CC_NO_FILE;
}

void cc_notes_append(pid_t process, const char *lines, size_t size)
{
    if (process == CC_ANY_PROCESS || process == cc_process_id()) {
        cc_file_append(process ? own : of_any, lines, size);
        return;
    }
    cc_file file = open_notes(process, "", false);
    cc_file_append(file, lines, size);
    cc_file_close(file);
}

bool cc_is_roll_call_asked(void)
{
    return cc_file_has_content(request);
}
