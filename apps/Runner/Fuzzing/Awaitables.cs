// What generated runtime-async methods await. The call's input decides whether each task has completed,
// completes later, completes on another thread, or fails.
namespace Corcheck.Fuzzing;

public static class Awaitables
{
    private static Pump pump = new();

    public static Task<T> TaskOf<T>(T value) => Draw.Random.Below(12) switch
    {
        < 3 => Task.FromResult(value),
        < 8 => pump.Later(value),
        < 10 => pump.Elsewhere(value),
        10 => pump.Failing<T>(Draw.Exception()),
        _ => Task.FromException<T>(Draw.Exception()),
    };

    public static ValueTask<T> ValueTaskOf<T>(T value) => Draw.Random.OneIn(4) ? new(value) : new(TaskOf(value));

    public static Task PlainTask() => TaskOf(0);

    public static ValueTask PlainValueTask() => Draw.Random.OneIn(4) ? default : new(PlainTask());

    public static Pump.Turn NextTurn() => pump.NextTurn();

    // For code that cannot await.
    public static void FinishPlainTask(Task call) => pump.Finish(call);

    public static void FinishPlainValueTask(ValueTask call) => pump.Finish(call);

    public static T FinishTaskOf<T>(Task<T> call) => pump.Finish(call);

    public static T FinishValueTaskOf<T>(ValueTask<T> call) => pump.Finish(call);

    /// <summary>An earlier call may have left tasks that it never awaited.</summary>
    internal static void Begin() => pump = new();
}
