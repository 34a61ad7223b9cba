using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using Sunder.Native;

namespace Sunder
{
    /// <summary>IL2CPP looks for an attribute of this name on the methods that native code may call.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type delegateType) { }
    }

    // The context of a call, and its callbacks. Those are static, for the sake of ahead-of-time compilers, and no
    // exception leaves one: the first is thrown again once the library has returned.
    internal sealed unsafe partial class Call
    {
        // These fields keep the delegates from being collected.
        private static readonly ContextDescLog onLog = OnLog;
        private static readonly ContextDescRunTasks onRunTasks = OnRunTasks;
        private static readonly FractureDescDensity onDensity = OnDensity;
        private static readonly FractureDescProgress onProgress = OnProgress;

        private readonly List<string> warnings = new List<string>();
        private readonly void* user;
        private IntPtr serialContext, parallelContext, usedContext;
        private FractureDesc fracture;
        private Exception callbackFailure;

        public Call()
        {
            Libraries.EnsureVersion();
            user = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(this));
        }

        public IntPtr Context => usedContext =
            SunderLibrary.UseThreadPool ? Prepare(ref parallelContext, true) : Prepare(ref serialContext, false);

        public void Check(Result status)
        {
            if (callbackFailure != null)
                ExceptionDispatchInfo.Capture(callbackFailure).Throw();
            if (status != Result.Ok)
                throw new SunderException(status, Utf8.Read(NativeMethods.sunder_error_message(usedContext)));
        }

        public void Listen(FractureDesc desc, RawFractureDesc* raw)
        {
            fracture = desc;
            raw->DensityUser = raw->ProgressUser = user;
            if (desc.Density != null)
                raw->Density = Marshal.GetFunctionPointerForDelegate(onDensity);
            if (desc.Progress != null)
                raw->Progress = Marshal.GetFunctionPointerForDelegate(onProgress);
        }

        /// <summary>Returns the warnings that came in.</summary>
        private string[] EndCallbacks()
        {
            string[] heard = warnings.Count > 0 ? warnings.ToArray() : Array.Empty<string>();
            warnings.Clear();
            fracture = null;
            callbackFailure = null;
            return heard;
        }

        private IntPtr Prepare(ref IntPtr context, bool isParallel)
        {
            if (context != IntPtr.Zero)
                return context;
            var desc = RawContextDesc.Default;
            desc.Log = Marshal.GetFunctionPointerForDelegate(onLog);
            desc.RunTasks = isParallel ? Marshal.GetFunctionPointerForDelegate(onRunTasks) : IntPtr.Zero;
            desc.LogUser = desc.TasksUser = user;
            IntPtr made;
            Result status = NativeMethods.sunder_context_create(&desc, &made);
            if (status != Result.Ok)
                throw new SunderException(status, "a context could not be made");
            return context = made;
        }

        private static Call Of(void* user) => (Call)GCHandle.FromIntPtr((IntPtr)user).Target;

        private void Guard<T>(Action<T> action, T value)
        {
            try
            {
                if (callbackFailure == null)
                    action(value);
            }
            catch (Exception failure)
            {
                callbackFailure = failure;
            }
        }

        [MonoPInvokeCallback(typeof(ContextDescLog))]
        private static void OnLog(void* user, byte* message) => Of(user).warnings.Add(Utf8.Read(message));

        [MonoPInvokeCallback(typeof(ContextDescRunTasks))]
        private static void OnRunTasks(void* user, IntPtr task, void* data, int count)
        {
            var run = Marshal.GetDelegateForFunctionPointer<SunderTask>(task);
            var shared = (IntPtr)data;
            Parallel.For(0, count, index => run((void*)shared, index));
        }

        [MonoPInvokeCallback(typeof(FractureDescDensity))]
        private static double OnDensity(void* user, DVec3 point)
        {
            var call = Of(user);
            double density = 1;
            call.Guard(at => density = call.fracture.Density(at), point);
            return density;
        }

        [MonoPInvokeCallback(typeof(FractureDescProgress))]
        private static void OnProgress(void* user, int stage) =>
            Of(user).Guard(Of(user).fracture.Progress, (FractureStage)stage);
    }
}
