#include "model/stiffness.h"

/* No less than cos(acos(cosine) / 3), and at most 0.002 more. That is 1/2 + t, where t^2 (6 + 4 t) = 1 + cosine, so
 * putting too low a t in the bracket gives one that is too high. */
static double cosine_of_third(double cosine) {
    double lifted = cosine > -1 ? 1 + cosine : 0, too_low = sqrt(lifted / 8);
    return 0.5 + sqrt(lifted / (6 + 4 * too_low));
}

/* From the closed form for the eigenvalues of the symmetric M M'. */
double ts_block_norm(const ts_mat *block) {
    ts_vec a = block->row[0], b = block->row[1], c = block->row[2];
    double mean = (ts_dot(a, a) + ts_dot(b, b) + ts_dot(c, c)) / 3;
    ts_vec row[3] = {{ts_dot(a, a) - mean, ts_dot(a, b), ts_dot(a, c)},
                     {ts_dot(a, b), ts_dot(b, b) - mean, ts_dot(b, c)},
                     {ts_dot(a, c), ts_dot(b, c), ts_dot(c, c) - mean}};
    double spread = sqrt((ts_dot(row[0], row[0]) + ts_dot(row[1], row[1]) + ts_dot(row[2], row[2])) / 6);
    if (spread <= 1e-9 * mean)
        return sqrt(mean);
    double cosine = ts_dot(row[0], ts_cross(row[1], row[2])) / (2 * spread * spread * spread);
    return sqrt(mean + 2 * spread * cosine_of_third(cosine));
}

void ts_lone_spring_rows(double stiffness, const ts_vec *gradient, size_t corners, float *rows) {
    double length[4], total = 0;
    for (size_t i = 0; i < corners; i++)
        total += length[i] = ts_length(gradient[i]);
    for (size_t i = 0; i < corners; i++)
        rows[i] = (float)(stiffness * length[i] * total);
}
