namespace Oddities;

/// <summary>A module for startup/concurrent, with a first method for each thread.</summary>
internal static class Fresh
{
    public static Image Build()
    {
        var image = new Image("Fresh");
        image.Type("Methods");
        for (int i = 0; i < 4; i++)
        {
            image.Method($"First{i}", Static(Int), new Il().Int(i));
        }

        return image;
    }
}
