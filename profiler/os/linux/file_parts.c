/* What a process needs of files only when a profiler comes or goes. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "os/file.h"

typedef struct part {
    uintptr_t start, end;
    char file[48]; /* its device and inode */
} part;

/* The kernel's line is "START-END ACCESS OFFSET DEVICE INODE PATH". */
static bool read_shared_part(const char *line, part *found)
{
    char *rest;
    char access[8], device[16], inode[24];
    found->start = strtoull(line, &rest, 16);
    found->end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
    if (sscanf(rest, "%7s %*s %15s %23s", access, device, inode) != 3 || !strchr(access, 's'))
        return false;
    (void)snprintf(found->file, sizeof found->file, "%s %s", device, inode);
    return true;
}

void cc_unmap_file(const void *start)
{
    cc_buffer parts = {0};
    part known = {0};
    part each;
    char *line = NULL;
    size_t room = 0;
    FILE *list = fopen("/proc/self/maps", "re");
    while (list && getline(&line, &room, list) > 0) {
        if (!read_shared_part(line, &each))
            continue;
        cc_buffer_append(&parts, &each, sizeof each);
        if ((uintptr_t)start >= each.start && (uintptr_t)start < each.end)
            known = each;
    }
    free(line);
    if (list)
        (void)fclose(list);
    for (size_t i = 0; i < CC_COUNT(&parts, part); i++) {
        each = CC_ITEMS(&parts, part)[i];
        if (strcmp(each.file, known.file) == 0)
            cc_unmap((const void *)each.start, each.end - each.start);
    }
    cc_buffer_free(&parts);
}

void cc_file_append_line(const char *path, const char *line)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return;
    (void)dprintf(file, "%s\n", line);
    close(file);
}
