/* The round surface that a rigid body's facets stand for. Around each vertex, faces that meet at a shallow angle form a
 * group, and a paraboloid is fitted to the group that bends most. So the rim of a cylinder is round one way and
 * straight the other, and the corner of a box stays a corner. */
#include "joints/parts.h"
#include "mesh/geometry.h"

#define SMOOTH_COSINE 0.9 /* of 26 degrees, so a prism of 14 sides or more is a cylinder */
#define FLAT 1e-3         /* radians over an edge */
#define REACH 0.6         /* of the way to the neighbours, so that their paraboloids overlap */

enum { MOST_FACES = 32 }; /* at a vertex. One with more is the middle of a fan, and stays a corner */

typedef struct {
    ts_vec sides[2], normal;
    double weight;
    size_t group;
} wedge;

typedef struct {
    wedge wedges[MOST_FACES];
    size_t count;
} fan;

static void group_wedges(fan *own) {
    for (size_t i = 0; i < own->count; i++) {
        own->wedges[i].group = i;
        for (size_t j = 0; j < i; j++) {
            const size_t joined = own->wedges[i].group;
            if (ts_dot(own->wedges[i].normal, own->wedges[j].normal) < SMOOTH_COSINE)
                continue;
            for (size_t k = 0; k <= i; k++)
                own->wedges[k].group = own->wedges[k].group == joined ? own->wedges[j].group : own->wedges[k].group;
        }
    }
}

#define EACH_SIDE(side, own, wanted)                                                                                   \
    for (const wedge *each_ = (own)->wedges; each_ != (own)->wedges + (own)->count; each_++)                           \
        for (const ts_vec *(side) = each_->sides; each_->group == (wanted) && (side) != each_->sides + 2; (side)++)

/* The curvature along the axes and between them, by least squares. What the sides leave open comes out as 0. */
static ts_vec fit_curvature(const fan *own, size_t group, ts_vec normal, const ts_vec axes[2]) {
    ts_mat matrix = {{{1e-9, 0, 0}, {0, 1e-9, 0}, {0, 0, 1e-9}}};
    ts_vec right = {0};
    EACH_SIDE(side, own, group) {
        const double square = ts_dot(*side, *side), x = ts_dot(*side, axes[0]), y = ts_dot(*side, axes[1]);
        const ts_vec row = ts_scale((ts_vec){x * x, y * y, M_SQRT2 * x * y}, 1 / (x * x + y * y + 1e-300));
        for (int i = 0; i < 3; i++)
            matrix.row[i] = ts_add(matrix.row[i], ts_scale(row, i == 0 ? row.x : i == 1 ? row.y : row.z));
        right = ts_add(right, ts_scale(row, -2 * ts_dot(*side, normal) / square));
    }
    const ts_vec found = ts_mat_apply(ts_mat_inverse(matrix), right);
    return (ts_vec){found.x, found.y, found.z * M_SQRT1_2};
}

/* Its normal is a mean of the faces' that is exact on a sphere or a cylinder. Max 1999, "Weights for Computing Vertex
 * Normals from Facet Normals". */
static ts_rigid_vertex fit_group(const fan *own, size_t group) {
    ts_vec normal = {0};
    for (const wedge *each = own->wedges; each != own->wedges + own->count; each++)
        normal = ts_add(normal, ts_scale(each->normal, each->group == group ? each->weight : 0));
    normal = ts_unit(normal);
    ts_vec axes[2] = {ts_unit(ts_cross(normal, fabs(normal.x) < 0.9 ? (ts_vec){1, 0, 0} : (ts_vec){0, 1, 0}))};
    axes[1] = ts_cross(normal, axes[0]);
    const ts_vec bend = fit_curvature(own, group, normal, axes);
    const double angle = atan2(2 * bend.z, bend.x - bend.y) / 2, half = hypot((bend.x - bend.y) / 2, bend.z);
    axes[0] = ts_add(ts_scale(axes[0], cos(angle)), ts_scale(axes[1], sin(angle)));
    axes[1] = ts_cross(normal, axes[0]);
    ts_rigid_vertex shape = {.bulge = 0};
    ts_narrow(normal, shape.normal);
    ts_narrow(axes[0], shape.tangent);
    for (int i = 0; i < 2; i++) {
        const double curvature = (bend.x + bend.y) / 2 + (i ? -half : half);
        double ahead = 0, behind = 0;
        EACH_SIDE(side, own, group) {
            ahead = fmax(ahead, ts_dot(*side, axes[i]));
            behind = fmax(behind, -ts_dot(*side, axes[i]));
        }
        const double reach = REACH * fmin(ahead, behind);
        if (!(curvature * reach > FLAT && curvature * reach < 1))
            continue;
        shape.radius[i] = (float)(1 / curvature);
        shape.reach[i] = (float)reach;
        shape.bulge += (float)reach;
    }
    return shape;
}

static ts_rigid_vertex fit_vertex(fan *own) {
    ts_rigid_vertex best = {.bulge = 0};
    float most = 0;
    group_wedges(own);
    for (size_t i = 0; i < own->count; i++) {
        const ts_rigid_vertex shape = own->wedges[i].group == i ? fit_group(own, i) : best;
        const float bend = shape.bulge > 0 ? shape.reach[0] / fmaxf(shape.radius[0], 1e-30F) : 0;
        best = bend > most ? shape : best;
        most = fmaxf(most, bend);
    }
    return best;
}

static wedge wedge_at(const ts_mesh *surface, size_t slot) {
    ts_vec at[4];
    ts_element_corners(surface, slot / 3, at);
    const ts_vec next = ts_sub(at[(slot + 1) % 3], at[slot % 3]), last = ts_sub(at[(slot + 2) % 3], at[slot % 3]);
    return (wedge){{next, last},
                   ts_triangle_normal(at),
                   ts_length(ts_cross(next, last)) / (ts_dot(next, next) * ts_dot(last, last)),
                   0};
}

ts_status ts_shape_rigid(const ts_layout *layout, ts_rigid_vertex *shapes, ts_error *error) {
    const ts_topology *topology = layout->topology;
    TS_SCRATCH(scratch);
    ts_mesh surface;
    uint32_t *first, *next; /* 1 + a corner of a face: a list for each vertex */
    TS_TRY(ts_rigid_surface(topology->mesh, &scratch, &surface, error));
    TS_NEW(&scratch, first, topology->mesh->vertex_count, error);
    TS_NEW(&scratch, next, 3 * surface.triangle_count, error);
    for (uint32_t slot = 0; slot < 3 * surface.triangle_count; slot++) {
        next[slot] = first[surface.triangles[slot]];
        first[surface.triangles[slot]] = slot + 1;
    }
    for (size_t vertex = 0; vertex < topology->mesh->vertex_count; vertex++) {
        if (layout->place_of[vertex] == TS_NONE)
            continue;
        fan own = {.count = 0};
        uint32_t slot = first[vertex];
        for (; slot && own.count < MOST_FACES; slot = next[slot - 1])
            own.wedges[own.count++] = wedge_at(&surface, slot - 1);
        own.count = slot ? 0 : own.count;
        ts_rigid_vertex *shape = shapes++;
        *shape = fit_vertex(&own);
        shape->offset = layout->place_of[vertex];
        ts_narrow(ts_sub(ts_vec_at(topology->mesh->positions, vertex), topology->inertia.centre), shape->arm);
    }
    return TS_OK;
}
