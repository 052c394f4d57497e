#include "layer/inherit/windows/notes_file.h"

#include <string.h>

#include "base/buffer.h"
#include "layer/inherit/birth.h"
#include "os/environment.h"
#include "os/thread.h"
#include "os/windows/appending.h"
#include "os/windows/modules.h"

static const char *prefix;
static cc_file own = CC_NO_FILE, of_any = CC_NO_FILE;
static cc_buffer request;

static cc_file open_notes(pid_t process, bool creates)
{
    cc_buffer path = {0};
    cc_buffer_printf(&path, "%s%u", prefix, (unsigned)process);
    cc_file file = cc_file_open_to_append(cc_buffer_text(&path), creates);
    cc_buffer_free(&path);
    return file;
}

void cc_notes_start(void)
{
    const char *named = cc_variable("CORCHECK_WITNESS");
    prefix = named ? _strdup(named) : NULL; /* it must outlast our destructors */
    of_any = prefix ? open_notes(CC_ANY_PROCESS, false) : CC_NO_FILE;
}

bool cc_notes_are_wanted(void)
{
    return of_any != CC_NO_FILE;
}

bool cc_notes_create(void)
{
    own = open_notes(cc_process_id(), true);
    cc_buffer_printf(&request, "%s%u.call", prefix, (unsigned)cc_process_id());
    return own != CC_NO_FILE;
}

void cc_notes_append(pid_t process, const char *lines, size_t size)
{
    if (process == CC_ANY_PROCESS || process == cc_process_id()) {
        cc_file_append(process ? own : of_any, lines, size);
        return;
    }
    cc_file file = open_notes(process, false);
    cc_file_append(file, lines, size);
    cc_file_close(file);
}

bool cc_is_roll_call_asked(void)
{
    return cc_file_exists(cc_buffer_text(&request));
}

/* All of them if `base` is 0. */
void cc_note_module_at(uintptr_t base)
{
    const cc_module *modules;
    for (size_t i = 0, count = cc_modules(&modules); i < count; i++) {
        if (!modules[i].base || (base && modules[i].base != base))
            continue;
        cc_note_long_text("module", modules[i].path);
        cc_note note = cc_note_of("at");
        cc_note_number(&note, (int64_t)modules[i].base);
        cc_note_number(&note, (int64_t)modules[i].size);
        cc_note_write(&note, cc_process_id());
    }
}

void cc_note_modules(void)
{
    cc_note_module_at(0);
}
