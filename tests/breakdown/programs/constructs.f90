! A region with two static loops, a dynamic loop and a single block, each passed 7 times.
program constructs
  implicit none
  real :: field(1000) = 1
  integer :: step, i
  !$omp parallel num_threads(2) private(step)
  do step = 1, 7
    !$omp do
    do i = 1, size(field)
      field(i) = sqrt(field(i) + i)
    end do
    !$omp do
    do i = 1, size(field)
      field(i) = field(i) * i
    end do
    !$omp do schedule(dynamic, 100)
    do i = 1, size(field)
      field(i) = field(i) / 2
    end do
    !$omp single
    field(1) = sum(field)
    !$omp end single
  end do
  !$omp end parallel
  print *, field(1)
end program
