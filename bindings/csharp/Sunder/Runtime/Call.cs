using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Sunder
{
    /// <summary>
    /// One trip into the library. Until it is disposed, it has a context to itself, and keeps the objects, arrays
    /// and strings that it passes alive and in place.
    /// </summary>
    internal sealed unsafe partial class Call : IDisposable
    {
        private readonly List<SunderObject> leases = new List<SunderObject>();
        private readonly List<GCHandle> pins = new List<GCHandle>();
        private readonly List<IntPtr> blocks = new List<IntPtr>();

        /// <summary>Whether what it makes or changes goes on using the objects that it passes.</summary>
        public bool KeepsObjects { get; private set; }

        public static Call Begin(bool keepsObjects = false)
        {
            var call = Gate.Enter();
            call.KeepsObjects = keepsObjects;
            return call;
        }

        public static T Required<T>(T value, string name) where T : class =>
            value ?? throw new ArgumentNullException(name);

        public static void* Found(void* item, int index) =>
            item != null ? item : throw new ArgumentOutOfRangeException(nameof(index), $"there is nothing at {index}");

        public IntPtr Read(SunderObject item) => item?.Lease(this) ?? IntPtr.Zero;

        public IntPtr Change(SunderObject item)
        {
            if (item != null && !item.IsDisposed && item.IsReadOnly)
                throw new InvalidOperationException($"this {item.TypeName} is read-only: another object has it");
            return Read(item);
        }

        public IntPtr* ReadAll(SunderObject[] items)
        {
            if (items == null)
                return null;
            var pointers = (IntPtr*)Allocate((long)items.Length * sizeof(IntPtr));
            for (int i = 0; i < items.Length; i++)
                pointers[i] = Read(items[i]);
            return pointers;
        }

        public void Track(SunderObject item) => leases.Add(item);

        public void* Pin(Array items)
        {
            if (items == null)
                return null;
            var pin = GCHandle.Alloc(items, GCHandleType.Pinned);
            pins.Add(pin);
            return (void*)pin.AddrOfPinnedObject();
        }

        public byte* Text(string text)
        {
            if (text == null)
                return null;
            if (text.IndexOf('\0') >= 0)
                throw new ArgumentException("a name must not hold the character U+0000");
            int length = Encoding.UTF8.GetByteCount(text);
            var bytes = (byte*)Allocate(length + 1L);
            fixed (char* letters = text)
                Encoding.UTF8.GetBytes(letters, text.Length, bytes, length);
            bytes[length] = 0;
            return bytes;
        }

        public void* Write(Record record)
        {
            if (record == null)
                return null;
            void* target = Allocate(record.NativeSize);
            record.WriteTo(this, target);
            return target;
        }

        public void* WriteAll(Record[] records)
        {
            if (Arrays.Length(records) == 0)
                return null;
            int gap = Array.IndexOf(records, null);
            if (gap >= 0)
                throw new ArgumentException($"element {gap} of a {records.GetType().Name} is null");
            long stride = records[0].NativeSize;
            var target = (byte*)Allocate(records.Length * stride);
            for (int i = 0; i < records.Length; i++)
                records[i].WriteTo(this, target + i * stride);
            return target;
        }

        /// <summary>Gives what the call has made to <c>owner</c>, or throws if it failed.</summary>
        public T Adopt<T>(Result status, T owner, IntPtr made) where T : SunderObject
        {
            if (status == Result.Ok)
                owner.Own(made);
            if (callbackFailure != null)
                owner.Dispose();
            Check(status);
            for (int i = 0; KeepsObjects && i < leases.Count; i++)
                owner.Keep(leases[i], 0);
            return owner;
        }

        /// <summary>Makes <c>keeper</c> hold the other objects under <c>id</c>, or throws if the call failed.</summary>
        public void KeepIn(Result status, SunderObject keeper, ulong id)
        {
            Check(status);
            foreach (var item in leases)
            {
                if (item != keeper)
                    keeper.Keep(item, id);
            }
        }

        public void Dispose()
        {
            leases.ForEach(item => item.Release());
            pins.ForEach(pin => pin.Free());
            blocks.ForEach(block => Marshal.FreeHGlobal(block));
            leases.Clear();
            pins.Clear();
            blocks.Clear();
            string[] heard = EndCallbacks();
            Gate.Leave(this);
            foreach (string message in heard)
                SunderLibrary.Warn(message);
        }

        public void* Allocate(long bytes)
        {
            IntPtr block = Marshal.AllocHGlobal((IntPtr)bytes);
            blocks.Add(block);
            return (void*)block;
        }
    }
}
