namespace Gc;

public static class WeakTable
{
    private sealed class LiveKey;

    private sealed class LiveValue;

    private sealed class DeadKey;

    private sealed class DeadValue;

    public static void Run()
    {
        var table = new ConditionalWeakTable<object, object>();
        var key = new LiveKey();
        WeakReference deadValue = Fill(table, key);

        GC.Collect();

        Expect.True(table.TryGetValue(key, out object? value) && value is LiveValue);
        Expect.True(!deadValue.IsAlive);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference Fill(ConditionalWeakTable<object, object> table, LiveKey key)
    {
        var deadValue = new DeadValue();
        table.Add(key, new LiveValue());
        table.Add(new DeadKey(), deadValue);
        return new WeakReference(deadValue);
    }
}
