// Template instantiations and std::threads that share their code, or their source line.
#include <pthread.h>

#include <mutex>
#include <thread>

#include "tests/support/subject.h"

template <int milliseconds>
void sweep() {
#pragma omp parallel num_threads(2)
    sleep_ms(milliseconds);
    sleep_ms(0);  // So that the region is no tail call.
}

std::mutex table_mutex;

NOINLINE void load() { pthread_setname_np(pthread_self(), "loader"); }

NOINLINE void store(pid_t* id) {
    __atomic_store_n(id, gettid(), __ATOMIC_SEQ_CST);
    const std::lock_guard<std::mutex> lock(table_mutex); /* guard */
}

int main() {
    for (int i = 0; i < 3; ++i) sweep<1>();
    sweep<2>();
    std::thread(load).join();
    std::thread([] { sleep_ms(1); }).join(); /* lambda */

    pid_t id = 0;
    table_mutex.lock();
    std::thread storing(store, &id);
    while (task_state(__atomic_load_n(&id, __ATOMIC_SEQ_CST)) != 'S') sleep_ms(1);
    sleep_ms(20);
    table_mutex.unlock();
    storing.join();
}
