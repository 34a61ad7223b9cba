using System;
using System.Runtime.InteropServices;
using Sunder.Native;

namespace Sunder
{
    /// <summary>The rigid-body engine under one world.</summary>
    public sealed unsafe partial class PhysicsBackend
    {
        public string Name => Inspect(() => Utf8.Read(((RawPhysics*)Handle)->Name));

        internal bool HasWorld { get; set; }

        /// <summary>Takes over a <see cref="RawPhysics"/> table of your own, and destroys it in the end.</summary>
        public static PhysicsBackend FromTable(IntPtr table)
        {
            if (table == IntPtr.Zero)
                throw new ArgumentNullException(nameof(table));
            var backend = new PhysicsBackend();
            backend.Own(table);
            return backend;
        }

        internal override void Destroy(IntPtr self)
        {
            var table = (RawPhysics*)self;
            if (table->Destroy != IntPtr.Zero)
                Marshal.GetDelegateForFunctionPointer<PhysicsDestroy>(table->Destroy)(table->Self);
        }
    }
}
