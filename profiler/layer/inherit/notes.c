#include "layer/inherit/notes.h"

#include <errno.h>
#include <string.h>

#include "os/thread.h"

char *cc_put_number(char *out, int64_t number)
{
    char digits[CC_LONGEST_NUMBER];
    size_t count = 0;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        *out++ = '-';
    while (count)
        *out++ = digits[--count];
    return out;
}

cc_note cc_note_of(const char *kind)
{
    cc_note note = {.size = strlen(kind)};
    memcpy(note.text, kind, note.size);
    cc_note_number(&note, (int64_t)cc_nanoseconds());
    return note;
}

void cc_note_number(cc_note *note, int64_t number)
{
    char text[CC_LONGEST_NUMBER + 1];
    *cc_put_number(text, number) = '\0';
    cc_note_text(note, text);
}

void cc_note_text(cc_note *note, const char *text)
{
    const size_t most = sizeof note->text - 1; /* the line feed needs room */
    if (note->size < most)
        note->text[note->size++] = ' ';
    for (; *text && note->size < most; text++)
        note->text[note->size++] = (char)(*text == '\n' ? ' ' : *text);
}

void cc_note_write(cc_note *note, pid_t process)
{
    int saved_errno = errno;
    note->text[note->size] = '\n';
    cc_notes_append(process, note->text, note->size + 1);
    errno = saved_errno;
}
