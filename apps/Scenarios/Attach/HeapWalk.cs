namespace Attach;

public static class HeapWalk
{
    private static Holder? kept;

    public static void Run()
    {
        kept = new Holder(new Held(7));
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        Attachment.Attach();
        GC.Collect();
        Attachment.Detach();
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        Expect.Equal(7, kept.Item.Number);
    }

    private sealed record Holder(Held Item);

    private sealed record Held(int Number);
}
