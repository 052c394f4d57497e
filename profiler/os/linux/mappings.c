#include "os/mappings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A line is "START-END ACCESS OFFSET DEVICE INODE NAME". */
static cc_mapping parse(char *line)
{
    const int columns_before_name = 4;
    char *at;
    cc_mapping mapping = {.start = strtoull(line, &at, 16)};
    mapping.size = strtoull(at + (*at == '-'), &at, 16) - mapping.start;
    mapping.accessible = strncmp(at, " ---", 4) != 0;
    for (int column = 0; column < columns_before_name; column++) {
        at += strspn(at, " ");
        at += strcspn(at, " \n");
    }
    at[strcspn(at, "\n")] = '\0';
    mapping.name = at + strspn(at, " ");
    return mapping;
}

bool cc_each_mapping(void (*visit)(void *context, const cc_mapping *mapping), void *context)
{
    FILE *file = fopen("/proc/self/maps", "re");
    if (!file)
        return false;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        cc_mapping mapping = parse(line);
        visit(context, &mapping);
    }
    bool whole = feof(file);
    free(line);
    (void)fclose(file);
    return whole;
}
