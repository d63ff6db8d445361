/* The stages that turn a body into its topology and its model, and what a force term gives them. */
#ifndef TS_MODEL_BUILD_H
#define TS_MODEL_BUILD_H

#include "model/model.h"
#include "model/stars.h"

/* A tet or a triangle at rest. For cloth, moduli and viscosity are per unit area, the thickness taken in. */
typedef struct ts_element {
    uint32_t corner_count, edge_count;
    const uint32_t *corners;
    ts_vec position[4];
    ts_vec gradient[4]; /* of each corner's shape function: 1 / its height */
    ts_vec normal;      /* a triangle's; 0 for a tet */
    double size;        /* volume or area */
    const ts_material_def *material;
    double mu, lambda; /* by hand: 0, and the volume or area constant */
    double mass, viscosity;
} ts_element;

/* Lame's constants, of a solid or in plane stress. */
void ts_lame_constants(const ts_material_def *material, bool is_solid, double *mu, double *lambda);
/* A triangle with a rest shape of its own is turned into the plane that it starts in. */
ts_element ts_element_at(const ts_body *body, size_t index);
/* Least height over longest edge. */
double ts_element_flatness(const ts_element *element);
/* The gradients of a triangle's area at its corners. */
void ts_area_gradients(const ts_vec position[3], ts_vec gradient[3]);

/* A topology while it is built. */
typedef struct ts_build {
    ts_topology *topology;
    const ts_scene *scene;   /* of the first world that has it */
    size_t index;            /* of its body there */
    ts_body whole;           /* that body, with its materials in the units */
    ts_body body;            /* the same, with only the stiffness that its elements keep for their own springs */
    uint8_t *sliver_corners; /* of each tet, or NULL: see smoothing.c */
    bool *pools_slivers;     /* of each vertex */
    uint32_t *star_tets;     /* for each of the nodal strain's stars, one of its tets */
    ts_pool *scratch;
    ts_stars stars;
    ts_wing *wings;        /* of cloth: 3 for each triangle; see wings.h */
    double diagonal_share; /* if hinges bend it, of the usual stiffness for those on its diagonals; else 0 */
    uint32_t *first_edge;  /* of each vertex, among the edges that it is the lower end of */
    bool *taken[TS_KINDS]; /* by a bundle */
} ts_build;

/* The host's side of a row of kernels/common/terms.h. A function that it has no need of is NULL. */
typedef struct ts_term {
    const char *name;   /* of its laws */
    const char *plural; /* of its records, for reports */
    int flops;          /* adds, multiplies and roots in its plainest force law. An fma is two */
    float force_share;  /* of a fused term: how much of its parts' usual forces is left once they cancel */
    /* Writes what its records follow from, besides the mesh, the materials and the held axes. */
    void (*describe)(const ts_scene *scene, size_t body, ts_archive *key);
    ts_status (*build)(ts_build *build, ts_error *error);
    /* Adds its stiffness and viscosity to a world's row sums, and its share of the energy scale. */
    void (*add_bounds)(const ts_scene *scene, ts_body_model *model);
} ts_term;

typedef const ts_term *const ts_term_table[TS_TABLES];

/* What plans are to be made for. Worlds that follow each other with the same scene share a plan. */
typedef struct ts_plans_def {
    const ts_scene *const *scenes;
    size_t count;
    ts_plan *const *known; /* whose topologies the new ones share where they can */
    size_t known_count;
} ts_plans_def;

/* plan.c. A failure leaves no plan. */
ts_status ts_plans_build(ts_term_table terms, ts_plans_def def, ts_plan **plans, ts_error *error);

/* topology.c. Gives a topology that has only what it is built from, even if it fails. */
ts_status ts_topology_describe(ts_term_table terms, const ts_scene *scene, size_t body, ts_units *units,
                               ts_topology **topology, ts_error *error);
ts_status ts_topology_build(ts_term_table terms, const ts_scene *scene, size_t body, ts_topology *topology,
                            ts_error *error);
/* Springs that are given `corners` borrow them. */
ts_status ts_springs_allocate(ts_topology *topology, uint32_t kind, size_t count, uint32_t *corners, ts_error *error);
ts_status ts_lists_allocate(ts_topology *topology, uint32_t kind, size_t count, size_t corners, ts_error *error);

/* units.c. Writes the body's materials in its units. */
ts_units ts_choose_units(const ts_body *body, ts_material_def *materials);
ts_material_def ts_layer_in_units(const ts_material_def *layer, const ts_units *units);
/* smoothing.c */
/* Whether its materials or its `element` ask for nodal strain. */
bool ts_asks_for_smoothing(const ts_body *body);
/* The Lame constants that a smoothed tet of this material keeps for itself. */
void ts_kept_lame_constants(const ts_material_def *material, double *mu, double *lambda);
/* Of what a tet would keep, the share that goes to the pool at one of its corners. */
double ts_pooled_share(const ts_build *build, size_t tet, uint32_t corner);
/* Decides whether the body is smoothed, and sets `build->body`. */
ts_status ts_choose_smoothing(ts_build *build, ts_error *error);
/* masses.c */
ts_status ts_build_masses(ts_build *build, ts_error *error);
/* rigid.c. Once the masses are built. */
ts_status ts_weigh_rigid(const ts_build *build, ts_error *error);
/* size_springs.c. A spring on the size of each of the mesh's tets or triangles. */
ts_status ts_build_size_springs(ts_build *build, uint32_t kind, ts_error *error);
/* Writes one, and returns its share of the energy scale. */
double ts_set_size_spring(ts_springs *springs, size_t index, const ts_element *element);

/* bundles.c. Fused terms are built between these two. */
ts_status ts_bundles_begin(ts_build *build, ts_error *error);
ts_status ts_bundles_end(ts_term_table terms, ts_build *build, ts_error *error);
ts_status ts_bundles_allocate(ts_build *build, uint32_t table, size_t most, ts_error *error);
void ts_add_bundle(const ts_build *build, uint32_t table, const uint32_t *corners, const uint32_t *parts);
/* The edge between two vertices, or TS_NONE if a bundle has it. */
uint32_t ts_free_edge(const ts_build *build, uint32_t a, uint32_t b);
/* Searches stop here, so that a hub of thousands of elements costs linear time. What they miss stays loose. */
enum { TS_LONGEST_SEARCH = 128 };

/* force_scale.c */
ts_status ts_choose_force_scales(ts_topology *topology, ts_error *error);
/* precision.c. The second comes once the step is chosen. */
ts_status ts_survey_rounding(ts_topology *topology, ts_error *error);
bool ts_needs_double(const ts_plan *plan);
/* skin.c */
bool ts_wants_skin(const ts_scene *scene, const ts_body *body);
ts_status ts_build_skin(ts_topology *topology, const ts_body *body, ts_error *error);
void ts_choose_skins(ts_plan *plan);
/* step.c. Sets the plan's step, shifting mass where that pays. */
ts_status ts_choose_step(ts_plan *plan, ts_error *error);

static inline void ts_corner_positions(const ts_mesh *mesh, const uint32_t *corners, uint32_t count, ts_vec *position) {
    for (uint32_t i = 0; i < count; i++)
        position[i] = ts_vec_at(mesh->positions, corners[i]);
}

#endif
