// What an async scenario awaits. It is in the runner so that none of its work shows in a canonical log.
namespace Corcheck;

/// <summary>Tasks that end when the scenario says. Their awaiters resume inside that call, in order.</summary>
public sealed class Gate<T>
{
    private readonly List<TaskCompletionSource<T>> sources = [];

    /// <summary>For one awaiter: a task resumes any further ones on the thread pool.</summary>
    public Task<T> NewTask()
    {
        sources.Add(new());
        return sources[^1].Task;
    }

    public void Open(T value) => sources.ForEach(source => source.SetResult(value));

    /// <summary>Opens it on a new thread of that name, and waits for the thread.</summary>
    public void OpenOn(string name, T value)
    {
        var thread = new Thread(() => Open(value)) { Name = name };
        thread.Start();
        thread.Join();
    }
}
