// A depth map needs no colour.
void main() {}
