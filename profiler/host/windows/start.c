/* corcheck-start PROGRAM ARGUMENTS...
 *
 * Runs a program that is not ours with the witness in it, and ends with that program's exit code.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "os/environment.h"
#include "os/hosting.h"
#include "os/windows/process/offspring.h"
#include "os/windows/process/outset.h"

enum {
    NO_SUCH_FILE = 2, /* and the error after it is for a folder */
    FAILED_TO_START = 126,
    NOT_FOUND = 127,
};

int main(int count, const char **words)
{
    const char *name = cc_variable(CC_STARTED_AS);
    cc_admit_witness();
    if (name) /* the witness has taken it, but the program stands for this process */
        cc_set_variable(CC_STARTED_AS, name);
    uint32_t code;
    bool is_of_script = name && strcmp(name, "0") != 0; /* which can signal only this process */
    if (cc_run_rest_of_command(is_of_script, &code))
        return (int)code;
    int error = errno;
    bool is_missing = error == NO_SUCH_FILE || error == NO_SUCH_FILE + 1;
    words = cc_arguments(&count, words);
    (void)fprintf(stderr, "corcheck: cannot run %s: %sCreateProcess failed with error %d\n",
                  words && count > 1 ? words[1] : "nothing", is_missing ? "not found; " : "",
                  error);
    return is_missing ? NOT_FOUND : FAILED_TO_START;
}
