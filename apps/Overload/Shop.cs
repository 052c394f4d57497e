// The server's work: a catalogue that lives for ever, and orders that die young.
namespace Corcheck;

internal static class Shop
{
    private const int ProductsPerShelf = 1000;
    private const int LinesPerOrder = 4000;
    private const int LinesPerParcel = 100;
    private const int OrdersPerReceipt = 10;

    private static readonly List<Product[]> shelves = [];
    private static int orders;

    // Keeps the JIT from putting the lines on the stack.
    [ThreadStatic]
    private static Line? lastParcel;

    private sealed record Product(long Price);

    private sealed record Line(Product Product, Line? Next);

    // What the profiler in the story wants to hear of.
    private sealed class Receipt
    {
        private static int finalized;

        ~Receipt() => finalized++;
    }

    /// <summary>Grows the catalogue, makes it old, and returns the size of the live heap. No order may be in progress.</summary>
    public static long Stock(int objects)
    {
        do
        {
            shelves.Add([.. Enumerable.Range(1, ProductsPerShelf).Select(price => new Product(price))]);
        }
        while (shelves.Count * (long)ProductsPerShelf < objects);

        GC.Collect();
        GC.Collect();
        return GC.GetTotalMemory(forceFullCollection: false);
    }

    public static long PriceOrder()
    {
        int order = Interlocked.Increment(ref orders) & int.MaxValue;
        if (order % OrdersPerReceipt == 0)
        {
            GC.KeepAlive(new Receipt());
        }

        Product[] shelf = shelves[order % shelves.Count];
        long total = 0;
        for (int first = 0; first < LinesPerOrder; first += LinesPerParcel)
        {
            Line? parcel = null;
            for (int line = first; line < first + LinesPerParcel; line++)
            {
                parcel = new Line(shelf[line % ProductsPerShelf], parcel);
                total += parcel.Product.Price;
            }

            lastParcel = parcel;
        }

        return total;
    }

    /// <summary>Takes orders until they cause a collection, and returns how many that took.</summary>
    public static long TradeUntilCollected()
    {
        long taken = 0;
        for (int before = GC.CollectionCount(0); GC.CollectionCount(0) == before; taken++)
        {
            PriceOrder();
        }

        return taken;
    }
}
