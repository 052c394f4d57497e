using System.Diagnostics;
using System.Text;

namespace Shapes;

/// <summary>Tells the harness which shape was running when, however the process ends. Each line has an event,
/// the shape, the monotonic clock in nanoseconds, and how many expectations have failed so far.</summary>
internal sealed class Journal : IDisposable
{
    private readonly Stream file = Path.GetDirectoryName(Environment.GetEnvironmentVariable("CORCHECK_RESULT")) is string directory
        ? new FileStream(Path.Join(directory, "shapes.log"), FileMode.Create, FileAccess.Write, FileShare.Read, bufferSize: 0)
        : Stream.Null;

    public void Begin(string shape) => Write("begin", shape);

    public void End(string shape) => Write("end", shape);

    /// <summary>The profiler has had every chance with the shape.</summary>
    public void Finish(string shape) => Write("finish", shape);

    public void Dispose() => file.Dispose();

    private void Write(string what, string shape)
    {
        lock (file)
        {
            long now = Stopwatch.GetTimestamp() * (1_000_000_000 / Stopwatch.Frequency);
            file.Write(Encoding.UTF8.GetBytes(string.Join(' ', what, shape, now.ToString(), Expect.Failures.ToString()) + "\n"));
        }
    }
}
