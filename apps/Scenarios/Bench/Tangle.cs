// For ci/bench: a heap whose references lead anywhere, so that its log has few lines that are alike.
namespace Bench;

public static class Tangle
{
    private class Node
    {
        public Node? A, B, C, D, E, F;
    }

    private sealed class Node<T> : Node;

    public static void Run()
    {
        var nodes = new Node[int.Parse(Environment.GetEnvironmentVariable("BENCH_OBJECTS") ?? "1")];
        Random random = new(1);
        for (int i = 0; i < nodes.Length; i++)
        {
            nodes[i] = random.Next(8) switch
            {
                0 => new Node<byte>(),
                1 => new Node<short>(),
                2 => new Node<int>(),
                3 => new Node<long>(),
                4 => new Node<float>(),
                5 => new Node<double>(),
                6 => new Node<char>(),
                _ => new Node(),
            };
        }

        Node Any() => nodes[random.Next(nodes.Length)];
        foreach (Node node in nodes)
        {
            (node.A, node.B, node.C, node.D, node.E, node.F) = (Any(), Any(), Any(), Any(), Any(), Any());
        }

        GC.Collect();
        Expect.True(nodes[^1].F is not null);
    }
}
