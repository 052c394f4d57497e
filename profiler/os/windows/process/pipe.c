#include "os/windows/process/pipe.h"

#include "os/windows/system.h"

enum {
    /* The runtime hangs up if its greeting has to wait for a reader. */
    BUFFER_SIZE = 64 << 10
};

cc_file cc_pipe_create(const char *name)
{
    cc_buffer path = {0}, room = {0};
    cc_buffer_printf(&path, "\\\\.\\pipe\\%s", name);
    const wchar_t *wide = cc_wide(&room, cc_buffer_text(&path));
    HANDLE pipe =
        !wide ? INVALID_HANDLE_VALUE
              : CreateNamedPipeW(wide, PIPE_ACCESS_DUPLEX, PIPE_REJECT_REMOTE_CLIENTS,
                                 PIPE_UNLIMITED_INSTANCES, BUFFER_SIZE, BUFFER_SIZE, 0, NULL);
    cc_buffer_free(&room);
    cc_buffer_free(&path);
    return (cc_file)(intptr_t)pipe;
}

void cc_pipe_await_client(cc_file pipe)
{
    ConnectNamedPipe((HANDLE)(intptr_t)pipe, NULL);
}

cc_file cc_standard_input(void)
{
    return (cc_file)(intptr_t)GetStdHandle(STD_INPUT_HANDLE);
}

cc_file cc_standard_output(void)
{
    return (cc_file)(intptr_t)GetStdHandle(STD_OUTPUT_HANDLE);
}

size_t cc_pipe_read(cc_file pipe, void *bytes, size_t size)
{
    size_t done = 0;
    for (DWORD part; done < size; done += part) {
        char *rest = (char *)bytes + done;
        if (!ReadFile((HANDLE)(intptr_t)pipe, rest, (DWORD)(size - done), &part, NULL) || part == 0)
            break;
    }
    return done;
}

bool cc_pipe_write(cc_file pipe, const void *bytes, size_t size)
{
    DWORD written;
    return WriteFile((HANDLE)(intptr_t)pipe, bytes, (DWORD)size, &written, NULL) && written == size;
}
