/* A body's topology: its records of each force term, and all else that is the same for every world that has its mesh.
 *
 * Constants are kept in the body's own units. Its largest modulus counts as 1, and so do its largest density, viscosity
 * and the rest. So bodies that differ only in those share one topology, on the host and on the device. */
#ifndef TS_MODEL_TOPOLOGY_H
#define TS_MODEL_TOPOLOGY_H

#include "base/alike.h"
#include "base/archive.h"
#include "kernels/common/records.h"
#include "mesh/topology.h"
#include "scene/rigid.h"

/* For cloth, the first three have the thickness taken in. */
typedef struct ts_units {
    double modulus, density, viscosity; /* Pa, kg/m^3, Pa s */
    double bending;                     /* N m */
    double damping, drag;               /* 1/s */
} ts_units;

/* The records of one table. kernels/terms has their laws. */
typedef struct ts_springs {
    size_t count;
    uint32_t *corners;  /* ts_corner_count each */
    float *constants;   /* TS_CONSTANTS each */
    uint32_t *parts;    /* of bundled records, in place of constants: ts_part_count springs each, or TS_NONE */
    float *usual_force; /* about what doubling its size takes, or a level of 1 gives; freed once the limits are set */
    uint8_t *limits;    /* the greatest exponent of a scaled force: see kernels/terms/forces.h */
    /* Lists alone have these. */
    uint32_t *first_corner; /* count + 1 */
    float *weights;         /* TS_ROW_WEIGHTS for each corner */
} ts_springs;

/* Where a record's corners start among all of its table's. They end where the next one's start. */
static inline size_t ts_first_corner(const ts_springs *records, uint32_t table, size_t index) {
    return records->first_corner ? records->first_corner[index] : index * ts_corner_count(table);
}

static inline uint32_t ts_corners_in(const ts_springs *records, uint32_t table, size_t index) {
    return (uint32_t)(ts_first_corner(records, table, index + 1) - ts_first_corner(records, table, index));
}

static inline ts_vec ts_weights_at(const ts_springs *lists, size_t corner) {
    const float *weights = lists->weights + TS_ROW_WEIGHTS * corner;
    return (ts_vec){weights[0], weights[1], weights[2]};
}

typedef struct ts_force_scales {
    uint8_t *of_vertex;       /* the biased exponent of the scale that its forces are summed at */
    double room[TS_CHANNELS]; /* but for TS_ELASTIC, the level that all the channel's records have room for */
    double largest;           /* of the elastic forces that a vertex has room for */
} ts_force_scales;

/* It never changes once it is built. Per-vertex arrays cover the whole mesh; embedded vertices have no mass and are not
 * simulated. */
typedef struct ts_topology {
    ts_pool pool;
    size_t users;
    /* What it is built from. */
    ts_mesh *mesh;
    ts_material_def *materials; /* in the units */
    ts_material_def *layer_materials;
    uint8_t *held_axes;
    double bending_room; /* the hinges' limits allow for this much bending over the modulus */
    bool wants_skin;
    ts_archive key; /* all of that but the mesh, and what the terms describe */
    uint32_t hash;

    ts_springs springs[TS_KINDS];
    ts_springs bundled[TS_TABLES]; /* the same springs, as patches have them */
    ts_force_scales scales, bundled_scales;
    uint32_t features; /* but for which elastic tables there are */
    bool is_smoothed;
    size_t simulated; /* vertices */
    double *mass, *damping, *drag;
    double *stiffness_bound, *viscosity_bound, *bending_bound; /* row sums; the last may be NULL */
    uint32_t *piece;
    size_t piece_count;
    ts_vec middle; /* the mean of the simulated vertices */
    double total_mass;
    ts_inertia inertia; /* of a rigid body */
    size_t hinge_count; /* edges that resist bending, as hinges or within plates */
    double longest_edge, mean_edge, size;
    double spin_noise;  /* the angular acceleration of its loosest piece, if every force were wrong by its own size */
    double rest_energy; /* of the edge springs, which the other springs cancel */
    double energy_scale, bending_energy_scale; /* about what doubling the body's size takes, or folding every hinge */
    ts_mesh skin;                              /* if it is wanted */
    double longest_boundary_edge, mean_boundary_edge;
} ts_topology;

/* Whether two have the same key and mesh. */
extern const ts_likeness ts_topology_likeness;

ts_topology *ts_topology_share(ts_topology *topology);
/* Each user destroys it. Accepts NULL. */
void ts_topology_destroy(ts_topology *topology);

#endif
