#include "tests/gpu/stand_in.h"

#include <cupti.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <random>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/clock.h"
#include "gpu/nvidia.h"

namespace {

constexpr std::size_t slot_bytes = sizeof(CUpti_ActivityKernel9);
constexpr std::size_t records_per_buffer = 3;
constexpr int flushes_until_done = 2;

struct Buffer {
    std::uint8_t* start = nullptr;
    std::size_t bytes = 0;
    std::size_t records = 0;
    int flushes_left = flushes_until_done;
    bool endless = false;
};

struct Gpus {
    std::recursive_mutex mutex;
    CUpti_CallbackFunc callback = nullptr;
    void* callback_data = nullptr;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::set<CUpti_CallbackId> callbacks;
    std::set<CUpti_ActivityKind> kinds;
    std::vector<Buffer> buffers;
    std::mt19937 random{7};
    std::uint64_t start_ns = likwid_auto::core::clock_ns();
    std::uint32_t correlation = UINT32_MAX - 4;  // It soon wraps round.
    std::size_t dropped = 0;
    int synchronisations = 0;
};

Gpus& gpus() {
    static auto* state = new Gpus();
    return *state;
}

bool has_fault(std::string_view name) {
    const char* fault = std::getenv("STAND_IN_FAULT");
    return fault != nullptr && name == fault;
}

void call_driver(CUpti_CallbackId id) {
    Gpus& state = gpus();
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData call{};
    call.correlationId = ++state.correlation;
    call.context = reinterpret_cast<CUcontext>(&state);
    call.functionReturnValue = &result;
    for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
        call.callbackSite = site;
        if (state.callbacks.contains(id)) state.callback(state.callback_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    }
}

template <typename Record>
void queue(Record record, CUpti_ActivityKind kind, std::uint32_t device, std::uint64_t start_ms,
           std::uint64_t length_ms) {
    Gpus& state = gpus();
    if (!state.kinds.contains(kind)) return;
    record.kind = kind;
    record.deviceId = device;
    record.correlationId = state.correlation;
    record.start = length_ms == 0 ? 0 : state.start_ns + start_ms * 1'000'000;
    record.end = record.start + length_ms * 1'000'000;
    if (state.buffers.empty() || state.buffers.back().records == records_per_buffer) {
        std::size_t most_records = 0;
        Buffer& fresh = state.buffers.emplace_back();
        state.request(&fresh.start, &fresh.bytes, &most_records);
    }
    Buffer& buffer = state.buffers.back();
    std::memcpy(buffer.start + slot_bytes * buffer.records++, &record, sizeof record);
    buffer.flushes_left = flushes_until_done;
    buffer.endless = buffer.endless || length_ms == 0;
}

}  // namespace

