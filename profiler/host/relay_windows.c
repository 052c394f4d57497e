/* usage: corcheck-relay NAME
 *
 * Serves the named pipe NAME for a harness that is outside Wine. It takes orders on its input, and
 * answers on its output, until its input ends. system/wine/relay.py is the other side. */
#include <stdlib.h>

#include "os/plain_thread.h"
#include "os/thread.h"
#include "os/windows/process/pipe.h"

enum {
    LONGEST_MESSAGE = UINT16_MAX
};

typedef enum verb {
    LISTENING,
    CONNECTED,
    WRITE, /* `size` bytes follow */
    READ,  /* `size` bytes follow in the answer */
    CLOSE
} verb;

typedef struct message {
    uint32_t verb;
    cc_file pipe;
    uint32_t size;
    char bytes[LONGEST_MESSAGE];
} message;

#define HEAD_SIZE offsetof(message, bytes)

static const char *pipe_name;

static void answer(const message *said)
{
    static cc_lock writing = CC_LOCK_INITIALIZER;
    cc_lock_take(&writing);
    cc_pipe_write(cc_standard_output(), said, HEAD_SIZE + said->size);
    cc_lock_drop(&writing);
}

static void start(void *(*work)(void *), void *argument)
{
    cc_own_thread thread;
    if (!cc_plain_thread_start(&thread, work, argument))
        exit(EXIT_FAILURE);
    cc_plain_thread_release(thread);
}

static void *accept_clients(void *unused)
{
    cc_file pipe = cc_pipe_create(pipe_name);
    if (pipe != CC_NO_FILE)
        answer(&(message){.verb = LISTENING});
    while (pipe != CC_NO_FILE) {
        cc_pipe_await_client(pipe);
        /* First, since the runtime connects again as soon as it has been served. */
        cc_file next = cc_pipe_create(pipe_name);
        answer(&(message){.verb = CONNECTED, .pipe = pipe});
        pipe = next;
    }
    exit(EXIT_FAILURE);
    return unused;
}

static void *read_from_client(void *given)
{
    message *order = given;
    order->size = (uint32_t)cc_pipe_read(order->pipe, order->bytes, order->size);
    answer(order);
    free(order);
    return NULL;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return EXIT_FAILURE;
    pipe_name = arguments[1];
    start(accept_clients, NULL);
    for (cc_file input = cc_standard_input();;) {
        message *order = malloc(sizeof *order);
        if (!order || cc_pipe_read(input, order, HEAD_SIZE) < HEAD_SIZE ||
            order->size > LONGEST_MESSAGE)
            exit(order ? EXIT_SUCCESS : EXIT_FAILURE);
        if (order->verb == READ) {
            start(read_from_client, order);
            continue;
        }
        if (order->verb == WRITE)
            cc_pipe_write(order->pipe, order->bytes,
                          cc_pipe_read(input, order->bytes, order->size));
        else
            cc_file_close(order->pipe);
        free(order);
    }
}
