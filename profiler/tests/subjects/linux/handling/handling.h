#pragma once

#include <signal.h>

#include "minimal/subject.h"

typedef void handler(int number, siginfo_t *details, void *context);

extern ICorProfilerInfo13 *info;

/* Prints a line, for the test to find, if the condition does not hold. */
#define HOLDS(condition) holds(condition, #condition)
void holds(bool condition, const char *text);

/* Returns the action that it replaces. */
struct sigaction install(int number, handler *function, int flags);

void do_legal_things(void);
void do_unsafe_things(void);
void chain_runtimes_signals(bool passes_on);
void start_stress(void);
void stop_stress(void);
