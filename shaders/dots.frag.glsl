uniform float diameter;

out vec4 colour;

void main() {
    vec2 at = 2.0 * gl_PointCoord - 1.0;
    float pixels_inside = (1.0 - length(at)) * 0.5 * diameter * ui_scale;
    if (pixels_inside <= 0.0)
        discard;
    vec3 bead = mix(vec3(1.0), vec3(0.8, 0.82, 0.88), 0.5 + 0.5 * at.y);
    colour = vec4(mix(backdrop.rgb, bead, clamp(pixels_inside - 0.8 * ui_scale, 0.0, 1.0)), min(pixels_inside, 1.0));
}
