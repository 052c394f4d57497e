using System.Diagnostics.Tracing;

namespace EventPipe;

public static class OrderEvents
{
    [EventSource(Name = "Corcheck-Orders")]
    private sealed class Orders : EventSource
    {
        [Event(1)]
        public void Placed(int number, string item) => WriteEvent(1, number, item);

        [Event(2, Version = 3)]
        public void Paid(long cents) => WriteEvent(2, cents);
    }

    public static void Run()
    {
        using var orders = new Orders();
        orders.Placed(0x11223344, "tea");
        orders.Paid(0x0102030405060708);
        Expect.Equal("Corcheck-Orders", orders.Name);
        Expect.Equal(null, orders.ConstructionException);
    }
}
