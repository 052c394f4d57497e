using Corcheck;

namespace Fuzz;

/// <summary>The awaits of a runtime-async method. None stands in a handler, or where a managed pointer is in use.</summary>
internal sealed class Awaits(Method m)
{
    private int bans;

    public bool AreAllowed => m.Slot.IsAsync && bans == 0 && m.Region.AndOuter().All(each => each.Kind <= RegionKind.Try);

    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    /// <summary>Writes code that has no await if `isBanned`, because it keeps something that a suspension would lose.</summary>
    public void Unless(bool isBanned, Action write)
    {
        bans += isBanned ? 1 : 0;
        write();
        bans -= isBanned ? 1 : 0;
    }

    /// <summary>A statement.</summary>
    public void Pause()
    {
        Dice.Choose(
            (4, () => Await(new Promise(Dice.OneIn(3), Ty.Void), () => { })),
            (2, OfAwaiter),
            (1, WithOptions));
        Code.Int(m.Ways).Note(Ty.Int32);
    }

    /// <summary>Pushes a value that has been a task's result.</summary>
    public void PassThrough(Ty type) => Await(new Promise(Dice.OneIn(3), type), () => m.Values.Write(type));

    /// <summary>Turns the task that a call has just pushed into its result.</summary>
    public void Settle(Promise promise)
    {
        if (AreAllowed && Dice.AllButOneIn(4))
        {
            Suspend(Awaiting.AwaitOfGeneratedMethod, promise.Await);
        }
        else
        {
            Code.Call(promise.Finish).Has(Awaiting.CallWithoutAwait);
        }
    }

    private void Await(Promise promise, Action result)
    {
        result();
        Code.Call(promise.Start).Has(promise.IsValueTask ? Awaiting.AwaitOfValueTask : Awaiting.AwaitOfTask);
        Dice.Choose(
            (6, () => Suspend(Awaiting.AwaitAfterItsCall, promise.Await)),
            (3, () => Configured(promise)),
            (2, () =>
            {
                Variable task = Code.Local(promise.Type);
                Code.Store(task);
                m.Block(0, 1);
                Code.Load(task);
                Suspend(Awaiting.AwaitOfLocal, promise.Await);
            }),
            (1, () =>
            {
                m.Block();
                Suspend(Awaiting.StatementsBetweenCallAndAwait, promise.Await);
            }));
    }

    private void Configured(Promise promise)
    {
        if (promise.IsValueTask)
        {
            Variable task = Code.Local(promise.Type);
            Code.Store(task).Address(task);
        }

        Code.Int(Dice.Below(2)).Call(promise.Configure(Ty.Boolean), promise.IsValueTask ? "call" : "callvirt");
        Suspend(Awaiting.ConfigureAwait, promise.AwaitConfigured);
    }

    private void WithOptions()
    {
        var promise = new Promise(IsValueTask: false, Ty.Void);
        Code.Call(promise.Start).Int((int)ConfigureAwaitOptions.SuppressThrowing + Dice.Below(2))
            .Call(promise.Configure(Ty.Of(typeof(ConfigureAwaitOptions))), "callvirt");
        Suspend(Awaiting.ConfigureAwaitWithOptions, promise.AwaitConfigured);
    }

    private void OfAwaiter()
    {
        Code.Call(Callee.Of(typeof(Awaitables), nameof(Awaitables.NextTurn)));
        Suspend(Awaiting.CustomAwaiter, Promise.AwaitAwaiter(Dice.Among(["UnsafeAwaitAwaiter", "AwaitAwaiter"]), Ty.Of(typeof(Pump.Turn))));
    }

    private void Suspend(Awaiting form, Callee await)
    {
        Code.Has(form);
        Code.Features.Add(Features.Hint + "an await");
        if (Code.Depth > 1)
        {
            Code.Has(Awaiting.AwaitWithValuesOnTheStack);
        }

        if (m.Region.Kind == RegionKind.Try)
        {
            Code.Has(m.Region.Nesting > 1 ? Awaiting.AwaitInNestedTry : Awaiting.AwaitInTry);
        }

        if (m.Branches.Targets.Exists(each => each.Loops))
        {
            Code.Has(Awaiting.AwaitInLoop);
        }

        Code.Call(await);
    }
}
