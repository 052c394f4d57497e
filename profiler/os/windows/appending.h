/* Files that several processes add lines to. */
#pragma once

#include "os/file.h"

bool cc_file_exists(const char *path);
cc_file cc_file_open_to_append(const char *path, bool creates);
/* These use no heap, whose lock a stopped or crashed thread may hold. */
void cc_file_append(cc_file file, const char *text, size_t size);
bool cc_file_has_content(cc_file file);
