#include "base/pattern.h"

#include <string.h>

#include "base/unicode.h"

static bool matches(const char *pattern, const char *pattern_end, const char *name)
{
    const char *name_end = name + strlen(name);
    /* Only the latest star ever needs another try, so no pattern takes exponential time. */
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (name < name_end) {
        bool more = pattern < pattern_end;
        if (more && *pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (more && *pattern == '?') {
            pattern++;
            cc_utf8_next(&name, name_end);
        } else if (more && *pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            cc_utf8_next(&star_end, name_end);
            pattern = after_star;
            name = star_end;
        } else {
            return false;
        }
    }
    while (pattern < pattern_end && *pattern == '*')
        pattern++;
    return pattern == pattern_end;
}

bool cc_patterns_match(const char *patterns, const char *name)
{
    while (patterns && *patterns) {
        const char *end = patterns + strcspn(patterns, "\n");
        if (matches(patterns, end, name))
            return true;
        patterns = *end ? end + 1 : end;
    }
    return false;
}

bool cc_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *cc_windows_file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !strchr("\\/:", name[-1]))
        name--;
    return name;
}

const char *cc_file_name(const char *path)
{
    if (*path && (cc_starts_with(path + 1, ":\\") || cc_starts_with(path, "\\\\")))
        return cc_windows_file_name(path);
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