extern "C" {

void stand_in_launch(const char* kind_text, std::uint32_t device, std::uint64_t bytes, std::uint64_t start_ms,
                     std::uint64_t length_ms, int records) {
    const std::lock_guard lock(gpus().mutex);
    const std::string_view kind = kind_text;
    call_driver(records > 1        ? CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch
                : kind == "kernel" ? CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel
                : kind == "memset" ? CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async
                                   : CUPTI_DRIVER_TRACE_CBID_cuMemcpyAsync);
    CUpti_ActivityMemset4 memset{};
    CUpti_ActivityMemcpyPtoP4 peer{};
    CUpti_ActivityMemcpy6 copy{};
    memset.bytes = peer.bytes = copy.bytes = bytes;
    copy.copyCount = kind == "batch" ? 3 : 1;
    copy.copyKind = static_cast<std::uint8_t>(kind == "batch" ? 1 : std::atoi(kind_text));
    for (int i = 0; i < records; ++i, start_ms += length_ms) {
        if (kind == "kernel") {
            queue(CUpti_ActivityKernel9{}, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, device, start_ms, length_ms);
        } else if (kind == "memset") {
            queue(memset, CUPTI_ACTIVITY_KIND_MEMSET, device, start_ms, length_ms);
        } else if (kind == "peer") {
            queue(peer, CUPTI_ACTIVITY_KIND_MEMCPY2, device, start_ms, length_ms);
        } else {
            queue(copy, CUPTI_ACTIVITY_KIND_MEMCPY, device, start_ms, length_ms);
        }
    }
}

void stand_in_drop() {
    const std::lock_guard lock(gpus().mutex);
    if (!gpus().buffers.empty()) --gpus().buffers.back().records;
    ++gpus().dropped;
}

void stand_in_capture(bool begin) {
    const std::lock_guard lock(gpus().mutex);
    call_driver(begin ? CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2 : CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture);
}

void stand_in_run_worker() {
    pthread_t worker;
    pthread_create(
        &worker, nullptr, [](void* nothing) { return nothing; }, nullptr);
    pthread_join(worker, nullptr);
}

int stand_in_synchronisations() { return gpus().synchronisations; }

CUresult cuInit(unsigned) { return has_fault("no-gpu") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char** text) { return *text = "stand-in error", CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return *count = 2, CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuCtxPushCurrent_v2(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent_v2(CUcontext*) { return CUDA_SUCCESS; }

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
    for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>((0xF0 - 0x10 * device) | i);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
    const std::lock_guard lock(gpus().mutex);
    ++gpus().synchronisations;
    for (Buffer& buffer : gpus().buffers) buffer.flushes_left = 0;
    return CUDA_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char** text) { return *text = "stand-in error", CUPTI_SUCCESS; }
CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) { return gpus().callbacks.clear(), CUPTI_SUCCESS; }
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return gpus().kinds.erase(kind), CUPTI_SUCCESS; }

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    gpus().kinds.insert(kind);
    return has_fault("old-driver") ? CUPTI_ERROR_NOT_INITIALIZED : CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void* data) {
    gpus().callback = callback;
    gpus().callback_data = data;
    return has_fault("taken") ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, std::uint32_t id, const char** name) {
    switch (id) {
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel: *name = "cuLaunchKernel"; break;
        case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch: *name = "cuGraphLaunch"; break;
        case CUPTI_DRIVER_TRACE_CBID_cuMemcpyAsync: *name = "cuMemcpyAsync"; break;
        case CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async: *name = "cuMemsetD8Async"; break;
        case CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2: *name = "cuStreamBeginCapture_v2"; break;
        case CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture: *name = "cuStreamEndCapture"; break;
        default: return CUPTI_ERROR_INVALID_PARAMETER;
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) gpus().callbacks.insert(id);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    gpus().request = request;
    gpus().complete = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
    Gpus& state = gpus();
    const std::lock_guard lock(state.mutex);
    std::ranges::shuffle(state.buffers, state.random);
    std::erase_if(state.buffers, [&](Buffer& buffer) {
        if (flag != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED && (buffer.endless || buffer.flushes_left-- > 0)) return false;
        auto* slots = reinterpret_cast<std::array<std::uint8_t, slot_bytes>*>(buffer.start);
        std::reverse(slots, slots + buffer.records);
        state.complete(nullptr, 0, buffer.start, buffer.bytes, buffer.records * slot_bytes);
        return true;
    });
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used_bytes, CUpti_Activity** record) {
    std::uint8_t* next = *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + slot_bytes;
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return next < buffer + used_bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
    const std::lock_guard lock(gpus().mutex);
    *dropped = std::exchange(gpus().dropped, 0);
    return CUPTI_SUCCESS;
}

int nvmlInit_v2() { return has_fault("no-nvml") ? 9 : 0; }
const char* nvmlErrorString(int) { return "stand-in error"; }

/// Device 0 draws 100 W. Device 1 draws 300 W, but has no counter if the fault is one-counter.
int nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_st** device) {
    static std::array<std::uint64_t, 2> watts = {100, 300};
    const bool first = uuid == std::string(has_fault("mig") ? "MIG" : "GPU") + "-f0f1f2f3-f4f5-f6f7-f8f9-fafbfcfdfeff";
    const bool second = uuid == std::string_view("GPU-e0e1e2e3-e4e5-e6e7-e8e9-eaebecedeeef");
    *device = reinterpret_cast<nvmlDevice_st*>(&watts[first ? 0 : 1]);
    return first || (second && !has_fault("one-counter")) ? 0 : 6;
}

int nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_st* device, unsigned long long* millijoules) {
    *millijoules = likwid_auto::core::clock_ns() / 1000 * *reinterpret_cast<std::uint64_t*>(device) / 1000;
    return 0;
}

}  // extern "C"
