// NVIDIA's libraries, loaded by name so that a missing one is a message. Their constructors throw InputError.
#pragma once

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include "support/lazy_library.h"

// The little that we use of NVML, whose header not every toolkit has. Each returns 0 on success.
extern "C" {
struct nvmlDevice_st;
int nvmlInit_v2();
int nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_st** device);
int nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_st* device, unsigned long long* millijoules);
const char* nvmlErrorString(int result);
}

namespace likwid_auto::gpu {

/// Loads one of the three below. If that fails, the message begins with `trouble`.
template <typename Library>
Library load(const std::string& trouble) {
    try {
        return {};
    } catch (const InputError& error) {
        throw InputError(trouble + ": " + error.what());
    }
}

struct Driver {
    LazyLibrary library{"libcuda.so.1"};
    LIKWID_AUTO_LAZY_FUNCTION(cuInit);
    LIKWID_AUTO_LAZY_FUNCTION(cuGetErrorString);
    LIKWID_AUTO_LAZY_FUNCTION(cuDeviceGetCount);
    LIKWID_AUTO_LAZY_FUNCTION(cuDeviceGet);
    LIKWID_AUTO_LAZY_FUNCTION(cuDeviceGetUuid_v2);
    LIKWID_AUTO_LAZY_FUNCTION(cuCtxPushCurrent_v2);
    LIKWID_AUTO_LAZY_FUNCTION(cuCtxPopCurrent_v2);
    LIKWID_AUTO_LAZY_FUNCTION(cuCtxSynchronize);
};

/// Of the major version that we were compiled against, since the records' layouts go with it.
struct Cupti {
    LazyLibrary library{CUPTI_SONAME};
    LIKWID_AUTO_LAZY_FUNCTION(cuptiGetResultString);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiSubscribe);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiUnsubscribe);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiGetCallbackName);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiEnableCallback);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityRegisterTimestampCallback);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityRegisterCallbacks);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityEnable);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityDisable);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityFlushAll);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityGetNextRecord);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityGetNumDroppedRecords);
};

struct Nvml {
    LazyLibrary library{"libnvidia-ml.so.1"};
    LIKWID_AUTO_LAZY_FUNCTION(nvmlInit_v2);
    LIKWID_AUTO_LAZY_FUNCTION(nvmlDeviceGetHandleByUUID);
    LIKWID_AUTO_LAZY_FUNCTION(nvmlDeviceGetTotalEnergyConsumption);
    LIKWID_AUTO_LAZY_FUNCTION(nvmlErrorString);
};

}  // namespace likwid_auto::gpu
