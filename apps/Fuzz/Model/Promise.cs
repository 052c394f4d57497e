using System.Runtime.CompilerServices;

namespace Fuzz;

/// <summary>A Task or a ValueTask, whose result may be void, and the methods that deal with it.</summary>
internal sealed record Promise(bool IsValueTask, Ty Result)
{
    private static readonly Ty Helpers = new Foreign("System.Runtime.CompilerServices", "AsyncHelpers");
    private static readonly Ty Variable = new Parameter(OfMethod: true, 0);

    public bool HasResult => Result != Ty.Void;

    public Ty Type => Of(Definition, Result);

    /// <summary>Takes the result, if there is one, and gives a task that will have it.</summary>
    public Callee Start => Callee.Of(typeof(Awaitables), Name).With(Arguments);

    /// <summary>Waits for the task without an await.</summary>
    public Callee Finish => Callee.Of(typeof(Awaitables), "Finish" + Name).With(Arguments);

    public Callee Await => AwaitOf(Definition);

    public Callee AwaitConfigured => AwaitOf(IsValueTask
        ? HasResult ? typeof(ConfiguredValueTaskAwaitable<>) : typeof(ConfiguredValueTaskAwaitable)
        : HasResult ? typeof(ConfiguredTaskAwaitable<>) : typeof(ConfiguredTaskAwaitable));

    private string Name => HasResult ? IsValueTask ? "ValueTaskOf" : "TaskOf" : IsValueTask ? "PlainValueTask" : "PlainTask";

    private Type Definition => IsValueTask ? HasResult ? typeof(ValueTask<>) : typeof(ValueTask) : HasResult ? typeof(Task<>) : typeof(Task);

    private Ty[] Arguments => HasResult ? [Result] : [];

    /// <summary>`name` is AwaitAwaiter or UnsafeAwaitAwaiter.</summary>
    public static Callee AwaitAwaiter(string name, Ty awaiter) => new Callee(Helpers, name, new Signature(Ty.Void, [Variable], Arity: 1)).With(awaiter);

    /// <summary>`option` is the type of its one parameter.</summary>
    public Callee Configure(Ty option) => Callee.Of(Definition, "ConfigureAwait", option) with { Owner = Type };

    private Ty Of(Type definition, Ty argument) => HasResult ? Ty.Generic(definition, argument) : Ty.Of(definition);

    private Callee AwaitOf(Type awaitable) =>
        new Callee(Helpers, "Await", new Signature(HasResult ? Variable : Ty.Void, [Of(awaitable, Variable)], Arity: Arguments.Length)).With(Arguments);
}
