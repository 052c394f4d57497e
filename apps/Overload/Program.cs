// The web server of `repro gc-overload` and `overhead`: `dotnet Corcheck.Overload.dll PORT`, on loopback.
// A profiler may write to stdout, so the outcome of the start goes to the file CORCHECK_RESULT:
// "listening PORT NANOSECONDS", "unbound CAUSE" or "unready CAUSE". The server ends when its stdin does,
// or when it is asked to stop.
using System.Diagnostics;
using System.Net;
using System.Runtime;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Hosting;

namespace Corcheck;

public static class Program
{
    public static async Task<int> Main(string[] args)
    {
        // The empty builder reads no configuration, so no variable or file can add an address.
        WebApplicationBuilder builder = WebApplication.CreateEmptyBuilder(new());
        builder.WebHost.UseKestrelCore();
        builder.WebHost.ConfigureKestrel(kestrel => kestrel.Listen(IPAddress.Loopback, int.Parse(args[0])));
        WebApplication app = builder.Build();
        app.Run(Answer);
        try
        {
            await app.StartAsync();
        }
        catch (Exception error) when (error is IOException or System.Net.Sockets.SocketException)
        {
            Report("unbound " + error.GetBaseException().Message);
            return 1;
        }

        // The wait for the profiler is no part of the start-up time.
        long listening = Stopwatch.GetTimestamp();
        if (Readiness.Await() is string missed)
        {
            Report("unready " + missed);
            return 1;
        }

        Report($"listening {new Uri(app.Urls.Single()).Port} {listening}");
        // Not on a thread of the pool, which would then be one short.
        var closed = new TaskCompletionSource();
        new Thread(() =>
        {
            Console.OpenStandardInput().CopyTo(Stream.Null);
            closed.SetResult();
        })
        { IsBackground = true }.Start();
        await Task.WhenAny(closed.Task, app.WaitForShutdownAsync());
        return 0;
    }

    private static void Report(string line) =>
        File.AppendAllText(Environment.GetEnvironmentVariable("CORCHECK_RESULT")!, line + "\n");

    private static Task Answer(HttpContext context)
    {
        long? number = context.Request.Path.Value switch
        {
            "/order" => Shop.PriceOrder(),
            "/stock" => Shop.Stock(int.Parse(context.Request.Query["objects"]!)),
            "/collect" => Shop.TradeUntilCollected(),
            "/collections" => GC.CollectionCount(0),
            "/compiled" => JitInfo.GetCompiledMethodCount(),
            "/server-gc" => GCSettings.IsServerGC ? 1 : 0,
            "/background-gc" => CollectsInBackground() ? 1 : 0,
            _ => null,
        };
        string body = $"{number}\n";
        context.Response.StatusCode = number is null ? StatusCodes.Status404NotFound : StatusCodes.Status200OK;
        context.Response.ContentLength = body.Length;
        return context.Response.WriteAsync(body);
    }

    private static bool CollectsInBackground()
    {
        // The runtime collects a small heap in the foreground, whatever it is asked.
        byte[] ballast = new byte[32 << 20];
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: false);
        GC.Collect(); // waits for it
        GC.KeepAlive(ballast);
        return GC.GetGCMemoryInfo(GCKind.Background).Index > 0;
    }
}
