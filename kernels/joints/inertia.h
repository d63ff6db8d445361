/* The 6 x 6 inertia of a rigid body that has points added, each with a mass of its own along each axis.
 *
 * Along axis a, a point moves at velocity[a] + arm[c] spin[b] - arm[b] spin[c], with a, b, c in cyclic order. So each
 * axis adds six sums, over the products of 1, arm[c] and -arm[b]. */
#include "kernels/joints/algebra.h"

enum { WEIGHT_SUMS = 18 };

/* Each has one sum for each axis. */
typedef struct {
    wide3 mass, next, next_squared, last, both, last_squared;
} Weights;

#define NO_WEIGHTS ((Weights){(wide3)0, (wide3)0, (wide3)0, (wide3)0, (wide3)0, (wide3)0})

INLINE Weights weights_with(Weights sum, wide3 arm, wide3 mass) {
    const wide3 next = mass * arm.zxy, last = mass * -arm.yzx;
    return (Weights){sum.mass + mass,
                     sum.next + next,
                     product_plus(next, arm.zxy, sum.next_squared),
                     sum.last + last,
                     product_plus(last, arm.zxy, sum.both),
                     product_plus(last, -arm.yzx, sum.last_squared)};
}

INLINE Weights weights_sum(Weights a, Weights b) {
    return (Weights){a.mass + b.mass, a.next + b.next, a.next_squared + b.next_squared,
                     a.last + b.last, a.both + b.both, a.last_squared + b.last_squared};
}

/* The momentum of the points, if they move with the body. */
INLINE Screw momentum_of(Weights points, Screw motion) {
    const wide3 velocity = motion.linear, next = motion.angular.yzx, last = motion.angular.zxy;
    const wide3 about_next =
        product_plus(points.next, velocity, product_plus(points.next_squared, next, points.both * last));
    const wide3 about_last =
        product_plus(points.last, velocity, product_plus(points.both, next, points.last_squared * last));
    return (Screw){product_plus(points.mass, velocity, product_plus(points.next, next, points.last * last)),
                   about_next.zxy + about_last.yzx};
}

/* The inertia as L D L^T, with the velocity eliminated before the spin. */
typedef struct {
    wide3 per_mass, next, last; /* of the velocity's columns */
    wide3 per_pivot, below;     /* of the spin's: L's entries yx, zx and zy */
} Mobility;

/* `gyration` is the body's own inertia over its mass, at time 0. */
INLINE Mobility mobility_of(scalar mass, Matrix gyration, Matrix rotation, Weights points) {
    const wide3 x = matrix_times(gyration, rotation.x), y = matrix_times(gyration, rotation.y),
                z = matrix_times(gyration, rotation.z);
    const wide3 per_mass = inverses_of(points.mass + mass), next = points.next * per_mass,
                last = points.last * per_mass;
    const wide3 diagonal =
        product_plus((wide3)(dotted(rotation.x, x), dotted(rotation.y, y), dotted(rotation.z, z)), mass,
                     product_plus(-points.next, next, points.next_squared).zxy +
                         product_plus(-points.last, last, points.last_squared).yzx);
    /* yz, zx and xy */
    const wide3 beside = product_plus((wide3)(dotted(rotation.y, z), dotted(rotation.z, x), dotted(rotation.x, y)),
                                      mass, product_plus(-points.next, last, points.both));
    const scalar first = wide_inverse(diagonal.x), yx = beside.z * first, zx = beside.y * first;
    const scalar second = wide_inverse(fma(-yx, beside.z, diagonal.y)), left = fma(-zx, beside.z, beside.x),
                 zy = left * second;
    const scalar third = wide_inverse(fma(-zy, left, fma(-zx, beside.y, diagonal.z)));
    return (Mobility){per_mass, next, last, (wide3)(first, second, third), (wide3)(yx, zx, zy)};
}

/* The motion that has this momentum. */
INLINE Screw motion_of(Mobility of, Screw momentum) {
    const wide3 force = momentum.linear, below = of.below;
    wide3 spin = product_plus(-of.next.zxy, force.zxy, product_plus(-of.last.yzx, force.yzx, momentum.angular));
    spin.y = fma(-below.x, spin.x, spin.y);
    spin.z = fma(-below.z, spin.y, fma(-below.y, spin.x, spin.z));
    spin *= of.per_pivot;
    spin.y = fma(-below.z, spin.z, spin.y);
    spin.x = fma(-below.x, spin.y, fma(-below.y, spin.z, spin.x));
    return (Screw){product_plus(-of.next, spin.yzx, product_plus(-of.last, spin.zxy, force * of.per_mass)), spin};
}
