using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;

namespace Sunder
{
    /// <summary>
    /// An object of the library. Dispose of them in any order: each is freed once nothing else needs it. Using one
    /// after that throws ObjectDisposedException, and so does using a view of something that is gone.
    /// </summary>
    public abstract class SunderObject : IDisposable
    {
        private readonly HashSet<(SunderObject Item, ulong Id)> kept = new HashSet<(SunderObject, ulong)>();
        private IntPtr pointer;
        private int references, closed;

        // A view owns nothing. At each use it finds its pointer from its owner's.
        private SunderObject owner;
        private Func<IntPtr, IntPtr> find;
        private bool isFleeting;

        internal SunderObject() { }

        ~SunderObject()
        {
            Gate.Abandon(this);
        }

        /// <summary>Whether this, or the object that it is a view of, has been disposed.</summary>
        public bool IsDisposed => Volatile.Read(ref closed) > 0 || (owner != null && owner.IsDisposed);

        /// <summary>For Sunder.Native. Keep this object reachable for as long as you use the pointer.</summary>
        public IntPtr Handle
        {
            get
            {
                using (var call = Call.Begin())
                    return call.Read(this);
            }
        }

        internal virtual bool IsReadOnly => owner != null;

        internal string TypeName => GetType().Name;

        internal bool IsShared => Volatile.Read(ref references) > 1;

        public void Dispose()
        {
            using (var call = Call.Begin())
            {
                Detach(call);
                Close();
            }
            GC.SuppressFinalize(this);
        }

        internal virtual void Destroy(IntPtr self) { }

        /// <summary>For a view that takes itself out of its owner when it is disposed.</summary>
        internal virtual void Detach(Call call) { }

        internal virtual void OnDestroyed() { }

        internal void Own(IntPtr made)
        {
            pointer = made;
            references = 1;
        }

        /// <summary>Makes a view of something inside this. What is fleeting may go before its owner does.</summary>
        internal T Lend<T>(T view, Func<IntPtr, IntPtr> finder, bool fleeting = false) where T : SunderObject
        {
            SunderObject lent = view;
            lent.owner = this;
            lent.find = finder;
            lent.isFleeting = fleeting;
            GC.SuppressFinalize(view);
            return view;
        }

        /// <summary>The same, or null if there is no such thing now.</summary>
        internal T LendIfFound<T>(T view, Func<IntPtr, IntPtr> finder, bool fleeting = false) where T : SunderObject
        {
            using (var call = Call.Begin())
                return finder(call.Read(this)) == IntPtr.Zero ? null : Lend(view, finder, fleeting);
        }

        /// <summary>Keeps the native memory in place until the call that it returns is disposed.</summary>
        internal Call Hold()
        {
            var call = Call.Begin();
            try
            {
                call.Read(this);
                return call;
            }
            catch
            {
                call.Dispose();
                throw;
            }
        }

        internal T Inspect<T>(Func<T> read)
        {
            using (Hold())
                return read();
        }

        internal IntPtr Lease(Call call)
        {
            if (IsDisposed)
                throw new ObjectDisposedException(TypeName);
            if (owner != null)
                return LeaseView(call);
            Retain();
            call.Track(this);
            return pointer;
        }

        /// <summary>This also holds what the item holds now, since a job may read what its world lets go.</summary>
        internal void Keep(SunderObject item, ulong id)
        {
            if (kept.Add((item, id)))
                item.Retain();
            foreach (var indirect in item.kept)
                Keep(indirect.Item, id);
        }

        internal T FindKept<T>() where T : SunderObject => kept.Select(entry => entry.Item).OfType<T>().First();

        internal void LetGo(ulong id)
        {
            foreach (var entry in kept)
            {
                if (entry.Id == id)
                    entry.Item.Release();
            }
            kept.RemoveWhere(entry => entry.Id == id);
        }

        internal void Close()
        {
            if (Interlocked.Exchange(ref closed, 1) == 0 && pointer != IntPtr.Zero)
                Release();
        }

        internal void Release()
        {
            if (Interlocked.Decrement(ref references) > 0)
                return;
            Destroy(pointer);
            OnDestroyed();
            foreach (var entry in kept)
                entry.Item.Release();
            kept.Clear();
        }

        private IntPtr LeaseView(Call call)
        {
            if (isFleeting && call.KeepsObjects)
                throw new InvalidOperationException($"this {TypeName} may go at any time; use a copy to build on");
            IntPtr found = find(owner.Lease(call));
            if (found == IntPtr.Zero)
                throw new ObjectDisposedException(TypeName, $"its {owner.TypeName} does not have it now");
            return found;
        }

        // The count never rises from zero, even if another thread disposes of the object meanwhile.
        private void Retain()
        {
            int seen;
            do
            {
                seen = Volatile.Read(ref references);
                if (seen == 0)
                    throw new ObjectDisposedException(TypeName);
            }
            while (Interlocked.CompareExchange(ref references, seen + 1, seen) != seen);
        }
    }
}
