using System;
using System.Collections.Generic;
using System.Linq;

namespace Sunder.Tests
{
    internal static class Expect
    {
        public static void That(bool claim, string failure)
        {
            if (!claim)
                throw new Exception(failure);
        }

        public static void Equal<T>(T expected, T actual) =>
            That(EqualityComparer<T>.Default.Equals(expected, actual), $"expected {expected}, but got {actual}");

        public static void Same<T>(IEnumerable<T> expected, IEnumerable<T> actual) =>
            That(expected.SequenceEqual(actual), "the sequences differ");

        public static void Near(double expected, double actual, double tolerance = 1e-4) =>
            That(Math.Abs(expected - actual) <= tolerance, $"expected {expected} within {tolerance}, but got {actual}");

        public static void Near(DVec3 expected, DVec3 actual, double tolerance = 1e-4)
        {
            Near(expected.X, actual.X, tolerance);
            Near(expected.Y, actual.Y, tolerance);
            Near(expected.Z, actual.Z, tolerance);
        }

        public static T Throws<T>(Action action, string words = "") where T : Exception
        {
            try
            {
                action();
            }
            catch (T failure)
            {
                That(failure.Message.Contains(words), $"\"{failure.Message}\" does not say \"{words}\"");
                return failure;
            }
            throw new Exception($"expected a {typeof(T).Name}");
        }

        /// <summary>What one of the methods that fill a list gives.</summary>
        public static List<T> Listed<T>(Action<List<T>> fill)
        {
            var items = new List<T>();
            fill(items);
            return items;
        }
    }
}
