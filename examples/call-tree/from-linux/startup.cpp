// What NativeAOT's runtime takes from libcmt.lib, which comes only with Visual Studio.
// On Windows, `dotnet publish` links the real library, and this file is not used.

using size_t = decltype(sizeof 0);
using initializer = void (*)();
enum { PROCESS_DETACH, PROCESS_ATTACH, THREAD_ATTACH };

extern "C" {

struct exit_table {
    initializer *first, *last, *end;
};
int _register_onexit_function(exit_table *table, initializer function);
int _execute_onexit_table(exit_table *table);
int _initialize_onexit_table(exit_table *table);
void _initterm(const initializer *first, const initializer *last);
void *malloc(size_t size);
void free(void *block);
int DllMain(void *module, unsigned reason, void *reserved);

int _fltused;

// The linker sorts a section by the text after its dollar sign, so each pair encloses a list.
#define IN(name) __attribute__((section(name), used))
IN(".CRT$XCA") static const initializer process_first[1] = {};
IN(".CRT$XCZ") static const initializer process_last[1] = {};
IN(".CRT$XDA") static const initializer thread_first[1] = {};
IN(".CRT$XDZ") static const initializer thread_last[1] = {};
IN(".tls") static char storage_first;
IN(".tls$ZZZ") static char storage_last;

// Thread-local variables. Compiled code tests the guard before it uses one that has a constructor.
unsigned _tls_index;
thread_local bool __tls_guard;

void __dyn_tls_on_demand_init()
{
    __tls_guard = true;
    _initterm(thread_first, thread_last);
}

void __dyn_tls_init(void *, unsigned reason, void *)
{
    if (reason == THREAD_ATTACH && !__tls_guard)
        __dyn_tls_on_demand_init();
}

static void (*const thread_callbacks[])(void *, unsigned, void *) = {__dyn_tls_init, nullptr};
extern const void *const _tls_used[5] = {&storage_first, &storage_last, &_tls_index, thread_callbacks};

// The checks of /GS and /guard:cf. These two must keep the registers of the function that they serve.
size_t __security_cookie;

[[noreturn]] void __report_rangecheckfailure()
{
    __builtin_trap();
}

__attribute__((naked)) void __security_check_cookie()
{
    __asm__("cmp __security_cookie(%rip), %rcx; jne __report_rangecheckfailure; ret");
}

__attribute__((naked)) static void dispatch()
{
    __asm__("jmp *%rax");
}
initializer __guard_dispatch_icall_fptr = dispatch;

// An exception passes a frame that has a cookie. Microsoft's handler also checks that.
int __GSHandlerCheck()
{
    const int continue_search = 1;
    return continue_search;
}

static exit_table at_exit;

int atexit(initializer function)
{
    return _register_onexit_function(&at_exit, function);
}

int _DllMainCRTStartup(void *module, unsigned reason, void *reserved)
{
    if (reason == PROCESS_ATTACH) {
        __security_cookie = __builtin_ia32_rdtsc() ^ reinterpret_cast<size_t>(&module);
        _initialize_onexit_table(&at_exit);
        _initterm(process_first, process_last);
    }
    int result = DllMain(module, reason, reserved);
    if (reason == PROCESS_DETACH)
        _execute_onexit_table(&at_exit);
    return result;
}
}

namespace std {
struct nothrow_t {};
extern const nothrow_t nothrow = {};
} // namespace std

void *operator new(size_t size, const std::nothrow_t &) noexcept
{
    return malloc(size);
}

void *operator new[](size_t size, const std::nothrow_t &) noexcept
{
    return malloc(size);
}

void operator delete(void *block, size_t) noexcept
{
    free(block);
}

void operator delete[](void *block) noexcept
{
    free(block);
}
