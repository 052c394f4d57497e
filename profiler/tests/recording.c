#include "recording.h"

#include <glob.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/writer.h"
#include "unit.h"

static cc_buffer directory;
static cc_buffer trace_path;

static void remove_recordings(void)
{
    cc_buffer pattern = {0};
    cc_buffer_printf(&pattern, "%s*", trace_path.data);
    glob_t found = {0};
    glob(pattern.data, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    cc_buffer_free(&pattern);
}

static void remove_directory(void)
{
    remove_recordings();
    rmdir(directory.data);
}

const char *recording_path(void)
{
    if (!trace_path.data) {
        const char *temporary = getenv("TMPDIR");
        cc_buffer_printf(&directory, "%s/corcheck-test-XXXXXX", temporary ? temporary : P_tmpdir);
        assert_non_null(mkdtemp(directory.data));
        cc_buffer_printf(&trace_path, "%s/trace", directory.data);
        assert_int_equal(atexit(remove_directory), 0);
    }
    return trace_path.data;
}

int record(void (*script)(void))
{
    recording_path();
    remove_recordings();
    pid_t child = fork();
    if (child == 0) {
        if (!cc_trace_open(trace_path.data))
            _exit(EXIT_FAILURE);
        cc_trace_thread();
        script();
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static cc_buffer read_all(FILE *file)
{
    cc_buffer contents = {0};
    char part[4096];
    assert_non_null(file);
    rewind(file);
    for (size_t size; (size = fread(part, 1, sizeof part, file)) > 0;)
        cc_buffer_append(&contents, part, size);
    assert_int_equal(fclose(file), 0);
    return contents;
}

cc_buffer read_file(const char *path)
{
    return read_all(fopen(path, "rb"));
}

cc_buffer render(view_function *view, const char *path)
{
    cc_trace trace;
    cc_trace_load(&trace, path);
    assert_string_equal(trace.problem, "");
    FILE *out = tmpfile();
    assert_true(view(&trace, out));
    cc_trace_unload(&trace);
    return read_all(out);
}

void assert_shows(view_function *view, const char *expected)
{
    cc_buffer shown = render(view, recording_path());
    assert_string_equal(cc_buffer_text(&shown), expected);
    cc_buffer_free(&shown);
}

static void *run_script(void *script)
{
    (*(void (**)(void))script)();
    return NULL;
}

void run_on_new_thread(void (*script)(void))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_script, &script) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}

void assert_holds_each_line(const char *text, const char *lines)
{
    assert_true(*lines);
    for (cc_text rest = cc_text_of(lines); rest.size > 0;) {
        cc_text line = cc_text_take(&rest, '\n');
        cc_buffer wanted = {0};
        cc_buffer_append(&wanted, line.start, line.size);
        if (!strstr(text, cc_buffer_text(&wanted)))
            fail_msg("%s\ndoes not hold\n%s", text, wanted.data);
        cc_buffer_free(&wanted);
    }
}
