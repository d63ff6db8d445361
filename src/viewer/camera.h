/* A camera that circles a target. Until the user pans or zooms, it keeps the subject in view by itself. */
#ifndef TS_VIEWER_CAMERA_H
#define TS_VIEWER_CAMERA_H

#include "viewer/common.h"

typedef struct framing {
    vec3s target;
    float distance;
} framing;

typedef struct camera {
    vec3s up;         /* along an axis */
    float yaw, pitch; /* degrees */
    float aspect;
    float zoom; /* how much nearer it frames the subject than would show all of it */
    framing now, goal;
    bool follows;
} camera;

/* Points on the screen run from -1 to 1 both ways, with y up. */

/* The unit vector from the target towards something at these angles. */
vec3s camera_direction(const camera *own, float yaw, float pitch);
vec3s camera_eye(const camera *own);
mat4s camera_to_clip(const camera *own);
/* With a direction of unit length. */
ts_ray camera_ray(const camera *own, vec2s point);
/* What is seen at a point of the screen, as deep as `beside`. */
vec3s camera_point_beside(const camera *own, vec2s point, vec3s beside);

void camera_orbit(camera *own, vec2s move);
void camera_pan(camera *own, vec2s move);
/* What is seen at `point` stays there. */
void camera_zoom(camera *own, vec2s point, float factor);
void camera_frame(camera *own, box subject);
void camera_follow(camera *own, box subject, float seconds);

#endif
