// A client of this process's own diagnostics port, on Linux. The harness has the runtime connect to
// CORCHECK_PORT, say who it is, serve one command and connect again; the usual socket needs a short TMPDIR.
// It uses the C library, since managed sockets would add threads and assemblies to every scenario.
using System.Runtime.InteropServices;
using System.Text;

namespace Corcheck;

internal static unsafe class UnixPort
{
    private const int Unix = 1;
    private const int Stream = 1;
    private const int ClosedOnExec = 0x80000;
    private const int NoSigpipe = 0x4000;
    private const int Interrupted = 4;
    private const int TimedOut = 11;
    private const int AddressSize = 110;
    private const int GreetingSize = 34;
    private const int GreetingProcessId = 24;
    private const int SocketLevel = 1;
    private const int ReceiveTimeout = 20;
    private const int SecondsForRuntime = 10; // it tries at least twice a second

    private static int listener = -1;

    public static void Exchange(string port, byte[] request, byte[] reply)
    {
        int handle = Accept(port);
        try
        {
            fixed (byte* sent = request)
            {
                for (nint done = 0; done < request.Length;)
                {
                    done += Progress(send(handle, sent + done, request.Length - done, NoSigpipe));
                }
            }

            Receive(handle, reply);
        }
        finally
        {
            _ = close(handle);
        }
    }

    private static int Accept(string port)
    {
        if (listener < 0)
        {
            Listen(port);
        }

        var greeting = new byte[GreetingSize];
        while (true)
        {
            int handle = (int)Progress(accept4(listener, 0, 0, ClosedOnExec));
            if (handle == 0)
            {
                continue;
            }

            // A child inherits the variable.
            Receive(handle, greeting);
            if (BitConverter.ToInt64(greeting, GreetingProcessId) == Environment.ProcessId)
            {
                return handle;
            }

            _ = close(handle);
        }
    }

    private static void Listen(string port)
    {
        var address = new byte[AddressSize];
        address[0] = Unix;
        Encoding.UTF8.GetBytes(port, address.AsSpan(sizeof(ushort)));
        listener = socket(Unix, Stream | ClosedOnExec, 0);
        long* limit = stackalloc long[] { SecondsForRuntime, 0 };
        fixed (byte* name = address)
        {
            if (bind(listener, name, AddressSize) != 0 || listen(listener, 1) != 0
                || setsockopt(listener, SocketLevel, ReceiveTimeout, limit, 2 * sizeof(long)) != 0)
            {
                Progress(-1);
            }
        }
    }

    private static void Receive(int handle, byte[] into)
    {
        fixed (byte* start = into)
        {
            for (nint done = 0; done < into.Length;)
            {
                done += Progress(recv(handle, start + done, into.Length - done, 0));
            }
        }
    }

    private static nint Progress(nint result) => (result, Marshal.GetLastPInvokeError()) switch
    {
        ( > 0, _) => result,
        (0, _) => throw new IOException("the runtime closed its diagnostics port"),
        (_, Interrupted) => 0,
        (_, TimedOut) => throw new IOException("the runtime never opened its diagnostics port; are diagnostics off?"),
        _ => throw new IOException("the diagnostics port: " + Marshal.GetLastPInvokeErrorMessage()),
    };

    [DllImport("libc")]
    private static extern int socket(int family, int type, int protocol);

    [DllImport("libc", SetLastError = true)]
    private static extern int bind(int handle, byte* address, int size);

    [DllImport("libc", SetLastError = true)]
    private static extern int listen(int handle, int backlog);

    [DllImport("libc", SetLastError = true)]
    private static extern int setsockopt(int handle, int level, int option, long* value, int size);

    [DllImport("libc", SetLastError = true)]
    private static extern int accept4(int handle, nint address, nint size, int flags);

    [DllImport("libc", SetLastError = true)]
    private static extern nint send(int handle, byte* bytes, nint size, int flags);

    [DllImport("libc", SetLastError = true)]
    private static extern nint recv(int handle, byte* bytes, nint size, int flags);

    [DllImport("libc")]
    private static extern int close(int handle);
}
