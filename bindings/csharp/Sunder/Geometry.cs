using Sunder.Native;

namespace Sunder
{
    public partial struct Vec3
    {
        public static implicit operator DVec3(Vec3 value) => new DVec3(value.X, value.Y, value.Z);

        public override string ToString() => $"({X}, {Y}, {Z})";
    }

    public partial struct DVec3
    {
        public static explicit operator Vec3(DVec3 value) => new Vec3((float)value.X, (float)value.Y, (float)value.Z);

        public override string ToString() => $"({X}, {Y}, {Z})";
    }

    public partial struct Quat
    {
        public static Quat Identity => new Quat(0, 0, 0, 1);

        public override string ToString() => $"({X}, {Y}, {Z}, {W})";
    }

    public unsafe partial struct SunderTransform
    {
        public static SunderTransform Identity => At(0, 0, 0);

        public static SunderTransform At(double x, double y, double z) =>
            new SunderTransform { Position = new DVec3(x, y, z), Rotation = Quat.Identity, Scale = 1 };

        public DVec3 TransformPoint(DVec3 point)
        {
            var self = this;
            return NativeMethods.sunder_transform_point(&self, point);
        }

        /// <summary>Column-major.</summary>
        public DoubleArray16 ToMatrix()
        {
            var self = this;
            DoubleArray16 matrix;
            NativeMethods.sunder_transform_matrix(&self, (double*)&matrix);
            return matrix;
        }
    }

    public partial struct BonePose
    {
        public static BonePose Identity => At(0, 0, 0);

        public static BonePose At(float x, float y, float z) =>
            new BonePose { Translation = new Vec3(x, y, z), Rotation = Quat.Identity, Scale = new Vec3(1, 1, 1) };
    }

    public partial struct SunderMatrix
    {
        public static SunderMatrix Identity => At(0, 0, 0);

        public static SunderMatrix At(float x, float y, float z) =>
            new SunderMatrix { Columns = { [0] = 1, [5] = 1, [10] = 1, [12] = x, [13] = y, [14] = z, [15] = 1 } };
    }
}
