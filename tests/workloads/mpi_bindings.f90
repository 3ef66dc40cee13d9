! Passes a message around the ring through each of Fortran's three bindings.
subroutine by_include(next, previous)
  implicit none
  include 'mpif.h'
  integer :: next, previous, request, error, sent(1), received(1)
  sent = 0
  call MPI_Irecv(received, 1, MPI_INTEGER, previous, 1, MPI_COMM_WORLD, request, error)
  call MPI_Send(sent, 1, MPI_INTEGER, next, 1, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
end subroutine

subroutine by_module(next, previous)
  use mpi
  implicit none
  integer :: next, previous, requests(2), error, sent(2), received(2)
  sent = 0
  call MPI_Irecv(received, 2, MPI_INTEGER, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(sent, 2, MPI_INTEGER, next, 2, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end subroutine

program bindings
  use mpi_f08
  implicit none
  integer :: rank, size, next, previous, sent(4), received(4)
  type(MPI_Comm) :: copy
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, size)
  next = mod(rank + 1, size)
  previous = mod(rank + size - 1, size)
  call by_include(next, previous)
  call by_module(next, previous)
  sent = 0
  call MPI_Comm_dup(MPI_COMM_WORLD, copy)
  call MPI_Sendrecv(sent, 4, MPI_INTEGER, next, 3, received, 4, MPI_INTEGER, previous, 3, copy, &
                    MPI_STATUS_IGNORE)
  call MPI_Barrier(copy)
  call MPI_Finalize()
end program
