using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using Sunder.Native;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static unsafe class LifetimeTests
    {
        private static readonly PhysicsDestroy onDestroy = self => Interlocked.Increment(ref *(int*)self);

        public static void AFreedObjectAndItsViewsThrow()
        {
            Part part = OnSpine(Block(0));
            Skeleton view = part.Skeleton;
            part.Dispose();
            part.Dispose();
            Throws<ObjectDisposedException>(() => part.Save(), "Part");
            Throws<ObjectDisposedException>(() => view.Find("trunk"), "Skeleton");
            Throws<ObjectDisposedException>(() => Part.Merge(new[] { new MergeItem { Part = part } }));
        }

        public static void AJobOutlivesAllThatItReads()
        {
            World world = WorldTests.NewWorld();
            Breakable wall = Wall();
            ulong asset = world.AddAsset(new AssetDesc { Breakable = wall });
            ulong instance = world.AddInstance(new InstanceDesc { Asset = asset });
            using (Job job = world.BeginSlice(instance, LevelBlade(0.5)))
            {
                wall.Dispose();
                world.Remove(instance);
                world.Remove(asset);
                world.Dispose();
                job.Run();
                That(!job.Apply(), "a job cut what was removed");
            }
        }

        public static void AStructureOutlivesItsGraphAndPieces()
        {
            Structure structure;
            using (Breakable wall = Wall())
            using (var graph = new BondGraph(wall.Describe()))
            using (var pieces = Breakable.FractureChunk(wall, 0))
            {
                structure = new Structure(graph);
                structure.Split(0, pieces);
            }
            structure.Update(Constants.Unlimited);
            That(structure.TryGetIsland(structure.GetIslands().Single(), out var island), "there is no island");
            Near(0.5 * new SunderMaterial().Density, island.Mass, 0.1);
            Near(Wall().GetChunk(0).Volume, Volume(structure.GetPieces(0)));
        }

        public static void WhatIsDisposedDuringACallIsFreedAfterIt()
        {
            var solid = new Solid(new[] { Box(1, 1, 1) });
            Near(1, Volume(Breakable.FractureSolid(solid, new FractureDesc { Progress = _ => solid.Dispose() })));
            That(solid.IsDisposed, "it was not disposed");
        }

        public static void AnObjectIsDestroyedOnceWhetherDisposedOrCollected()
        {
            var count = (int*)Marshal.AllocHGlobal(sizeof(int));
            *count = 0;
            var table = (RawPhysics*)Marshal.AllocHGlobal(sizeof(RawPhysics));
            *table = new RawPhysics { Self = count, Destroy = Marshal.GetFunctionPointerForDelegate(onDestroy) };
            var address = (IntPtr)table;
            OnAnotherStack(() => PhysicsBackend.FromTable(address).Dispose());
            Equal(1, *count);
            var desc = new FractureDesc();
            desc.Progress = stage =>
            {
                if (stage == FractureStage.Cut)
                    OnAnotherStack(() => PhysicsBackend.FromTable(address));
                CollectGarbage();
                Equal(1, *count);
            };
            Breakable.Fracture(Box(1, 1, 1), desc);
            CollectGarbage();
            Equal(2, *count);
        }

        public static void ACollectedLimbGoesBackToItsPool()
        {
            Character figure = Figure(limbCount: 1);
            OnAnotherStack(() => CharacterTests.Behead(figure));
            CollectGarbage();
            That(CharacterTests.Behead(figure) != null, "the pool is still full");
        }

        public static void ThreadsShareAnAssetWhileWorldsAreCollected()
        {
            Breakable wall = Wall();
            Parallel.For(0, 8, _ =>
            {
                World world = WorldTests.NewWorld();
                world.AddInstance(new InstanceDesc { Asset = world.AddAsset(new AssetDesc { Breakable = wall }) });
                var aside = SunderTransform.At(5, 0, 0);
                world.AddCharacter(new WorldCharacterDesc { Character = Figure(), Transform = aside });
                That(world.Slice(0, LevelBlade(0.5)), "the blade missed");
                world.Step();
                GC.Collect();
            });
            CollectGarbage();
            Near(0.5, Volume(wall));
        }

        // Mono scans stacks conservatively, so only what an ended thread made is sure to be collected.
        private static void OnAnotherStack(ThreadStart action)
        {
            var thread = new Thread(action);
            thread.Start();
            thread.Join();
        }
    }
}
