"""Frames as other people's code reads them. MDD and PC2 follow the layouts that Blender's Mesh Cache modifier reads."""

import struct

import numpy
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOPLY import vtkPLYReader
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader


def read_with_vtk(path):
    """Gives the points, each cell's vertices, and the data set."""
    reader = vtkPLYReader() if path.suffix == ".ply" else vtkXMLUnstructuredGridReader()
    if path.suffix == ".ply":
        reader.SetDuplicatePointsForFaceTexture(False)
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    cells = data.GetPolys() if path.suffix == ".ply" else data.GetCells()
    split = numpy.split(vtk_to_numpy(cells.GetConnectivityArray()), vtk_to_numpy(cells.GetOffsetsArray())[1:-1])
    return vtk_to_numpy(data.GetPoints().GetData()), [cell.tolist() for cell in split], data


def read_obj(path):
    """Gives the points, the UVs, and every other statement in its order."""
    lines = [line.split() for line in path.read_text().splitlines()]
    points, uvs = ([[float(word) for word in line[1:]] for line in lines if line[0] == key] for key in ("v", "vt"))
    return numpy.array(points), uvs, [" ".join(line) for line in lines if line[0] not in ("v", "vt")]


def read_mdd(path):
    """Gives the times and the frames."""
    data = path.read_bytes()
    frames, vertices = struct.unpack_from(">ii", data)
    numbers = numpy.frombuffer(data, ">f4", offset=8)
    return numbers[:frames], numbers[frames:].reshape(frames, vertices, 3)


def read_pc2(path):
    data = path.read_bytes()
    signature, version, vertices, first, rate, frames = struct.unpack_from("<12siiffi", data)
    assert (signature, version, first, rate) == (b"POINTCACHE2\0", 1, 0, 1)
    return numpy.frombuffer(data, "<f4", offset=32).reshape(frames, vertices, 3)
