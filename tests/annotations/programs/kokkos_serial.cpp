#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>

int main(int count, char** arguments) {
    Kokkos::initialize(count, arguments);
    {
        constexpr int size = 1000;
        const Kokkos::View<double*> values("values", size);
        Kokkos::Profiling::ProfilingSection section("section");
        double sum = 0;
        Kokkos::Profiling::pushRegion("solve");
        for (int round = 0; round < 7; ++round) {
            section.start();
            Kokkos::parallel_for(
                "fill", size, KOKKOS_LAMBDA(int i) { values(i) = i; });
            section.stop();
            Kokkos::parallel_reduce(
                "dot", size, KOKKOS_LAMBDA(int i, double& part) { part += values(i); }, sum);
        }
        Kokkos::parallel_scan(
            "prefix", size, KOKKOS_LAMBDA(int i, double& part, bool) { part += values(i); });
        Kokkos::Profiling::popRegion();
        std::printf("%.0f\n", sum);
    }
    Kokkos::finalize();
}
