/* Two std::threads work under one mutex. MENDED takes it only to store each result.
 * Expected finding: mutex */
#include <mutex>
#include <thread>

#include "work.h"

namespace {

std::mutex results_mutex;

void solve() {
    for (int item = 0; item < 150; ++item) {
#ifdef MENDED
        work(2000);
        const std::lock_guard<std::mutex> lock(results_mutex);
#else
        const std::lock_guard<std::mutex> lock(results_mutex);
        work(2000);
#endif
    }
}

}  // namespace

int main() {
    std::thread first(solve);
    std::thread second(solve);
    first.join();
    second.join();
}
