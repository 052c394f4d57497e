#include "os/file.h"

#include <errno.h>
#include <string.h>

#include "os/mappings.h"
#include "os/windows/appending.h"
#include "os/windows/system.h"

enum {
    PAGE = 4096,
    VIEW_ALIGNMENT = 64 << 10,
    SHARED = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    FAR_PAST_THE_END = 1 << 30, /* the upper half of an offset, where a lock hinders no reader */
};

/* A handle has 32 bits that matter. */
static HANDLE handle_of(cc_file file)
{
    return (HANDLE)(intptr_t)file;
}

/* Turns the last error into C's number for it, which is what a trace stores. */
static bool fail(void)
{
    static const struct {
        DWORD error;
        int cause;
    } causes[] = {
        {ERROR_FILE_EXISTS, EEXIST},       {ERROR_FILE_NOT_FOUND, ENOENT},
        {ERROR_PATH_NOT_FOUND, ENOENT},    {ERROR_ACCESS_DENIED, EACCES},
        {ERROR_WRITE_PROTECT, EROFS},      {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC},  {ERROR_FILE_TOO_LARGE, EFBIG},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM}, {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
    };
    DWORD error = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < CC_LENGTH(causes); i++)
        errno = causes[i].error == error ? causes[i].cause : errno;
    return false;
}

static cc_file open_file(const char *path, DWORD access, DWORD disposition)
{
    cc_buffer room = {0};
    const wchar_t *name = cc_wide(&room, path);
    HANDLE file =
        name ? CreateFileW(name, access, SHARED, NULL, disposition, 0, NULL) : INVALID_HANDLE_VALUE;
    DWORD error = name ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY;
    cc_buffer_free(&room);
    SetLastError(error);
    if (file == INVALID_HANDLE_VALUE)
        fail();
    return (cc_file)(intptr_t)file;
}

size_t cc_page_size(void)
{
    return PAGE;
}

