/* musl never looks at a library's machine. What stops a build for another one is a kind of
 * relocation that musl does not know, as this is. */
__asm__(".pushsection .data\n"
        ".quad stdout@SIZE\n"
        ".popsection");

typedef int a_file_must_declare_something;
