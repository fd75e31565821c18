// Known work on a real GPU. The argument chooses a scene.
#include <likwid-marker.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tests/gpu/spin.cuh"

namespace {

template <typename Body>
void region(const char* tag, Body body) {
    if (NVMON_MARKER_START(tag) != 0) std::exit(3);
    body();
    if (NVMON_MARKER_STOP(tag) != 0) std::exit(4);
}

void launch(int kernels, cudaStream_t stream = nullptr) {
    for (int i = 0; i < kernels; ++i) spin(1, stream);
}

cudaStream_t new_stream() {
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void print_launches(const char* tag) {
    double launches = 0;
    double* events = &launches;
    int gpus = 1;
    int count = 1;
    NVMON_MARKER_GET(tag, &gpus, &count, &events, nullptr, nullptr);
    std::printf("%s %g\n", tag, launches);
}

void transfers(char* device, char* host) {
    region("transfers", [&] {
        check(cudaMemcpy(device, host, 1000, cudaMemcpyHostToDevice));
        check(cudaMemcpy2D(device, 512, host, 256, 200, 10, cudaMemcpyHostToDevice));
        check(cudaMemcpyAsync(host, device, 300, cudaMemcpyDefault));
        check(cudaMemcpyAsync(device + 4096, device, 4000, cudaMemcpyDeviceToDevice));
        check(cudaMemsetAsync(device, 0, 8192));
    });
}

void graphs(char* device, char* host) {
    const cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    region("capture", [&] {
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        check(cudaMemcpyAsync(device, host, 512, cudaMemcpyHostToDevice, stream));
        launch(3, stream);
        NVMON_MARKER_GET("capture", nullptr, nullptr, nullptr, nullptr, nullptr);  // It must not break the capture,
        usleep(500'000);                                                           // nor must the background thread.
        check(cudaStreamEndCapture(stream, &graph));
    });
    check(cudaGraphInstantiate(&runnable, graph));
    for (int i = 0; i < 5; ++i) region("graph", [&] { check(cudaGraphLaunch(runnable, stream)); });
}

void threads() {
    region("helped", [] { std::thread([] { launch(7); }).join(); });
    std::vector<std::thread> team;
    for (const char* tag : {"left", "right"}) {
        team.emplace_back([tag] {
            const cudaStream_t stream = new_stream();
            for (int i = 0; i < 2000; ++i) region(tag, [&] { launch(*tag == 'l' ? 1 : 2, stream); });
        });
    }
    for (auto& thread : team) thread.join();
}

void mixed() {
    NVMON_MARKER_INIT;  // Before the CUDA runtime has started.
    char* device = nullptr;
    char* host = nullptr;
    check(cudaMalloc(&device, 1 << 16));
    check(cudaMallocHost(&host, 1 << 16));
    launch(1);
    region("outer", [] {
        launch(1);
        region("inner", [] { launch(2); });
    });
    print_launches("outer");
    transfers(device, host);
    graphs(device, host);
    threads();
    const cudaStream_t streams[] = {new_stream(), new_stream()};
    check(cudaDeviceSynchronize());
    region("side by side", [&] {
        for (const cudaStream_t stream : streams) spin(500'000, stream);
        check(cudaDeviceSynchronize());  // The region's time then bounds the time that the GPU was busy.
    });
    NVMON_MARKER_CLOSE;
}

void late() {
    launch(1);
    region("late", [] {
        for (int i = 0; i < 4; ++i) spin(100'000);
    });
}

void forking() {
    late();
    if (fork() == 0) std::exit(NVMON_MARKER_START("child") < 0 ? 0 : 5);
    int status = 0;
    wait(&status);
    std::exit(status == 0 ? 0 : 6);
}

void killed() {
    late();
    check(cudaDeviceSynchronize());
    sleep(1);
    raise(SIGKILL);
}

struct ClosesAtExit {
    ~ClosesAtExit() { NVMON_MARKER_CLOSE; }
};

}  // namespace

int main(int, char** arguments) {
    const std::map<std::string, void (*)()> scenes = {
        {"probe", [] { check(cudaFree(nullptr)); }},
        {"mixed", mixed},
        {"exit", late},
        {"early-init", [] { NVMON_MARKER_INIT, late(); }},
        {"reset", [] { late(), check(cudaDeviceReset()), NVMON_MARKER_CLOSE; }},
        {"destructor",
         [] {
             static ClosesAtExit closer;
             late();
         }},
        {"fork", forking},
        {"kill", killed},
        {"endless", [] { region("endless", [] { spin(30'000'000); }); }},
    };
    scenes.at(arguments[1])();
}
