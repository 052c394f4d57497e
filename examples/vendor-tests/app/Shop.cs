using System.Reflection;
using System.Reflection.Emit;

namespace Shop;

// An ordinary app, for the Python tests.
public static class Program
{
    public static void Main(string[] prices) => Console.WriteLine($"total {prices.Sum(int.Parse)}");
}

// A scenario, for checks/shop/discounts.check. It returns whether its own results were right.
public static class Discounts
{
    public static bool Run()
    {
        var name = new AssemblyName("Shop.Rules");
        AssemblyBuilder rules = AssemblyBuilder.DefineDynamicAssembly(name, AssemblyBuilderAccess.Run);
        Type rule = rules.DefineDynamicModule("Shop.Rules").DefineType("HalfPrice").CreateType();
        return rule.Assembly.GetName().Name == "Shop.Rules";
    }
}
