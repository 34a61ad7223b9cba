using System;
using System.Runtime.InteropServices;

namespace Sunder
{
    /// <summary>Checks the lengths of arrays, and copies native ones.</summary>
    internal static unsafe class Arrays
    {
        public static int Length(Array items) => items?.Length ?? 0;

        public static int Index(int index, int length) =>
            (uint)index < (uint)length ? index : throw new IndexOutOfRangeException();

        public static long Area(int columns, int rows) => Count(columns) * Count(rows);

        public static long Sum(int[] counts)
        {
            long sum = 0;
            for (int i = 0; i < Length(counts); i++)
                sum += Count(counts[i]);
            return sum;
        }

        public static T[] AtLeast<T>(T[] items, long needed, string name)
        {
            Require(items, Length(items), needed, "elements", name);
            return items;
        }

        public static void Require(Array items, long length, long needed, string unit, string name)
        {
            if (length >= Count(needed))
                return;
            if (items == null)
                throw new ArgumentNullException(name);
            throw new ArgumentException($"{name} has {length} {unit}, but needs {needed}", name);
        }

        public static T[] Copy<T>(void* source, long count) where T : struct
        {
            var items = new T[count];
            CopyInto(items, source, count * Marshal.SizeOf<T>());
            return items;
        }

        /// <summary>The caller has made sure that the bytes fit.</summary>
        public static void CopyInto(Array items, void* source, long bytes)
        {
            if (bytes == 0)
                return;
            using (var call = Call.Begin())
                Buffer.MemoryCopy(source, call.Pin(items), bytes, bytes);
        }

        /// <summary>Packs the values of a strided view, each of <c>width</c> numbers of four bytes.</summary>
        public static T[] Gather<T>(Native.RawView view, int count, int width) where T : struct
        {
            if (view.Data == null)
                return null;
            var items = new T[(long)count * width];
            long bytes = 4L * width, stride = view.Stride == 0 ? bytes : view.Stride;
            using (var call = Call.Begin())
            {
                var target = (byte*)call.Pin(items);
                for (long i = 0; i < count; i++)
                    Buffer.MemoryCopy((byte*)view.Data + i * stride, target + i * bytes, bytes, bytes);
            }
            return items;
        }

        private static long Count(long count) =>
            count >= 0 ? count : throw new ArgumentException($"a count or a size is {count}, and must not be negative");
    }
}
