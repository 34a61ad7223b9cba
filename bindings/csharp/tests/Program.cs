using System;
using System.Linq;
using System.Reflection;

namespace Sunder.Tests
{
    /// <summary>Runs each public method of each class whose name ends in "Tests".</summary>
    internal static class Program
    {
        /// <summary>The table of struct layouts that the generator wrote.</summary>
        public static string LayoutsPath { get; private set; }

        private static int Main(string[] arguments)
        {
            LayoutsPath = arguments[0];
            MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .ToArray();
            int passed = tests.Count(Passes);
            Console.WriteLine($"{passed} of {tests.Length} C# tests passed.");
            return passed > 0 && passed == tests.Length ? 0 : 1;
        }

        private static bool Passes(MethodInfo test)
        {
            try
            {
                test.Invoke(null, null);
                return true;
            }
            catch (TargetInvocationException failure)
            {
                Console.Error.WriteLine($"{test.DeclaringType.Name}.{test.Name}: {failure.InnerException}");
                return false;
            }
        }
    }
}
