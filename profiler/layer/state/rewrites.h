/* The proof that a subject rewrote a method, and that the new code ran.
 *
 * Each new body is logged. Once the app has asked, each method is also followed through four
 * stages: requested, rewritten, compiled and executed. The last takes the app's word: it asks which
 * methods are compiled, calls them, and says that it has. It can likewise vouch for a fifth,
 * recompiled: the same body was compiled again, at tier-up or in mid-loop, and that code ran. */
#pragma once

#include "layer/core/call.h"
#include "os/thread.h"

/* Says that the subject's body has broken `rule`, and will not run. The text must last. */
void cc_rewrites_rejected(ModuleID module, mdMethodDef token, const char *rule);

/* The name by which the app knows one of its own modules; null for any other module. */
const char *cc_watched_module(ModuleID id);

/* For the app; Shapes/Layer.cs and Runner/Rewritten.cs are the other side. `module` is a file's
 * name. */
CC_EXPORT void corcheck_watch_rewrites(void);
/* From now on `module` is a whole path, for an app that loads many files of one name. */
CC_EXPORT void corcheck_name_modules_by_path(void);
CC_EXPORT BOOL corcheck_may_rejit(void);
CC_EXPORT uint32_t corcheck_rewrite_stages(const char *module, mdMethodDef token);
/* A call that began after the method's new body was compiled has ended. */
CC_EXPORT void corcheck_rewrite_called(const char *module, mdMethodDef token);
/* A call has run in later code than the method's first. */
CC_EXPORT void corcheck_rewrite_called_again(const char *module, mdMethodDef token);
