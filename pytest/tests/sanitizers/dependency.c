/* The part of subject.c that a test may build as a library of its own. */
void read_name(const char *name);

char first_letter;

void read_name(const char *name)
{
    first_letter = *name;
}
