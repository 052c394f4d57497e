using System.Collections.Concurrent;
using System.Runtime.CompilerServices;

namespace Corcheck;

/// <summary>Gives async methods things to await, and completes them one at a time and in order, so that each run is the same.</summary>
public sealed class Pump
{
    private readonly ConcurrentQueue<Action> waiting = new();

    /// <summary>Its awaiter suspends, and resumes on the thread that calls Finish.</summary>
    public Task<T> Later<T>(T value) => Queued<T>(source => source.SetResult(value));

    /// <summary>Its awaiter suspends, and resumes on a new thread.</summary>
    public Task<T> Elsewhere<T>(T value) => Queued<T>(source =>
    {
        var thread = new Thread(() => source.SetResult(value));
        thread.Start();
        thread.Join();
    });

    public Task<T> Failing<T>(Exception error) => Queued<T>(source => source.SetException(error));

    /// <summary>An awaiter that is no task's, and always suspends.</summary>
    public Turn NextTurn() => new(this);

    /// <summary>Runs the call to its end, and throws what it threw.</summary>
    public void Finish(Task call)
    {
        // With a context, an await that does not want it would resume in the thread pool.
        SynchronizationContext? context = SynchronizationContext.Current;
        SynchronizationContext.SetSynchronizationContext(null);
        while (!call.IsCompleted)
        {
            if (waiting.TryDequeue(out Action? next))
            {
                next();
            }
            else
            {
                Thread.Sleep(1); // a profiler's wrapper may go on in the thread pool
            }
        }

        SynchronizationContext.SetSynchronizationContext(context);
        call.GetAwaiter().GetResult();
    }

    public T Finish<T>(Task<T> call)
    {
        Finish((Task)call);
        return call.Result;
    }

    public void Finish(ValueTask call) => Finish(call.AsTask());

    public T Finish<T>(ValueTask<T> call) => Finish(call.AsTask());

    private Task<T> Queued<T>(Action<TaskCompletionSource<T>> complete)
    {
        var source = new TaskCompletionSource<T>();
        waiting.Enqueue(() => complete(source));
        return source.Task;
    }

    public readonly struct Turn(Pump pump) : ICriticalNotifyCompletion
    {
        public bool IsCompleted => false;

        public Turn GetAwaiter() => this;

        public void GetResult()
        {
        }

        public void OnCompleted(Action continuation) => pump.waiting.Enqueue(continuation);

        public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
    }
}
