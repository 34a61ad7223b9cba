using System;

namespace Sunder
{
    /// <summary>A call that the library refused. It has changed nothing, and the message names the cause.</summary>
    public sealed class SunderException : Exception
    {
        public SunderException(Result result, string message) : base(message)
        {
            Result = result;
        }

        public Result Result { get; }
    }
}
