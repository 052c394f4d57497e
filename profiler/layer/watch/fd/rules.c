#include "layer/watch/fd/rules.h"

#include "base/pattern.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/intercept.h"
#include "os/descriptors.h"
#include "os/stacks/libraries.h"

/* These keep their descriptors to themselves. */
static const char keepers[] =
    "libcoreclr.so\nlibhost*.so\nlibcorcheck_layer.so\ncoreclr.dll\nhost*.dll";

static atomic_bool is_callable;

static const char *openers_name(cc_descriptor known)
{
    return cc_file_name(cc_libraries[cc_known_library_at(known.opener)].path);
}

/* A library such as libcurl may open one for the subject on a thread of its own. */
static bool may_have_been_given(cc_descriptor known)
{
    bool may_work_for_subject =
        cc_libraries[cc_known_library_at(known.opener)].owner >= CC_OWNER_CALLER;
    return known.holder == CC_HELD_BY_OTHERS && (is_callable || may_work_for_subject) &&
           !cc_patterns_match(keepers, openers_name(known));
}

static void describe_owner(cc_buffer *out, int file, cc_descriptor known)
{
    static const char *const streams[] = {"input", "output", "error"};
    const char *opener = openers_name(known);
    int stream = cc_standard_stream_of(file);
    if (known.holder == CC_HELD_AS_STANDARD_STREAM && stream >= 0)
        cc_buffer_printf(out, "is the app's standard %s", streams[stream]);
    else if (known.opener == 0)
        cc_buffer_puts(out, "was open before the profiler was loaded");
    else if (!*opener || cc_starts_with(opener, "libSystem."))
        cc_buffer_puts(out, "the app's managed code has opened");
    else if (cc_starts_with(opener, "libcorcheck_"))
        cc_buffer_puts(out, "another part of the process has opened");
    else
        cc_buffer_printf(out, "%s has opened", opener);
}

/* Lists those of the two stacks that are known. */
static void relate(cc_related related[3], const char *closed_title, cc_descriptor known)
{
    if (known.closed)
        *related++ = (cc_related){closed_title, known.closed};
    if (known.opened)
        *related++ = (cc_related){"opened at", known.opened};
    *related = (cc_related){0};
}

static void report_second_close(int file, const char *by, cc_descriptor known)
{
    cc_related related[3];
    relate(related, "first closed at", known);
    cc_report((cc_finding){CC_RULE_fd_double_close, .stack = cc_stack_here(), .related = related},
              "%s was called for " CC_DESCRIPTOR_FORMAT ", which %s had closed already", by, file,
              known.closed ? "the profiler" : "code outside the profiler");
}

/* A number that the subject has had before is most likely one that it has kept for too long. */
static void report_foreign_close(int file, const char *by, cc_descriptor known, bool contained)
{
    cc_related related[3];
    relate(related, "the profiler's own " CC_DESCRIPTOR " of that number was closed at", known);
    char room[128];
    cc_buffer owner = cc_buffer_over(room, sizeof room);
    describe_owner(&owner, file, known);
    cc_report((cc_finding){CC_RULE_fd_foreign_close, .stack = cc_stack_here(), .related = related,
                           .contained = contained},
              "%s was called for " CC_DESCRIPTOR_FORMAT ", which %s", by, file,
              cc_buffer_text(&owner));
    cc_buffer_free(&owner);
}

bool cc_subject_closes(int file, const char *by, bool can_refuse)
{
    if (!cc_is_watched_process())
        return true;
    cc_descriptor known = cc_descriptor_now(file);
    bool is_others = known.holder >= CC_HELD_BY_OTHERS && cc_is_as_others_opened_it(file);
    bool is_foreign = is_others && !may_have_been_given(known);
    bool is_gone = known.holder == CC_HELD_BY_NOBODY && !cc_is_descriptor_open(file);
    bool refused = false;
    cc_visit visit;
    if (cc_is_watched(CC_WATCH_FD) && cc_work_begin(&visit)) {
        cc_checked(CC_RULE_fd_double_close);
        cc_checked(CC_RULE_fd_foreign_close);
        refused = is_foreign && can_refuse;
        if (is_foreign)
            report_foreign_close(file, by, known, refused);
        else if (is_gone && known.was_subjects)
            report_second_close(file, by, known);
        cc_work_end(visit);
    }
    if (!refused && !is_gone)
        cc_closing_by_subject(file, is_others && !is_foreign);
    return !refused;
}

/* If its opener closes it too, then it was not handed over. */
void cc_other_closes(int file)
{
    cc_descriptor known = cc_descriptor_now(file);
    cc_visit visit;
    if (known.was_taken && cc_is_watched(CC_WATCH_FD) && cc_is_watched_process() &&
        !cc_is_descriptor_open(file) && cc_work_begin(&visit)) {
        cc_report(
            (cc_finding){CC_RULE_fd_foreign_close, .stack = known.closed, .of_no_callback = true},
            "the profiler closed " CC_DESCRIPTOR_FORMAT
            ", which the app had opened and then closed too",
            file);
        cc_work_end(visit);
    }
    cc_closing_by_anyone(file);
}

void cc_managed_code_can_call(void)
{
    is_callable = true;
}

/* Injected code can call the subject through a pointer. */
static void note_rewrite(cc_call *request)
{
    (void)request;
    is_callable = true;
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_rewrite,
     CC_ONLY(CC_API_Info_SetILFunctionBody, CC_API_FunctionControl_SetILFunctionBody)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
