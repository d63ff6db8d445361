#include "mesh/quality.h"

#include "mesh/topology.h"

#include <string.h>

static ts_vec centre_of(const ts_mesh *mesh, const uint32_t *vertices, size_t count) {
    ts_vec sum = {0, 0, 0};
    for (size_t i = 0; i < count; i++)
        sum = ts_add(sum, ts_vec_at(mesh->positions, vertices[i]));
    return ts_scale(sum, 1 / (double)count);
}

double ts_element_quality(const ts_mesh *mesh, size_t element) {
    size_t corners = ts_mesh_corner_count(mesh);
    ts_vec at[4] = {0};
    for (size_t corner = 0; corner < corners; corner++)
        at[corner] = ts_vec_at(mesh->positions, ts_mesh_elements(mesh)[corners * element + corner]);
    double longest = 0, largest_face = 0;
    for (size_t edge = 0; edge < (corners == 4 ? 6 : 3); edge++)
        longest = fmax(longest, ts_length(ts_sub(at[ts_edge_corners[edge][0]], at[ts_edge_corners[edge][1]])));
    if (corners == 3)
        return 2 * ts_triangle_area(at[0], at[1], at[2]) / (longest * longest) / sqrt(3.0 / 4);
    for (size_t face = 0; face < 4; face++) {
        const uint8_t *corner = ts_face_corners[face];
        largest_face = fmax(largest_face, ts_triangle_area(at[corner[0]], at[corner[1]], at[corner[2]]));
    }
    return 3 * ts_tet_volume(at[0], at[1], at[2], at[3]) / (largest_face * longest) / sqrt(2.0 / 3);
}

static void rate_elements(const ts_mesh *mesh, ts_quality *quality) {
    size_t corners = ts_mesh_corner_count(mesh);
    for (uint32_t element = 0; element < ts_mesh_element_count(mesh); element++) {
        double rating = ts_element_quality(mesh, element);
        quality->histogram[(size_t)fmin(fmax(rating * TS_QUALITY_BINS, 0), TS_QUALITY_BINS - 1)]++;
        size_t place = quality->worst_count;
        while (place > 0 && rating < quality->worst[place - 1].quality)
            place--;
        if (place == TS_QUALITY_EXAMPLES)
            continue;
        quality->worst_count += quality->worst_count < TS_QUALITY_EXAMPLES;
        memmove(&quality->worst[place + 1], &quality->worst[place],
                (quality->worst_count - 1 - place) * sizeof *quality->worst);
        quality->worst[place] =
            (ts_rated_element){element, rating, centre_of(mesh, &ts_mesh_elements(mesh)[corners * element], corners)};
    }
}

static ts_status find_edge_faults(const ts_mesh *surface, ts_quality *quality, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_edges edges;
    uint32_t *uses;
    TS_TRY(ts_mesh_edges(surface, &scratch, &edges, error));
    TS_NEW(&scratch, uses, edges.count, error);
    for (size_t slot = 0; slot < 3 * surface->triangle_count; slot++)
        uses[edges.of_element[slot]]++;
    for (size_t edge = 0; edge < edges.count; edge++) {
        if (uses[edge] == 2)
            continue;
        ts_edge_faults *faults = uses[edge] == 1 ? &quality->open_edges : &quality->non_manifold_edges;
        const uint32_t *ends = &edges.vertices[2 * edge];
        if (faults->count < TS_QUALITY_EXAMPLES)
            faults->examples[faults->count] = (ts_located_edge){{ends[0], ends[1]}, centre_of(surface, ends, 2)};
        faults->count++;
    }
    return TS_OK;
}

static ts_status find_boundary_faults(const ts_mesh *solid, ts_quality *quality, ts_error *error) {
    TS_SCRATCH(scratch);
    ts_faces faces;
    TS_TRY(ts_mesh_faces(solid, &scratch, &faces, error));
    ts_mesh boundary = {
        .vertex_count = solid->vertex_count, .positions = solid->positions, .triangles = faces.vertices};
    for (size_t face = 0; face < faces.count; face++)
        if (faces.tets[2 * face + 1] == TS_NONE)
            memmove(&boundary.triangles[3 * boundary.triangle_count++], &faces.vertices[3 * face],
                    3 * sizeof(uint32_t));
    return find_edge_faults(&boundary, quality, error);
}

ts_status ts_mesh_quality(const ts_mesh *mesh, ts_quality *quality, ts_error *error) {
    TS_SCRATCH(scratch);
    uint32_t *piece_of_vertex;
    *quality = (ts_quality){0};
    rate_elements(mesh, quality);
    TS_TRY(ts_mesh_pieces(mesh, &scratch, &piece_of_vertex, &quality->components, error));
    return mesh->tet_count ? find_boundary_faults(mesh, quality, error) : find_edge_faults(mesh, quality, error);
}
