// A fragment to each node, which applies the stimuli in order. `quarters` is four times the squared
// distance on the grid, as in core/grid.h; it fits 32 bits for sides up to 16384.
uniform sampler2D source;
uniform sampler2D winners;
uniform vec4 rows[MAX_STIMULI];
uniform int count;
uniform uint reach;
uniform float falloff;
uniform float rate;
out vec4 weights;

// Columns in halves, and rows.
ivec2 place(ivec2 node) {
  return ivec2(2 * node.x + (HEX & node.y), node.y);
}

void main() {
  ivec2 size = textureSize(source, 0), node = ivec2(gl_FragCoord.xy);
  weights = texelFetch(source, node, 0);
  for (int stimulus = 0; stimulus < count; stimulus++) {
    int best = int(texelFetch(winners, ivec2(stimulus, 0), 0).y);
    ivec2 apart = abs(place(node) - place(ivec2(best % size.x, best / size.x)));
    if (TOROID == 1)
      apart = min(apart, ivec2(2 * size.x, size.y) - apart);
    uint quarters = uint(apart.x * apart.x) + uint(4 - HEX) * uint(apart.y * apart.y);
    if (quarters <= reach)
      weights += rate * exp(-float(quarters) * falloff) * (rows[stimulus] - weights);
  }
}
