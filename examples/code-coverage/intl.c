/* The engine's Alpine build needs libintl.so.8, from Alpine's package libintl, which a glibc
 * machine cannot install. It uses two functions, and musl has both under their usual names. */
#include <libintl.h>

char *libintl_dgettext(const char *domain, const char *message)
{
    return dgettext(domain, message);
}

char *libintl_bindtextdomain(const char *domain, const char *directory)
{
    return bindtextdomain(domain, directory);
}
