// Rectangles over the picture, one to an instance, in pixels from the top left.
layout(location = 0) in vec4 rectangle; // corner and size
layout(location = 1) in vec4 tint;
layout(location = 2) in vec4 source; // a glyph's corner in the atlas, the kind of tile, and the radius of its corners

out vec2 inside;
flat out vec2 size;
flat out vec4 tile_tint, tile_source;

void main() {
    size = rectangle.zw;
    inside = size * square_corner(gl_VertexID);
    tile_tint = tint;
    tile_source = source;
    gl_Position = vec4((2.0 * (rectangle.xy + inside) / viewport - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
