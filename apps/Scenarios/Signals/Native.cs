using System.Runtime.InteropServices;

namespace Signals;

// The C library's side of signals, and work for a sampler to interrupt.
internal static unsafe class Native
{
    public const int SIGHUP = 1;
    public const int SIGTERM = 15;
    public const int SIGPROF = 27;
    public const int SIGWINCH = 28;
    public const nint SIG_DFL = 0;
    public const nint SIG_IGN = 1;

    private const int SIG_BLOCK = 0;
    private const int SIG_UNBLOCK = 1;
    private const int SA_RESTART = 0x10000000;

    // A constant, since a static constructor could be compiled while a signal ends the process.
    public const int PatienceMilliseconds = 10_000;

    // SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, and the real-time ones but the runtime's.
    public static int[] OfProfilers()
    {
        int first = __libc_current_sigrtmin() + 1;
        // QEMU keeps the last few for itself.
        int last = RuntimeInformation.ProcessArchitecture == Architecture.X64 ? __libc_current_sigrtmax() : first + 15;
        int[] numbers = new int[5 + last - first + 1];
        (numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]) = (10, 12, 14, 26, 27);
        for (int i = 5; i < numbers.Length; i++)
        {
            numbers[i] = first + i - 5;
        }

        return numbers;
    }

    private record struct SignalStack(nint Start, int Flags, nuint Size);

    public struct Action
    {
        public nint Handler;
        public fixed ulong Mask[16];
        public int Flags;
        public nint Restorer;
    }

    public static Action Read(int number)
    {
        Action now;
        Expect.Equal(0, sigaction(number, null, &now));
        return now;
    }

    public static Action Replace(int number, nint handler)
    {
        Action wanted = new() { Handler = handler, Flags = SA_RESTART }, earlier;
        Expect.Equal(0, sigaction(number, &wanted, &earlier));
        return earlier;
    }

    public static void Restore(int number, Action earlier) => Expect.Equal(0, sigaction(number, &earlier, null));

    public static void Block(int[] numbers) => Mask(SIG_BLOCK, numbers);

    public static void Unblock(int[] numbers) => Mask(SIG_UNBLOCK, numbers);

    // The runtime's own is 12 KiB. On some processors that has no room for a second signal's frame
    // while the runtime handles SIGSEGV, and then the smallest handler crashes the app by chance.
    public static void WithLargerSignalStack(System.Action work)
    {
        const int Size = 64 << 10, ReadWrite = 3, PrivateAnonymous = 0x22;
        nint guarded = mmap(0, 2 * Size, 0, PrivateAnonymous, -1, 0);
        Expect.Equal(0, mprotect(guarded + Size, Size, ReadWrite));
        SignalStack larger = new(guarded + Size, 0, Size), runtimes;
        Expect.Equal(0, sigaltstack(&larger, &runtimes));
        work();
        Expect.Equal(0, sigaltstack(&runtimes, null));
    }

    public static void SendToProcess(int number) => Expect.Equal(0, kill(Environment.ProcessId, number));

    // By the thread's processor time, so that a sampler gets its turns on a busy machine too.
    public static void Work(int milliseconds, System.Action? step = null)
    {
        step ??= Compute;
        for (long end = ThreadMilliseconds() + milliseconds; ThreadMilliseconds() < end;)
        {
            step();
        }
    }

    private static void Compute()
    {
        long sum = 0;
        for (int i = 0; i < 50_000; i++)
        {
            sum += i;
        }

        Expect.Equal(1_249_975_000, sum);
    }

    private static long ThreadMilliseconds() => Host.Current.ThreadNanoseconds() / 1_000_000;

    private static void Mask(int how, int[] numbers)
    {
        ulong* set = stackalloc ulong[16];
        foreach (int number in numbers)
        {
            set[0] |= 1UL << (number - 1);
        }

        Expect.Equal(0, pthread_sigmask(how, set, null));
    }

    [DllImport("libc")]
    private static extern int sigaction(int number, Action* action, Action* earlier);

    [DllImport("libc")]
    private static extern int pthread_sigmask(int how, ulong* set, ulong* earlier);

    [DllImport("libc")]
    private static extern int sigaltstack(SignalStack* stack, SignalStack* earlier);

    [DllImport("libc")]
    private static extern nint mmap(nint start, nuint size, int protection, int flags, int file, long offset);

    [DllImport("libc")]
    private static extern int mprotect(nint start, nuint size, int protection);

    [DllImport("libc")]
    private static extern int kill(int process, int number);

    [DllImport("libc")]
    private static extern int __libc_current_sigrtmin();

    [DllImport("libc")]
    private static extern int __libc_current_sigrtmax();
}
