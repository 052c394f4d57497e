// What the app knows of its own heap, as lines of JSON for the tests to hold against the map.
// Collections are numbered as the map numbers them. A profiler's own collections may move or
// promote an object at any time, so none of this is an expectation.
using System.Text;

namespace Heap;

internal readonly record struct Sighting(int Collection, nuint Address, int Generation)
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Sighting Of(object target) =>
        new(GC.CollectionCount(0), Unsafe.As<object, nuint>(ref target), GC.GetGeneration(target));
}

internal static class Facts
{
    public static void Compact(int generation) =>
        GC.Collect(generation, GCCollectionMode.Forced, blocking: true, compacting: true);

    public static void Tell(string name, Sighting seen) =>
        Tell(name, ("collection", seen.Collection), ("address", (long)seen.Address), ("generation", seen.Generation));

    public static void Tell(string name, params (string Key, long Value)[] figures)
    {
        StringBuilder line = new($"{{\"name\": \"{name}\"");
        foreach ((string key, long value) in figures)
        {
            line.Append($", \"{key}\": {value}");
        }

        using Stream output = Console.OpenStandardOutput();
        output.Write(Encoding.UTF8.GetBytes(line + "}\n"));
    }

    /// <summary>The collector's own figures for the last collection.</summary>
    public static void TellTotals()
    {
        GCMemoryInfo info = GC.GetGCMemoryInfo();
        Tell("total", ("collection", info.Index), ("used", info.HeapSizeBytes), ("free", info.FragmentedBytes),
            ("committed", info.TotalCommittedBytes));
        string[] names = ["gen0", "gen1", "gen2", "large", "pinned"];
        for (int i = 0; i < names.Length; i++)
        {
            GCGenerationInfo generation = info.GenerationInfo[i];
            Tell(names[i], ("used", generation.SizeAfterBytes), ("free", generation.FragmentationAfterBytes));
        }
    }
}
