"""Runs inside Blender: follows docs/rendering.md for one cache, and saves what the modifier shows at each frame."""

import json
import sys
from pathlib import Path

import bpy

results = {}
for cache in map(Path, sys.argv[sys.argv.index("--") + 2 :]):
    bpy.ops.wm.obj_import(filepath=str(cache.with_suffix(".obj")))
    [body] = bpy.context.selected_objects
    modifier = body.modifiers.new("cache", "MESH_CACHE")
    modifier.cache_format = cache.suffix[1:].upper()
    modifier.filepath = str(cache)
    frames = []
    for frame in range(int(sys.argv[sys.argv.index("--") + 1])):
        bpy.context.scene.frame_set(frame)
        shown = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
        frames.append([list(shown.matrix_world @ vertex.co) for vertex in shown.data.vertices])
    materials = [material.name.split(".")[0] for material in body.data.materials]
    results[cache.name] = {"frames": frames, "uv_layers": len(body.data.uv_layers), "materials": materials}
Path("shown.json").write_text(json.dumps(results))
