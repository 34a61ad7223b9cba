using System.Collections.Generic;

namespace Sunder
{
    /// <summary>
    /// Counts the calls under way, and reuses their state. Destroying an object may change another, as a limb does
    /// its pool, so what the garbage collector finds is destroyed only while no thread is inside the library.
    /// </summary>
    internal static class Gate
    {
        private static readonly object mutex = new object();
        private static readonly Stack<Call> idle = new Stack<Call>();
        private static readonly Queue<SunderObject> abandoned = new Queue<SunderObject>();
        private static int callCount;

        public static Call Enter()
        {
            lock (mutex)
            {
                var call = idle.Count > 0 ? idle.Pop() : new Call();
                callCount++;
                return call;
            }
        }

        public static void Leave(Call call)
        {
            lock (mutex)
            {
                callCount--;
                idle.Push(call);
                Sweep();
            }
        }

        public static void Abandon(SunderObject item)
        {
            lock (mutex)
            {
                abandoned.Enqueue(item);
                Sweep();
            }
        }

        private static void Sweep()
        {
            while (callCount == 0 && abandoned.Count > 0)
                abandoned.Dequeue().Close();
        }
    }
}
