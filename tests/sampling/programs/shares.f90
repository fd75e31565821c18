! Three routines that take 60%, 30% and 10% of a region's time.
module shares
    implicit none
contains
    subroutine large(steps, x)
        integer, intent(in) :: steps
        real(8), intent(inout) :: x
        integer :: i
        do i = 1, steps
            x = x * 0.5d0 + 1 ! large
        end do
    end subroutine

    subroutine medium(steps, x)
        integer, intent(in) :: steps
        real(8), intent(inout) :: x
        integer :: i
        do i = 1, steps
            x = x * 0.6d0 + 1 ! medium
        end do
    end subroutine

    subroutine small(steps, x)
        integer, intent(in) :: steps
        real(8), intent(inout) :: x
        integer :: i
        do i = 1, steps
            x = x * 0.7d0 + 1 ! small
        end do
    end subroutine
end module

program mixture
    use shares
    implicit none
    real(8) :: x
    integer :: round
    x = 0
    !$omp parallel num_threads(2) reduction(+:x)
    do round = 1, 50
        call large(12000000, x)
        call medium(6000000, x)
        call small(2000000, x)
    end do
    !$omp end parallel
    print *, x > 0
end program
