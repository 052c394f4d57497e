// For the soak of modules: a few methods to compile, in types that are nested, derived and generic.
using System.Runtime.CompilerServices;

namespace Plugin;

public static class Workload
{
    public static int Answer() => Order.Price() + Order.Line.Price() + Cart<int>.Price();

    public class Item;

    public class Order : Item
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Price() => 30;

        public sealed class Line : Order
        {
            [MethodImpl(MethodImplOptions.NoInlining)]
            public static new int Price() => 10;
        }
    }

    public sealed class Cart<T> : Item
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Price() => 2;
    }
}
