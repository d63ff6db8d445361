/* The scatter step on CUDA: two launches a step, replayed from a graph of many steps. */
#include "scatter.cuh"

#include <vector>

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        if (cudaError_t code = (call))                                                                                 \
            return cudaGetErrorString(code);                                                                           \
    } while (0)

namespace {

struct AddFloats {
    __device__ void operator()(Vec *sum, Vec force) const {
        atomicAdd(&sum->x, force.x);
        atomicAdd(&sum->y, force.y);
        atomicAdd(&sum->z, force.z);
    }
};

struct AddSixteenBytes {
    __device__ void operator()(Vec *sum, Vec force) const {
#if __CUDA_ARCH__ >= 900
        atomicAdd(reinterpret_cast<float4 *>(sum), make_float4(force.x, force.y, force.z, 0));
#endif
    }
};

template <class Add> __global__ void scatter_springs(const Model model) {
    any_spring(model, blockIdx.x * blockDim.x + threadIdx.x, Add());
}

__global__ void integrate_vertices(const Model model) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < model.vertex_count)
        integrate(model, index);
}

Model on_device;
std::vector<void *> allocations;
cudaGraphExec_t replay;
int steps_in_graph;

/* Replaces a host pointer with that of a copy on the device. */
template <class Item> cudaError_t upload(Item *&items, int count) {
    void *copy = nullptr;
    const void *original = items;
    if (cudaError_t code = cudaMalloc(&copy, sizeof(Item) * (count + 1)))
        return code;
    allocations.push_back(copy);
    items = static_cast<Item *>(copy);
    return cudaMemcpy(copy, original, sizeof(Item) * count, cudaMemcpyHostToDevice);
}

const char *upload_model(Model &model) {
    TRY(upload(model.positions, model.vertex_count));
    TRY(upload(model.velocities, model.vertex_count));
    TRY(upload(model.forces, model.vertex_count));
    TRY(upload(model.slips, model.vertex_count));
    TRY(upload(model.edges, model.edge_count));
    TRY(upload(model.triangles, model.triangle_count));
    TRY(upload(model.tets, model.tet_count));
    TRY(upload(model.per_volume, model.tet_count));
    TRY(upload(model.hinges, model.hinge_count));
    TRY(upload(model.bends, model.hinge_count));
    return nullptr;
}

/* Few threads go in narrow blocks, to reach every multiprocessor. */
void launch(void (*kernel)(Model), int threads, int multiprocessors) {
    int block = 256;
    while (block > 32 && threads < 2 * block * multiprocessors)
        block /= 2;
    kernel<<<(threads + block - 1) / block, block, 0, cudaStreamPerThread>>>(on_device);
}

} // namespace

const char *scatter_load(const Model *model, int wide_atomics, int batch) {
    int major, multiprocessors;
    TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    TRY(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    if (wide_atomics && major < 9)
        return "16-byte atomics need compute capability 9.0";
    if (replay)
        TRY(cudaGraphExecDestroy(replay));
    for (void *allocation : allocations)
        TRY(cudaFree(allocation));
    allocations.clear();
    on_device = *model;
    if (const char *failure = upload_model(on_device))
        return failure;
    TRY(cudaDeviceSynchronize());

    cudaGraph_t graph;
    auto springs = wide_atomics ? scatter_springs<AddSixteenBytes> : scatter_springs<AddFloats>;
    TRY(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
    for (steps_in_graph = 0; steps_in_graph < batch; steps_in_graph++) {
        launch(springs, spring_count(on_device), multiprocessors);
        launch(integrate_vertices, on_device.vertex_count, multiprocessors);
    }
    TRY(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    TRY(cudaGetLastError());
    TRY(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    TRY(cudaGraphDestroy(graph));
    return nullptr;
}

const char *scatter_advance(int steps) {
    for (int done = 0; done < steps; done += steps_in_graph)
        TRY(cudaGraphLaunch(replay, cudaStreamPerThread));
    TRY(cudaStreamSynchronize(cudaStreamPerThread));
    return nullptr;
}

const char *scatter_read(Vec *positions) {
    TRY(cudaMemcpy(positions, on_device.positions, sizeof(Vec) * on_device.vertex_count, cudaMemcpyDeviceToHost));
    return nullptr;
}
