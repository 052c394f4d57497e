namespace Gc;

public static class HeapGraph
{
    private sealed class Parent
    {
        public Child? Child;
        public Leaf?[]? Leaves;
    }

    private sealed class Child
    {
        public Parent? Parent;
    }

    private sealed class Leaf;

    private sealed class Unreachable;

    public static void Run()
    {
        var leaf = new Leaf();
        var parent = new Parent { Child = new Child(), Leaves = [leaf, null, leaf] };
        parent.Child.Parent = parent;
        WeakReference unreachable = Garbage.Make<Unreachable>();

        GC.Collect();

        Expect.True(!unreachable.IsAlive);
        Expect.True(parent.Child.Parent == parent);
        Expect.True(parent.Leaves[2] == leaf);
        GC.KeepAlive(parent);
    }
}
