using Loop = Hooks.OnStackReplacement;

namespace Rewrite;

public static class OnStackReplacement
{
    public static void Run()
    {
        // A ReJIT does not reach a call that is under way, so short calls come first until it has taken effect.
        var sumTo = new Rewritten(typeof(Loop), nameof(Loop.SumTo));
        if (sumTo.MayBeRejitted)
        {
            do
            {
                Expect.Equal(1, Loop.SumTo(1));
            }
            while (sumTo.AwaitsRejit());
        }

        Expect.Equal(Loop.Count * (Loop.Count + 1) / 2, Loop.SumTo(Loop.Count));

        // The calls were too few for a tier-up, so any second compilation was for this loop.
        sumTo.NoteNewCode();
    }
}
