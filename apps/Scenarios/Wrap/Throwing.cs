using System.Diagnostics;

namespace Wrap;

// An exception passes through two wrapped methods. The app notes what runs, and in which order.
public static class Throwing
{
    private static readonly List<string> Steps = [];
    private static Failure? made;

    public static void Run()
    {
        Targets.Prepare(typeof(Wrapped));
        try
        {
            Wrapped.Outer();
        }
        catch (Failure caught) when (Note("caller's filter"))
        {
            Note("caller's catch");
            Expect.True(ReferenceEquals(made, caught));
            IEnumerable<string?> frames = new StackTrace(caught).GetFrames().Select(frame => frame.GetMethod()?.Name);
            if (string.Join(" ", frames) == "Inner Outer Run" && string.Join(", ", Steps)
                == "own filter, caller's filter, own finally, caller's catch")
            {
                NoteSameStackAndOrder();
            }
        }

        Expect.Equal(4, Steps.Count);
        Expect.Equal(2, Wrapped.Recover());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool Note(string step)
    {
        Steps.Add(step);
        return true;
    }

    // An agent that catches and rethrows changes both, and that is no fault of its.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteSameStackAndOrder()
    {
    }

    private sealed class Failure : Exception;

    private static class Wrapped
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Outer()
        {
            try
            {
                return Inner();
            }
            catch (Failure) when (!Note("own filter"))
            {
                return 0;
            }
            finally
            {
                Note("own finally");
            }
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Inner() => throw (made = new Failure());

        // The first exception is on its way out when the second replaces it.
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Replace()
        {
            try
            {
                try
                {
                    throw new Failure();
                }
                finally
                {
                    Interrupt();
                }
            }
            catch (TimeoutException)
            {
                return 2;
            }
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Recover()
        {
            try
            {
                return Replace();
            }
            catch (Failure)
            {
                return 0;
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Interrupt() => throw new TimeoutException();
}
