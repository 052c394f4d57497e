/* Stands in for the app of a launcher that is a Windows program.
 *
 * In its own directory it writes its variables to `variables`, which it keeps open, and makes
 * `ready`. It then waits until there is a `release`. system/launchers/windows.py is the other side.
 */
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/program.h"
#include "os/thread.h"
#include "os/windows/process/outset.h"

enum {
    LOOK_MILLISECONDS = 20
};

static cc_buffer variables;

static void add_variable(const char *variable)
{
    cc_buffer_append(&variables, variable, strlen(variable) + 1);
}

static const char *beside_us(cc_buffer *room, const char *name)
{
    if (!cc_program_directory(room))
        exit(EXIT_FAILURE);
    cc_buffer_printf(room, "\\%s", name);
    return cc_buffer_text(room);
}

int main(void)
{
    static cc_buffer listing, ready, release;
    cc_each_variable(add_variable);
    cc_file file = cc_file_create(beside_us(&listing, "variables"));
    if (file == CC_NO_FILE || variables.failed ||
        !cc_file_write(file, 0, variables.data, 0, variables.data, variables.size))
        return EXIT_FAILURE;
    cc_file_append_line(beside_us(&ready, "ready"), "");
    for (const char *path = beside_us(&release, "release"); !cc_is_same_file(path, path);)
        cc_sleep_milliseconds(LOOK_MILLISECONDS);
    return EXIT_SUCCESS;
}
