/* Tells what is the app's own from what is the framework's. The canonical view shows the former. */
#pragma once

#include <stdbool.h>

/* `path` is a module's file, or its bare name if it has none. The core library must come first,
 * as it does from the runtime. */
bool cc_is_app_module(const char *path);
bool cc_is_app_thread(const char *name);
bool cc_is_app_provider(const char *name);
bool cc_is_app_dynamic_method(const char *name);
