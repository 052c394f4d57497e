namespace Tracing;

public static class OddNames
{
    public static void Run()
    {
        var thread = new Thread(() => Classes.Emitter.CallMethod("Emitted.\"Quoted\"\nLine", "Escape\u001b[2J\t</script>\u202e\udc00é"))
        {
            Name = "odd\"\n\u001b\\",
        };
        thread.Start();
        thread.Join();
    }
}
