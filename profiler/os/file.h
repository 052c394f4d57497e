/* Files as memory. On failure these functions leave the cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int cc_file;
#define CC_NO_FILE (-1)

#ifdef _WIN32
#define CC_NULL_DEVICE "NUL"
#else
#define CC_NULL_DEVICE "/dev/null"
#endif

size_t cc_page_size(void);

/* Creates a file that must not exist yet, and marks it as being written until it is closed. */
cc_file cc_file_create(const char *path);
void cc_file_close(cc_file file);
/* Moves a new file off descriptors 0 to 2. A program that was started with one of those closed
 * would otherwise print into the file. */
cc_file cc_file_off_standard_streams(cc_file file);

/* Gives the range disk space, then maps it so that what is stored there reaches the file even if
 * the process is killed. Returns null on failure. */
void *cc_file_extend(cc_file file, uint64_t offset, size_t size);
/* Writes `head` and then `rest`, `size` bytes in all. Some may have been written if it fails. */
bool cc_file_write(cc_file file, uint64_t offset, const void *head, size_t head_size,
                   const void *rest, size_t size);
void cc_unmap(const void *start, size_t size);
/* Unmaps every part of the file of which `start` is one. */
void cc_unmap_file(const void *start);

/* False if either is not there. */
bool cc_is_same_file(const char *path, const char *other);

/* Adds a line to a file, which it creates if need be. */
void cc_file_append_line(const char *path, const char *line);

typedef struct cc_file_view {
    const uint8_t *bytes; /* null for an empty file */
    size_t size;
    bool being_written;
} cc_file_view;

/* Maps a whole regular file for reading. Returns null, or why it cannot. */
const char *cc_file_view_open(cc_file_view *view, const char *path);
/* Gives back the memory that reading this part took, if it is in the view. The view stays valid. */
void cc_file_view_shed(const cc_file_view *view, const void *start, const void *end);
