/* What else a signal handler must not call. functions.h explains the rows. */
CC_FUNCTION(fflush, int, (FILE * file), (file))
