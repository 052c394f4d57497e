/* What installs signal handlers. functions.h explains the rows. */
CC_FUNCTION(sigaction, int, (int number, const struct sigaction *action, struct sigaction *earlier),
            (number, action, earlier))
