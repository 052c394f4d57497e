/* What each system tells libraries.c of the loaded libraries. */
#pragma once

#include "os/stacks/libraries.h"

typedef struct cc_listed_library {
    const char *path; /* empty for the program */
    uintptr_t base, start, end;
    const void *own; /* the system's description */
} cc_listed_library;

typedef void cc_library_visitor(const cc_listed_library *library, void *context);

/* One thread at a time, and each library before those that it needs. */
void cc_each_library(cc_library_visitor *visit, void *context);
/* Calls cc_libraries_expect for each that it needs. */
void cc_expect_dependencies(const cc_listed_library *library);

bool cc_is_runtimes_library(const char *path);
bool cc_is_layers_library(const char *path);
/* It is the system's or a language's. */
bool cc_is_shared_library(const char *path);