cc_file cc_file_create(const char *path)
{
    cc_file file = open_file(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
    if (file != CC_NO_FILE)
        LockFile(handle_of(file), 0, FAR_PAST_THE_END, 1, 0);
    return file;
}

void cc_file_close(cc_file file)
{
    if (file != CC_NO_FILE) /* which would be the process's own handle */
        CloseHandle(handle_of(file));
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *facts)
{
    cc_file file = open_file(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    bool is_known = file != CC_NO_FILE && GetFileInformationByHandle(handle_of(file), facts);
    cc_file_close(file);
    return is_known;
}

bool cc_is_same_file(const char *path, const char *other)
{
    BY_HANDLE_FILE_INFORMATION first, second;
    return identify(path, &first) && identify(other, &second) &&
           first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow;
}

static bool write_at(cc_file file, uint64_t offset, const char *bytes, size_t size)
{
    for (DWORD written; size > 0; offset += written, bytes += written, size -= written) {
        OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
        if (!WriteFile(handle_of(file), bytes, (DWORD)size, &written, &place))
            return fail();
    }
    return true;
}

bool cc_file_write(cc_file file, uint64_t offset, const void *head, size_t head_size,
                   const void *rest, size_t size)
{
    return write_at(file, offset, head, head_size) &&
           write_at(file, offset + head_size, rest, size - head_size);
}

/* Under Wine a mapping alone leaves a hole in the file, and a store to it may find the disk full.
 */
static bool fill(cc_file file, uint64_t offset, size_t size)
{
    static char zeros[256 << 10];
    for (size_t part; size > 0; offset += part, size -= part) {
        part = size < sizeof zeros ? size : sizeof zeros;
        if (!write_at(file, offset, zeros, part))
            return false;
    }
    return true;
}

void *cc_file_extend(cc_file file, uint64_t offset, size_t size)
{
    if (!fill(file, offset, size))
        return NULL;
    size_t before = offset % VIEW_ALIGNMENT;
    uint64_t from = offset - before;
    HANDLE section = CreateFileMappingW(handle_of(file), NULL, PAGE_READWRITE, 0, 0, NULL);
    char *view = section ? MapViewOfFile(section, FILE_MAP_WRITE, (DWORD)(from >> 32), (DWORD)from,
                                         before + size)
                         : NULL;
    if (!view)
        fail();
    if (section)
        CloseHandle(section);
    return view ? view + before : NULL;
}

void cc_unmap(const void *start, size_t size)
{
    (void)size;
    MEMORY_BASIC_INFORMATION region;
    if (!start || !VirtualQuery(start, &region, sizeof region))
        return;
    if (region.Type == MEM_MAPPED)
        UnmapViewOfFile(region.AllocationBase);
    else
        VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

typedef struct file_search {
    uintptr_t inside;
    cc_buffer name;
    cc_buffer views; /* of uintptr_t */
} file_search;

static void find_name(void *context, const cc_mapping *mapping)
{
    file_search *search = context;
    if (search->inside - mapping->start < mapping->size)
        cc_buffer_puts(&search->name, mapping->name);
}

static void find_views(void *context, const cc_mapping *mapping)
{
    file_search *search = context;
    bool is_file = mapping->name[0] == '\\';
    if (is_file && strcmp(mapping->name, cc_buffer_text(&search->name)) == 0)
        cc_buffer_append(&search->views, &mapping->start, sizeof mapping->start);
}

/* All are found first, since another thread may at once map something else where one has been. */
void cc_unmap_file(const void *start)
{
    file_search search = {.inside = (uintptr_t)start};
    cc_each_mapping(find_name, &search);
    cc_each_mapping(find_views, &search);
    for (size_t i = 0; i < CC_COUNT(&search.views, uintptr_t); i++)
        UnmapViewOfFile((const void *)CC_ITEMS(&search.views, uintptr_t)[i]);
    cc_buffer_free(&search.views);
    cc_buffer_free(&search.name);
}

bool cc_file_exists(const char *path)
{
    cc_buffer room = {0};
    const wchar_t *name = cc_wide(&room, path);
    bool exists = name && GetFileAttributesW(name) != INVALID_FILE_ATTRIBUTES;
    cc_buffer_free(&room);
    return exists;
}

cc_file cc_file_open_to_append(const char *path, bool creates)
{
    return open_file(path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES,
                     creates ? OPEN_ALWAYS : OPEN_EXISTING);
}

void cc_file_append(cc_file file, const char *text, size_t size)
{
    DWORD written;
    if (file != CC_NO_FILE)
        WriteFile(handle_of(file), text, (DWORD)size, &written, NULL);
}

bool cc_file_has_content(cc_file file)
{
    LARGE_INTEGER size;
    return file != CC_NO_FILE && GetFileSizeEx(handle_of(file), &size) && size.QuadPart > 0;
}

void cc_file_append_line(const char *path, const char *line)
{
    cc_file file = cc_file_open_to_append(path, true);
    cc_buffer whole = {0};
    cc_buffer_printf(&whole, "%s\n", line);
    cc_file_append(file, cc_buffer_text(&whole), whole.size);
    cc_buffer_free(&whole);
    cc_file_close(file);
}

static bool map_for_reading(cc_file_view *view, cc_file file)
{
    LARGE_INTEGER size;
    if (!GetFileSizeEx(handle_of(file), &size))
        return fail();
    if (size.QuadPart == 0)
        return true;
    HANDLE mapping = CreateFileMappingW(handle_of(file), NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return fail();
    view->bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    view->size = view->bytes ? (size_t)size.QuadPart : 0;
    CloseHandle(mapping);
    view->being_written = !LockFile(handle_of(file), 0, FAR_PAST_THE_END, 1, 0);
    if (!view->being_written)
        UnlockFile(handle_of(file), 0, FAR_PAST_THE_END, 1, 0);
    return view->bytes || fail();
}

const char *cc_file_view_open(cc_file_view *view, const char *path)
{
    *view = (cc_file_view){0};
    cc_file file = open_file(path, GENERIC_READ, OPEN_EXISTING);
    const char *problem =
        file != CC_NO_FILE && map_for_reading(view, file) ? NULL : strerror(errno);
    cc_file_close(file);
    return problem;
}
