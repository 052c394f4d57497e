/* What installs signal handlers, and what the runtime signals its threads with. functions.h
 * explains the rows. */
CC_FUNCTION(sigaction, int, (int number, const struct sigaction *action, struct sigaction *earlier),
            (number, action, earlier))
CC_FUNCTION(signal, cc_plain_handler *, (int number, cc_plain_handler *handler), (number, handler))
CC_FUNCTION(bsd_signal, cc_plain_handler *, (int number, cc_plain_handler *handler),
            (number, handler))
CC_FUNCTION(ssignal, cc_plain_handler *, (int number, cc_plain_handler *handler), (number, handler))
CC_FUNCTION(sysv_signal, cc_plain_handler *, (int number, cc_plain_handler *handler),
            (number, handler))
/* What `signal` means in strict ISO C. */
CC_FUNCTION(__sysv_signal, cc_plain_handler *, (int number, cc_plain_handler *handler),
            (number, handler))
CC_FUNCTION(sigset, cc_plain_handler *, (int number, cc_plain_handler *handler), (number, handler))
CC_FUNCTION(sigignore, int, (int number), (number))
CC_FUNCTION(pthread_kill, int, (pthread_t thread, int number), (thread, number))
