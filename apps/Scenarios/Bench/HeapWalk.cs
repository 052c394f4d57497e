// For ci/bench: prints the seconds that one collection of a settled heap takes.
using System.Diagnostics;

namespace Bench;

public static class HeapWalk
{
    private class Node
    {
        public object? Next;
    }

    private sealed class Node<T> : Node
    {
        public T? Value;
    }

    // Types and sizes in no order, so that few neighbours are alike.
    private static object Mixed(Random random, object? last) => random.Next(8) switch
    {
        0 => new string('x', 1 + random.Next(20)),
        1 => new byte[random.Next(40)],
        2 => new Node<int> { Value = 1 },
        3 => new Node<Guid> { Value = Guid.Empty },
        4 => new Node<long> { Value = 1 },
        5 => new Node<object> { Value = last },
        6 => new object(),
        _ => new Node { Next = last },
    };

    public static void Run()
    {
        int live = int.Parse(Environment.GetEnvironmentVariable("BENCH_OBJECTS") ?? "1");
        string? shape = Environment.GetEnvironmentVariable("BENCH_SHAPE");
        var objects = new object?[live];
        var doomed = new object?[shape == "fragmented" ? live / 10 : 0];
        Random random = new(1);
        object? last = null;
        for (int i = 0; i < objects.Length; i++)
        {
            objects[i] = last = shape == "alike" ? new Node() : Mixed(random, last);
            if (i % 10 == 0 && i / 10 < doomed.Length)
            {
                doomed[i / 10] = new object();
            }
        }

        GC.Collect();
        Array.Clear(doomed);
        long start = Stopwatch.GetTimestamp();
        GC.Collect();
        Console.WriteLine(Stopwatch.GetElapsedTime(start).TotalSeconds);
        Expect.True(objects[^1] is not null);
    }
}
