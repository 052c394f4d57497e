#include "os/program.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cc_program_directory(cc_buffer *out)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path)
        return false;
    cc_buffer_append(out, path, (size_t)(strrchr(path, '/') - path));
    free(path);
    return !out->failed;
}

bool cc_enter_any(cc_buffer *directory)
{
    DIR *list = opendir(cc_buffer_text(directory));
    if (!list)
        return false;
    const struct dirent *entry;
    while ((entry = readdir(list)) && entry->d_name[0] == '.')
        continue;
    bool found = entry;
    if (found)
        cc_buffer_printf(directory, "/%s", entry->d_name);
    closedir(list);
    return found && !directory->failed;
}

/* Not getrusage, whose figure includes the program that forked this one. */
uint64_t cc_peak_resident_bytes(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    uint64_t kilobytes = 0;
    for (char line[128]; kilobytes == 0 && fgets(line, sizeof line, status);) {
        if (strncmp(line, key, sizeof key - 1) == 0)
            kilobytes = strtoull(line + sizeof key - 1, NULL, 10);
    }
    (void)fclose(status);
    return kilobytes << 10;
}
