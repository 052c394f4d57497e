/* No templates here: their unique symbols would stop the library from ever being unloaded. */
#include "faults/inside/mem_static.h"

namespace
{

class Logger
{
  public:
    Logger() = default;
    Logger(const Logger &) = delete;
    Logger &operator=(const Logger &) = delete;
    ~Logger()
    {
        delete lines;
    }

    void log()
    {
        *lines = *lines + 1;
    }

  private:
    volatile int *volatile lines = new int();
};

} // namespace

void cc_log_to_singleton()
{
    static Logger logger;
    logger.log();
}
