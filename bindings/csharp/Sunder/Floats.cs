using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Sunder.Native;

namespace Sunder
{
    /// <summary>
    /// An array of floats, or of structs that hold only floats, which the library reads or fills without a copy.
    /// Sunder's own arrays convert by themselves. For an engine's vectors and matrices, use <see cref="Of"/>.
    /// </summary>
    public unsafe struct Floats
    {
        private readonly Array items;

        private Floats(Array items, int width)
        {
            this.items = items;
            Count = (long)Arrays.Length(items) * width;
        }

        /// <summary>Of floats, not of elements.</summary>
        public long Count { get; }

        public bool IsMissing => items == null;

        public static implicit operator Floats(float[] items) => new Floats(items, 1);
        public static implicit operator Floats(Vec3[] items) => new Floats(items, 3);
        public static implicit operator Floats(SunderMatrix[] items) => new Floats(items, 16);

        public static Floats Of<T>(T[] items) where T : struct => new Floats(items, Element<T>.Width);

        /// <summary>Copies the floats into elements of any such type. Gives null if there is no array.</summary>
        public T[] ToArray<T>() where T : struct
        {
            if (IsMissing)
                return null;
            if (Count % Element<T>.Width != 0)
                throw new ArgumentException($"{Count} floats are not a whole number of {typeof(T).Name}");
            using (var call = Call.Begin())
                return Arrays.Copy<T>(call.Pin(items), Count / Element<T>.Width);
        }

        internal Array AtLeast(long needed, string name)
        {
            Arrays.Require(items, Count, needed, "floats", name);
            return items;
        }

        internal RawView View(Call call, long needed, string name) =>
            new RawView { Data = call.Pin(AtLeast(needed, name)) };

        internal void Fill(void* source, long count, string name)
        {
            if (!IsMissing && source != null)
                Arrays.CopyInto(AtLeast(count, name), source, count * sizeof(float));
        }

        private static bool HoldsOnlyFloats(Type type)
        {
            if (type.IsPrimitive || !type.IsValueType)
                return type == typeof(float);
            var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            return fields.Length > 0 && fields.All(field => HoldsOnlyFloats(field.FieldType));
        }

        private static class Element<T>
        {
            private static readonly int width = HoldsOnlyFloats(typeof(T)) ? Marshal.SizeOf<T>() / sizeof(float) : 0;

            public static int Width =>
                width > 0 ? width : throw new ArgumentException($"{typeof(T).Name} holds something other than floats");
        }
    }
}
