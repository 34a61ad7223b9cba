using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    /// <summary>Joins structures, characters and snow to a rigid-body engine.</summary>
    public sealed unsafe partial class World
    {
        private readonly PhysicsBackend physics;

        public World(WorldDesc desc)
        {
            physics = Call.Required(desc, nameof(desc)).Physics;
            if (physics != null && physics.HasWorld)
                throw new InvalidOperationException("this PhysicsBackend already serves another world");
            using (var call = Call.Begin(keepsObjects: true))
            {
                IntPtr made = IntPtr.Zero;
                Result status = NativeMethods.sunder_world_create(call.Context, (RawWorldDesc*)call.Write(desc), &made);
                call.Adopt(status, this, made);
            }
            physics.HasWorld = true;
        }

        /// <summary>
        /// Removes a prop or a character; an instance, its debris and all that are bonded to it; or an asset that has
        /// no instances. What rested on it wakes.
        /// </summary>
        public void Remove(ulong id)
        {
            using (var call = Call.Begin())
            {
                call.Check(NativeMethods.sunder_world_remove(call.Context, call.Change(this), id));
                if (guests.TryGetValue(id, out var guest))
                    guest.Leave();
                guests.Remove(id);
                LetGo(id);
            }
        }

        /// <summary>Replaces what the list holds by the events of the last update or step.</summary>
        public void GetEvents(List<WorldEvent> events)
        {
            Call.Required(events, nameof(events)).Clear();
            using (Hold())
            {
                WorldInfo info = Info;
                for (long i = 0; i < info.EventCount; i++)
                    events.Add(info.Events[i]);
            }
        }

        /// <summary>Replaces what the list holds by what ran into characters in the last update or step.</summary>
        public void GetCollisions(List<SunderCollision> collisions)
        {
            Call.Required(collisions, nameof(collisions)).Clear();
            using (Hold())
            {
                WorldInfo info = Info;
                for (long i = 0; i < info.CollisionCount; i++)
                    collisions.Add(info.Collisions[i]);
            }
        }

        /// <summary>A view of an instance, or null if there is none with this id.</summary>
        public WorldInstance GetInstance(ulong instance) => LendIfFound(
            new WorldInstance(), self => (IntPtr)NativeMethods.sunder_world_get_instance(self, instance), true);

        internal override void OnDestroyed()
        {
            physics.HasWorld = false;
            foreach (var guest in guests.Values)
                guest.Leave();
        }
    }
}
