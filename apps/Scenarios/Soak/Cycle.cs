// Repeats a round in which things come and go. The layer says for how long: it asks for more only
// while the profiler still grows. profiler/layer/watch/leak/soak.h is the other side.
using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;

namespace Soak;

/// <param name="thing">As in "16 bytes for each thread that ended".</param>
/// <param name="least">How many of them a profiler gets that does not grow.</param>
/// <param name="bound">After how many of them any cache is taken to be full.</param>
internal sealed unsafe class Cycle(string thing, uint least, uint bound)
{
    // The rest of the limit is for the start, the last round and the exit.
    private const double ShareOfLimit = 0.6;
    private const double ControlsShareOfLimit = 0.1;
    private const int ShortRounds = 2;

    private static double Limit =>
        double.Parse(Environment.GetEnvironmentVariable("CORCHECK_TIME_LIMIT") ?? "20", CultureInfo.InvariantCulture);

    /// <summary>A name that is new each time, and always as long.</summary>
    public static string Name(int number) => "soak" + number.ToString("D6", CultureInfo.InvariantCulture);

    /// <param name="round">Returns how many things have died in it. With none, the soak ends unjudged.</param>
    public void Repeat(Func<int> round)
    {
        string? layer = Environment.GetEnvironmentVariable("CORCHECK_LAYER");
        Func<uint, bool> goesOn = Attachment.IsReference ? Briefly() : layer is null ? AsControl() : AsLayerSays(layer);
        uint dead = 0;
        for (int died; (died = round()) > 0 && Expect.Failures == 0 && goesOn(dead += (uint)died);)
        {
        }
    }

    private static Func<uint, bool> Briefly()
    {
        int rounds = 0;
        return _ => ++rounds < ShortRounds;
    }

    // It must go as far as the layer might, or a late crash would be blamed on the layer.
    private Func<uint, bool> AsControl()
    {
        bool hasProfiler = Activation.IsEnabled;
        long end = Environment.TickCount64 + (long)(Limit * 1000 * (hasProfiler ? ShareOfLimit : ControlsShareOfLimit));
        return dead => dead < (hasProfiler ? 2 * bound : least) && Environment.TickCount64 < end;
    }

    private Func<uint, bool> AsLayerSays(string layer)
    {
        nint library = NativeLibrary.Load(layer);
        var begin = (delegate* unmanaged<byte*, uint, uint, uint, void>)NativeLibrary.GetExport(library, "corcheck_soak_begin");
        var goesOn = (delegate* unmanaged<uint, int>)NativeLibrary.GetExport(library, "corcheck_soak_goes_on");

        // An injection may make the profiler give up, and with that stop freeing what it has.
        bool injects = Environment.GetEnvironmentVariable("CORCHECK_INJECT") is not (null or "survey");
        fixed (byte* words = Encoding.UTF8.GetBytes(thing + '\0'))
        {
            begin(words, least, injects ? 0 : bound, (uint)Math.Min(Limit * 1000 * ShareOfLimit, int.MaxValue));
        }

        return dead => goesOn(dead) != 0;
    }
}
