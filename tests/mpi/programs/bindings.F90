! The same calls through each of the three Fortran bindings, on two ranks.
program bindings
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  type(MPI_Comm) :: copy
  type(MPI_File) :: file
#else
#if defined(USE_MPI)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: requests(2), copy, file
#endif
  integer :: rank, error, i
  double precision :: mine(4), theirs(4), total(1)
  logical :: exists

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  mine = rank + 1
  do i = 1, 10
    call MPI_Allreduce(mine, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, copy, error) ! sum
  end do
  call MPI_Irecv(theirs, 4, MPI_DOUBLE_PRECISION, 1 - rank, 0, copy, requests(1), error)
  if (rank == 1) call execute_command_line('sleep 0.2')
  call MPI_Isend(mine, 3, MPI_DOUBLE_PRECISION, 1 - rank, 0, copy, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Sendrecv(mine, 2, MPI_DOUBLE_PRECISION, 1 - rank, 1, theirs, 4, MPI_DOUBLE_PRECISION, 1 - rank, 1, &
                    copy, MPI_STATUS_IGNORE, error)
  ! The name's length is a hidden argument.
  call MPI_File_open(copy, 'a long name', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
  call MPI_File_close(file, error)
  inquire (file='a long name', exist=exists)
#if defined(USE_MPI_F08)
  call MPI_Barrier(copy)
#else
  call MPI_Barrier(copy, error)
#endif
  call MPI_Comm_free(copy, error)
  if (rank == 0) print '(2f4.1, l2)', total, theirs(1), exists
  call MPI_Finalize(error)
end program
