/* corcheck_witness.dll, which does on Windows what linux/library.c describes. Our dotnet.exe loads
 * it, corcheck-start.exe does so for any other program, and each process hands it to its children.
 */
#include <string.h>

#include "base/pattern.h"
#include "layer/inherit/birth.h"
#include "layer/inherit/notes_windows.h"
#include "layer/inherit/windows/death.h"
#include "layer/inherit/windows/roll_call.h"
#include "layer/inherit/windows/stack.h"
#include "os/environment.h"
#include "os/hosting.h"
#include "os/windows/appending.h"
#include "os/windows/loading/modules.h"
#include "os/windows/process/offspring.h"
#include "os/windows/process/outset.h"

static const char *started_as;

static void make_round(void)
{
    cc_death_look_around();
    cc_roll_call_if_asked();
}

static void watch_this_process(const char *runtime)
{
    static bool is_watched;
    if (is_watched || !cc_notes_create())
        return;
    is_watched = true;
    int count = 0;
    const char **words = cc_arguments(&count, NULL);
    for (int i = 0; words && i < count; i++)
        cc_birth_add_word(words[i], cc_file_exists(words[i]));
    cc_birth_note_command(0);
    cc_note_long_text("runtime", runtime);
    cc_each_variable(cc_birth_note_variable);
    cc_portray_this_process();
    if (started_as)
        cc_note_fact("host", started_as);
    cc_deputy_start(make_round);
}

static void see_modules(void)
{
    cc_stay_first_handler();
    const cc_module *modules;
    for (size_t i = 1, count = cc_modules(&modules); i < count; i++) {
        if (!modules[i].base)
            continue;
        if (cc_is_foreign_library(modules[i].path))
            cc_watch_library(modules[i].base);
        else if (_stricmp(cc_file_name(modules[i].path), "coreclr.dll") == 0)
            watch_this_process(modules[i].path);
    }
}

__attribute__((constructor)) static void start(void)
{
    cc_redirect_profiler_path(cc_variable("CORCHECK_SUBJECT"), cc_variable("CORCHECK_LAYER"));
    cc_notes_start();
    started_as = cc_variable(CC_STARTED_AS);
    cc_remove_variable(CC_STARTED_AS);
    if (!cc_notes_are_wanted() || !cc_death_watch(started_as))
        return;
    cc_pass_library_to_children();
    cc_on_module_change(see_modules);
    const cc_module *program;
    if (cc_modules(&program) > 0 && cc_program_is_runtime())
        watch_this_process(program->path);
    see_modules();
}
