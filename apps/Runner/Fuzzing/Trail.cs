// All that one call of a generated method does, in order. Two calls agree if their trails do.
// Saved failures call the public members of this folder's classes, so those must keep their meaning.
using System.Collections;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Corcheck.Fuzzing;

public static class Trail
{
    private const int MostSteps = 200_000; // far beyond any generated method
    private const int StepsDescribed = 24;

    private static readonly List<IKept> kept = [];
    private static List<string>? words;
    private static long digest;
    private static int steps;

    private interface IKept
    {
        void Note();
    }

    public static void Note(int value) => Add(value, 1, Wants ? Text(value) : null);

    public static void Note(long value) => Add(value, 2, Wants ? Text(value) : null);

    public static void Note(nint value) => Note((long)value);

    public static void Note(float value) => Note((double)value);

    // The bits of a NaN depend on whether the JIT or the processor computed it.
    public static void Note(double value) => Add(double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value), 3, Wants ? Text(value) : null);

    public static void Note(object? value) => Say(Described(value));

    public static void NoteAny<T>(T value) => Note(value);

    public static unsafe void NoteBytes(void* start, int count) => Say(new Span<byte>(start, count).ContainsAnyExcept((byte)0) ? "junk" : "zeros");

    /// <summary>Notes which place it is, as well as the value there: a copy is not as good.</summary>
    public static void NotePlace<T>(ref T place)
    {
        int number = 0;
        while (number < kept.Count && !(kept[number] is Kept<T> each && Unsafe.AreSame(ref each.Value, ref place)))
        {
            number++;
        }

        Say(Unsafe.IsNullRef(ref place) ? "null ref" : $"ref #{Text(number)} {Described(place)}");
    }

    /// <summary>A new place on the heap, whose last value is noted when the call has ended.</summary>
    public static ref T Keep<T>(T value)
    {
        var place = new Kept<T> { Value = value };
        kept.Add(place);
        return ref place.Value;
    }

    /// <summary>What the caller notes next is the method's result.</summary>
    public static void Returned() => Say("returned");

    public static void Collect() => GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);

    internal static void Begin(bool describing)
    {
        kept.Clear();
        (words, digest, steps) = (describing ? [] : null, 0, 0);
    }

    internal static string End(Exception? escaped)
    {
        if (steps > MostSteps)
        {
            return "no end";
        }

        steps = Math.Min(steps, MostSteps / 2);
        if (escaped is not null)
        {
            Say("threw " + Described(escaped));
        }

        kept.ForEach(place => place.Note());
        string hash = digest.ToString("x16", CultureInfo.InvariantCulture);
        return words is null ? hash : string.Join(", ", words) + (steps > words.Count ? $", ... ({Text(steps)} in all, hash {hash})" : "");
    }

    internal static void Say(string text)
    {
        long hash = 0;
        foreach (char letter in text)
        {
            hash = (hash * 1099511628211) ^ letter;
        }

        Add(hash, 4, Wants ? Printable(text) : null);
    }

    private static bool Wants => words?.Count < StepsDescribed;

    private static void Add(long bits, int kind, string? word)
    {
        // A rewrite that makes a loop endless is then a wrong result, which is quicker to find than a hang.
        if (++steps > MostSteps)
        {
            throw new TimeoutException();
        }

        digest = (long)ulong.RotateLeft((ulong)((digest ^ bits) * -0x61c8864680b583eb), 29) + kind;
        if (word is not null)
        {
            words!.Add(word);
        }
    }

    internal static string Described(object? value) => value switch
    {
        null => "null",
        string text => $"\"{text}\"",
        Trouble trouble => $"{trouble.GetType().Name} {Text(trouble.Code)}",
        RuntimeWrappedException wrapped => Described(wrapped.WrappedException),
        Exception => value.GetType().Name,
        Task<int> task => "Task " + Text(task.Result),
        Task => "Task", // a profiler may return a task of its own
        IFormattable number => $"{value.GetType().Name} {Text(number)}",
        IEnumerable items => $"[{string.Join(' ', Each(items))}]",
        _ => value.ToString()!,
    };

    private static IEnumerable<string> Each(IEnumerable items)
    {
        foreach (object? item in items)
        {
            yield return Described(item);
        }
    }

    private static string Text(IFormattable number) => number.ToString(null, CultureInfo.InvariantCulture);

    private static string Printable(string text) =>
        string.Concat(text.Take(60).Select(letter => letter is >= ' ' and <= '~' ? letter.ToString() : $"\\u{(int)letter:x4}"))
        + (text.Length > 60 ? $"... ({Text(text.Length)} characters)" : "");

    private sealed class Kept<T> : IKept
    {
        public T Value = default!;

        public void Note() => Say("kept " + Described(Value));
    }
}
