namespace Sunder
{
    /// <summary>Plain data that is copied to or from a C struct. It owns nothing native, and may be reused.</summary>
    public abstract unsafe class Record
    {
        internal Record() { }

        internal abstract int NativeSize { get; }

        /// <summary>What the library never hands back has nothing to read.</summary>
        internal virtual void ReadFrom(void* source) { }

        /// <summary>What the struct points at lasts until the call ends.</summary>
        internal abstract void WriteTo(Call call, void* target);

        internal static T Read<T>(void* source) where T : Record, new()
        {
            if (source == null)
                return null;
            var record = new T();
            record.ReadFrom(source);
            return record;
        }

        internal static T[] ReadAll<T>(void* source, int count) where T : Record, new()
        {
            var records = new T[count];
            for (int i = 0; i < count; i++)
            {
                records[i] = new T();
                records[i].ReadFrom((byte*)source + (long)i * records[i].NativeSize);
            }
            return records;
        }
    }
}
