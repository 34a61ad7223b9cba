using System;
using System.Collections.Generic;
using System.Linq;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class WorldTests
    {
        public static void APropFallsFreely()
        {
            World world = NewWorld();
            ulong ball = world.AddProp(Ball(SunderTransform.At(0, 100, 0)));
            Step(world, 60);
            world.GetProp(ball, out var transform);
            Near(100 - 9.81 / 2, transform.Position.Y, 0.2);
        }

        public static void ABlastThrowsEveryChunkOfAWall()
        {
            World world = NewWorld();
            ulong id = AddWall(world);
            That(world.CastRay(new DVec3(0, 0.5, 2), new DVec3(0, 0, -4), 0, out var hit), "the ray missed");
            Equal(id, hit.Instance);
            Near(0.125, hit.Point.Z, 0.02);
            world.Blast(new DVec3(0, 0.5, 1), 5, 10, tag: 9);
            world.Step();
            Same(new[] { 9UL }, Listed<WorldEvent>(world.GetEvents).Select(one => one.Tag).Distinct());
            Step(world, 30);
            WorldInstance wall = world.GetInstance(id);
            var transforms = new SunderTransform[wall.ChunkCount];
            wall.GetTransforms(transforms);
            for (int i = 0; i < transforms.Length; i++)
                That(transforms[i].TransformPoint(wall.Breakable.GetChunk(i).Centre).Z < -0.5, $"chunk {i} stayed");
            That(wall.Drawing.Info.Version > 0, "it is still drawn whole");
            Throws<InvalidOperationException>(() => wall.Structure.Trim(), "read-only");
            world.Remove(id);
            Throws<ObjectDisposedException>(() => wall.Drawing.GetIndices());
            That(world.GetInstance(id) == null, "a removed instance is still there");
        }

        public static void ABulletAndAnExplosionTellWhatTheyMeet()
        {
            World world = NewWorld();
            ulong id = AddWall(world);
            Shot shot = Shot.Preset("pistol");
            (shot.From, shot.To) = (new DVec3(0, 0.5, 2), new DVec3(0, 0.5, -2));
            var hits = Listed<WorldHit>(list => world.ListHits(new SunderRay { From = shot.From, To = shot.To }, list));
            Equal(id, hits[0].Instance);
            world.Bullet(shot);
            Penetration layer = Listed<Penetration>(world.GetPenetrations).Single();
            Near(0.125, layer.Entry.Z, 1e-4);
            Near(0, world.GetShotInfo().ExitSpeed, 0);
            Equal("concrete", world.GetMaterial(layer).Name);
            world.Explode(new DVec3(0, 0.5, 0.3), 5, tag: 9);
            world.Step();
            var events = Listed<WorldEvent>(world.GetEvents);
            That(events.Any(one => (WorldEventKind)one.Kind == WorldEventKind.Explosion), "no explosion was told of");
            That(events.Any(one => one.Kind == StructureEventKind.IslandFreed && one.Tag == 9), "it freed nothing");
        }

        public static void ALogAndASnapshotBothCarryWhatBroke()
        {
            World server = NewWorld(LogMode.Write), client = NewWorld(LogMode.Follow), late = NewWorld();
            ulong wall = AddWall(server);
            AddWall(client);
            AddWall(late);
            That(server.Slice(wall, LevelBlade(0.6)), "the blade missed");
            Step(server, 2);
            That(server.Hash() != client.Hash(), "the slice did not change the hash");
            client.FollowLog(server.TakeLog());
            Step(client, 2);
            late.Restore(server.Save());
            Equal(server.Hash(), client.Hash());
            Equal(server.Hash(), late.Hash());
        }

        public static void ABuildingIsTakenOutAndPutBack()
        {
            World world = NewWorld();
            ulong wall = AddWall(world);
            That(world.Slice(wall, LevelBlade(0.6)), "the blade missed");
            Step(world, 2);
            ulong hash = world.Hash();
            byte[] saved = world.SaveInstance(wall);
            world.Remove(wall);
            wall = AddWall(world);
            That(world.Hash() != hash, "the new wall is not whole");
            world.RestoreInstance(wall, saved);
            Equal(hash, world.Hash());
            Equal(1, world.GetInstance(wall).Revision);
        }

        public static void AStreamBringsALateClientUpToDate()
        {
            World server = NewWorld(LogMode.Serve), client = NewWorld(LogMode.Follow);
            That(server.Slice(AddWall(server), LevelBlade(0.6)), "the blade missed");
            Step(server, 2);
            AddWall(client);
            SunderStream[] ends = { new SunderStream(server), new SunderStream(client) };
            That(server.Hash() != client.Hash(), "the slice did not change the hash");
            for (int step = 0; step < 10; step++)
            {
                Step(server, 1);
                Step(client, 1);
                for (int from = 0; from < 2; from++)
                    for (Packet packet = ends[from].TakePacket(); packet.Bytes != null; packet = ends[from].TakePacket())
                        ends[1 - from].Receive(packet.Bytes);
            }
            Equal(server.Hash(), client.Hash());
        }

        public static void AWorldKeepsTheLimbsOfItsCharacters()
        {
            World world = NewWorld();
            Character figure = Figure();
            ulong id = world.AddCharacter(new WorldCharacterDesc { Character = figure });
            That(CharacterTests.Behead(figure) == null, "the world's limb was handed out");
            figure.Dispose();
            world.Step();
            LimbView limb = Listed<LimbView>(world.GetLimbs).Single();
            Equal(id, limb.Character);
            Near(0.16, Volume(world.GetLimb(limb.Serial).GetMesh()), 0.005);
        }

        public static void AJointedLimbIsPosedAndItsFigureCannotStand()
        {
            World world = NewWorld();
            Character figure = JointedFigure();
            world.AddCharacter(new WorldCharacterDesc { Character = figure });
            That(figure.CanStand() && figure.Sever("left"), "nothing came off");
            Equal(CharacterEventKind.CannotStand, Listed<CharacterEvent>(figure.TakeEvents).Last().Kind);
            world.Step();
            LimbView view = Listed<LimbView>(world.GetLimbs).Single();
            var matrices = new float[16 * view.BoneCount];
            That(world.GetLimbPose(view.Serial, matrices), "the limb is gone");
            // The second joint is at the limb's middle, which is its centre of mass.
            Near(0, matrices[16 + 13], 0.05);
            Equal(2, world.GetLimb(view.Serial).GetBones()[1]);
            Equal(2, world.GetLimb(view.Serial).CopyPart().BoneCount);
        }

        public static void APosedCharacterIsStruckWhereItStands()
        {
            World world = NewWorld();
            ulong id = world.AddCharacter(new WorldCharacterDesc { Character = Figure() });
            var matrices = new[] { SunderMatrix.Identity, SunderMatrix.At(3, 1, 0) };
            world.PoseCharacter(id, SunderTransform.Identity, matrices, jump: true);
            PropDesc ball = Ball(SunderTransform.At(3, 1.5, 0.6));
            ball.Velocity = new DVec3(0, 0, -6);
            world.AddProp(ball);
            var bones = Enumerable.Range(0, 10).SelectMany(_ =>
            {
                world.Step();
                return Listed<SunderCollision>(world.GetCollisions).Select(collision => collision.Bone);
            });
            Same(new[] { 1 }, bones.Distinct());
            var shown = new SunderMatrix[2];
            That(!world.GetCharacter(id, shown).IsRagdoll, "it fell");
            Near(3, shown[1].Columns[12]);
            var tooFew = new SunderMatrix[1];
            Throws<ArgumentException>(() => world.PoseCharacter(id, SunderTransform.Identity, tooFew), "needs 32");
            Throws<SunderException>(() => world.PoseCharacter(id + 100, SunderTransform.Identity, new SunderMatrix[0]));
        }

        public static void ClothFollowsItsCharacter()
        {
            Part cape = OnSpine(Block(1));
            cape.GenerateCloth();
            World world = NewWorld();
            ulong id = world.AddCharacter(new WorldCharacterDesc { Part = cape });
            var targets = new Vec3[cape.GetCloths().Single().Vertices.Length];
            world.Step();
            world.GetCharacter(id, clothTargets: targets);
            Near(2, targets.Max(target => target.Y), 0.01);
            Throws<InvalidOperationException>(() => cape.GenerateCloth(), "read-only");
            world.Remove(id);
            cape.AddClip(new Clip { Name = "idle" });
            Equal(1, cape.Info.ClipCount);
        }

        public static void AFrameMakesNoGarbage()
        {
            World world = NewWorld();
            WorldInstance wall = world.GetInstance(AddWall(world));
            Character figure = Figure();
            var transforms = new SunderTransform[wall.ChunkCount];
            var events = new List<WorldEvent>();
            var matrices = figure.Part.Skeleton.GetRestMatrices();
            var palette = new SunderMatrix[figure.Part.Info.JointCount];
            var positions = new Vector3[figure.Part.VertexCount];
            long before = 0;
            for (int frame = 0; frame < 20; frame++)
            {
                if (frame == 2)
                    before = GC.GetAllocatedBytesForCurrentThread();
                world.Update(1 / 60.0);
                world.GetEvents(events);
                wall.GetTransforms(transforms);
                figure.SetPose(SunderTransform.Identity, 1 / 60.0, matrices);
                figure.Part.Palette(matrices, palette);
                figure.Skin(palette, Floats.Of(positions));
            }
            Equal(before, GC.GetAllocatedBytesForCurrentThread());
        }

        public static void ABackendServesOneWorldAtATime()
        {
            var desc = new WorldDesc { Physics = PhysicsBackend.CreateBullet() };
            That(desc.Physics.Name.IndexOf("bullet", StringComparison.OrdinalIgnoreCase) >= 0, desc.Physics.Name);
            using (new World(desc))
                Throws<InvalidOperationException>(() => new World(desc), "another world");
            Equal(0UL, new World(desc).Info.StepCount);
            Throws<SunderException>(() => new World(new WorldDesc()), "physics");
        }

        internal static World NewWorld(LogMode log = LogMode.None)
        {
            using (var physics = PhysicsBackend.CreateBullet())
                return new World(new WorldDesc { Physics = physics, Log = log });
        }

        internal static ulong AddWall(World world)
        {
            var desc = new AssetDesc { Breakable = Wall() };
            using (desc.Breakable)
                return world.AddInstance(new InstanceDesc { Asset = world.AddAsset(desc) });
        }

        private static PropDesc Ball(SunderTransform transform) =>
            new PropDesc { Shape = new ShapeDesc { Kind = ShapeKind.Sphere, Radius = 0.1f }, Transform = transform };

        private static void Step(World world, int count)
        {
            for (int i = 0; i < count; i++)
                world.Step();
        }
    }
}
