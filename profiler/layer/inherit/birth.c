#include "layer/inherit/birth.h"

#include <ctype.h>
#include <string.h>

#include "layer/inherit/notes.h"
#include "os/thread.h"

/* The fields, after room for the start of their note. A word of one byte takes four: its space, its
 * sign and two digits. */
static char line[CC_NOTE_SIZE + 4 * CC_LONGEST_TEXT + 1];
static size_t end = CC_NOTE_SIZE;

static void add_field(char sign, const char *text)
{
    static const char digits[] = "0123456789abcdef";
    size_t size = strnlen(text, CC_LONGEST_TEXT);
    if (end + 2 + 2 * size >= sizeof line)
        return;
    line[end++] = ' ';
    if (sign)
        line[end++] = sign;
    for (size_t i = 0; i < size; i++) {
        line[end++] = digits[(unsigned char)text[i] >> 4];
        line[end++] = digits[text[i] & 15];
    }
}

static void write_line(const cc_note *head)
{
    size_t start = CC_NOTE_SIZE - head->size;
    memcpy(line + start, head->text, head->size);
    line[end++] = '\n';
    cc_notes_append((pid_t)cc_process_id(), line + start, end - start);
    end = CC_NOTE_SIZE;
}

void cc_birth_add_word(const char *word, bool names_a_file)
{
    add_field(names_a_file ? '+' : '-', word);
}

void cc_birth_note_command(pid_t group)
{
    cc_note note = cc_note_of("start");
    cc_note_number(&note, group);
    write_line(&note);
}

void cc_note_long_text(const char *kind, const char *text)
{
    add_field(0, text);
    cc_note note = cc_note_of(kind);
    write_line(&note);
}

/* With those that are only nearly right, which explain a profiler that does not load. */
void cc_birth_note_variable(const char *variable)
{
    char name[64] = "";
    for (size_t i = 0; i < sizeof name - 1 && variable[i] && variable[i] != '='; i++)
        name[i] = (char)toupper((unsigned char)variable[i]);
    bool is_runtimes = strncmp(name, "CO", 2) == 0 || strncmp(name, "DOTNET", 6) == 0;
    if (is_runtimes && (strstr(name, "_PROFIL") || strstr(name, "_ENABLEDIAGNOSTICS")))
        cc_note_long_text("variable", variable);
}
