namespace Classes;

public static class Hierarchy
{
    private interface IShape;

    private class Polygon;

    private sealed class Square : Polygon, IShape
    {
        public int Sides => 4;
    }

    private sealed class Unused : Polygon;

    public static void Run() => Expect.Equal(4, new Square().Sides);
}
